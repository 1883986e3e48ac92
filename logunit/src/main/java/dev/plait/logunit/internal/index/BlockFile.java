package dev.plait.logunit.internal.index;

import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.KeyHash;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import lombok.RequiredArgsConstructor;

/**
 * A file of equal, checksummed blocks, which can be searched where it lies. Block 0 is the header.
 *
 * <pre>
 * block  = checksum:4 length:4 payload padding     CRC32C of length and payload, keyed with the file's tag and the
 *                                                  block's number
 * header = version:1 blocks:varint (what the owner adds)
 * </pre>
 */
final class BlockFile {
    static final int BLOCK_BYTES = 4096;
    static final int PAYLOAD_BYTES = BLOCK_BYTES - 8;

    private static final int VERSION = 2;
    private static final int WRITE_BYTES = 256 << 10;

    private final DiskFile file;
    private final long tag;
    private final ByteReader header;
    private final int blocks;

    /** Reads the header. Here and later, any flaw is a {@link MalformedException}. */
    BlockFile(DiskFile file, long tag) throws IOException {
        this.file = file;
        this.tag = tag;
        header = read(0);
        int version = header.u8();
        blocks = header.varInt(Integer.MAX_VALUE - 1);
        if (version != VERSION || file.size() != bytes()) {
            throw new MalformedException("index format " + version + " with " + blocks + " blocks");
        }
    }

    /** The owner's part of the header. */
    ByteReader header() {
        return header;
    }

    /** The number of the last block. */
    int blocks() {
        return blocks;
    }

    long bytes() {
        return (blocks + 1L) * BLOCK_BYTES;
    }

    ByteReader read(int number) throws IOException {
        ByteBuffer payload = payload(number);
        return new ByteReader(payload.array(), payload.arrayOffset() + payload.position(), payload.remaining());
    }

    /** Any thread may call this. */
    ByteBuffer payload(int number) throws IOException {
        byte[] block = file.read((long) number * BLOCK_BYTES, BLOCK_BYTES);
        ByteBuffer fields = ByteBuffer.wrap(block);
        int length = fields.getInt(4);
        if (length < 0 || length > PAYLOAD_BYTES || fields.getInt(0) != checksum(block, 0, length, tag, number)) {
            throw new MalformedException("a wrong checksum in block " + number);
        }
        return fields.position(8).limit(8 + length);
    }

    private static int checksum(byte[] bytes, int at, int length, long tag, int number) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, at + 4, length + 4);
        return (int) (crc.getValue() ^ KeyHash.mix(tag + number));
    }

    /** Writes a block file from front to back, and the header last. */
    @RequiredArgsConstructor
    static final class Writer {
        private static final byte[] PADDING = new byte[PAYLOAD_BYTES];

        /** The payload of the block that is being filled. */
        final ByteWriter block = new ByteWriter(BLOCK_BYTES);

        private final DiskFile file;
        private final long tag;
        private final ByteWriter finished = new ByteWriter(BLOCK_BYTES);
        private int blocks;

        boolean fits(long bytes) {
            return block.size() + bytes <= PAYLOAD_BYTES;
        }

        void endBlock() throws IOException {
            seal(++blocks);
            if (finished.size() >= WRITE_BYTES) {
                flush(blocks);
            }
        }

        /** Ends a block that has been begun, and returns the number of the last. */
        int endSection() throws IOException {
            if (block.size() > 0) {
                endBlock();
            }
            return blocks;
        }

        void finish(Consumer<ByteWriter> header) throws IOException {
            flush(endSection());
            header.accept(block.u8(VERSION).varLong(blocks));
            seal(0);
            flush(0);
        }

        private void seal(int number) {
            int at = finished.size();
            finished.i32(0).i32(block.size()).raw(block.array(), 0, block.size());
            finished.raw(PADDING, 0, PAYLOAD_BYTES - block.size());
            finished.setI32(at, checksum(finished.array(), at, block.size(), tag, number));
            block.clear();
        }

        private void flush(int lastNumber) throws IOException {
            file.write((lastNumber + 1L) * BLOCK_BYTES - finished.size(), finished.array(), 0, finished.size());
            finished.clear();
        }
    }
}

package dev.plait.logunit.internal.disk;

import io.airlift.compress.zstd.ZstdCompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.zip.CRC32C;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * A file that is kept in compressed blocks, and read as if it were not. Any thread may read.
 *
 * <pre>
 * file  = table block* table tableBytes:4          a block is one zstd frame, of 32 KiB once unpacked
 * table = magic:4 length:4 (end:4 checksum:4)* checksum:4
 * </pre>
 *
 * A damaged block reads as zeros, and a file with both tables damaged as empty. The journal's own checksums then find and
 * repair the damage, as they do in any other segment.
 */
@Slf4j
final class ColdFile implements DiskFile {
    static final int BLOCK_BYTES = 32 << 10;

    /** "PLZ" and the version. */
    private static final int MAGIC = 0x504c5a01;

    /** Each has some 200 KiB of state. There are as many as have been in use at once. */
    private static final Queue<ZstdDecompressor> IDLE = new ConcurrentLinkedQueue<>();

    private final String name;
    private final DiskFile file;
    private final ByteBuffer table;
    private final int length;

    /** Takes over the file. */
    ColdFile(String name, DiskFile file) throws IOException {
        this.name = name;
        this.file = file;
        long size = file.size();
        ByteBuffer found = size < tableBytes(0) ? null : tableAt(0, tableBytes(intAt(4)));
        if (found == null && size >= tableBytes(0)) {
            int bytes = intAt(size - 4);
            found = tableAt(size - 4 - bytes, bytes);
        }
        if (found == null) {
            log.error("Both tables of {} are damaged. Check the disk.", name);
        }
        table = found != null ? found : ByteBuffer.allocate(tableBytes(0));
        length = table.getInt(4);
    }

    private int intAt(long position) throws IOException {
        return ByteBuffer.wrap(file.read(position, 4)).getInt();
    }

    private static int tableBytes(int length) {
        return 12 + 8 * (int) ((Integer.toUnsignedLong(length) + BLOCK_BYTES - 1) / BLOCK_BYTES);
    }

    private @Nullable ByteBuffer tableAt(long position, int bytes) throws IOException {
        if (position < 0 || bytes < tableBytes(0) || bytes > Math.min(tableBytes(-1), file.size() - position)) {
            return null;
        }
        ByteBuffer read = ByteBuffer.wrap(file.read(position, bytes));
        return read.getInt(0) == MAGIC && read.getInt(bytes - 4) == checksum(read.array(), bytes - 4) ? read : null;
    }

    private static int checksum(byte[] bytes, int count) {
        CRC32C sum = new CRC32C();
        sum.update(bytes, 0, count);
        return (int) sum.getValue();
    }

    @Override
    public long size() {
        return length;
    }

    @Override
    public void read(long position, byte[] into, int offset, int count) throws IOException {
        if (position + count > length) {
            throw new EOFException(name + " ends before byte " + (position + count));
        }
        for (int done = 0; done < count; ) {
            int from = (int) ((position + done) % BLOCK_BYTES);
            int step = Math.min(count - done, BLOCK_BYTES - from);
            System.arraycopy(block((int) ((position + done) / BLOCK_BYTES)), from, into, offset + done, step);
            done += step;
        }
    }

    private byte[] block(int index) throws IOException {
        int start = index == 0 ? table.capacity() : table.getInt(8 * index);
        byte[] packed = file.read(start, table.getInt(8 + 8 * index) - start);
        if (checksum(packed, packed.length) != table.getInt(12 + 8 * index)) {
            log.debug("Block {} of {} is damaged", index, name);
            return new byte[BLOCK_BYTES];
        }
        return unpack(packed, packed.length);
    }

    private static byte[] unpack(byte[] packed, int count) {
        ZstdDecompressor zstd = Objects.requireNonNullElseGet(IDLE.poll(), ZstdDecompressor::new);
        byte[] block = new byte[BLOCK_BYTES];
        zstd.decompress(packed, 0, count, block, 0, block.length);
        IDLE.add(zstd);
        return block;
    }

    @Override
    public void write(long position, byte[] from, int offset, int count) throws IOException {
        throw new IOException(name + " cannot be written");
    }

    @Override
    public void extend(long size) throws IOException {
        throw new IOException(name + " cannot be written");
    }

    @Override
    public void sync() {}

    @Override
    public void close() {
        file.close();
    }

    /** Fills an empty file, a block at a time. */
    static final class Writer {
        private final DiskFile source;
        private final DiskFile target;
        private final int length;
        private final ByteBuffer table;
        private final ZstdCompressor zstd = new ZstdCompressor();
        private final byte[] packed = new byte[zstd.maxCompressedLength(BLOCK_BYTES)];
        private int done;
        private int end;

        Writer(DiskFile source, int length, DiskFile target) {
            this.source = source;
            this.target = target;
            this.length = length;
            this.table = ByteBuffer.allocate(tableBytes(length)).putInt(MAGIC).putInt(length);
            this.end = table.capacity();
        }

        boolean isWhole() {
            return done == length;
        }

        void addBlock() throws IOException {
            byte[] block = source.read(done, Math.min(BLOCK_BYTES, length - done));
            int count = zstd.compress(block, 0, block.length, packed, 0, packed.length);
            // This will be the only copy here, so the library is not taken at its word.
            if (!Arrays.equals(unpack(packed, count), 0, block.length, block, 0, block.length)) {
                throw new IOException("a block does not unpack to what it was");
            }
            target.write(end, packed, 0, count);
            done += block.length;
            end += count;
            table.putInt(end).putInt(checksum(packed, count));
        }

        void addTables() throws IOException {
            table.putInt(checksum(table.array(), table.position()));
            target.write(0, table.array());
            target.write(end, table.array());
            target.write(
                    (long) end + table.capacity(),
                    ByteBuffer.allocate(4).putInt(table.capacity()).array());
        }
    }
}

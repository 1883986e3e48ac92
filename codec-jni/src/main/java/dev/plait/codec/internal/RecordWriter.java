package dev.plait.codec.internal;

import dev.plait.codec.JpegCodec.Summary;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * Writes the container. Numbers are 32 bits, big-endian.
 *
 * <pre>
 * file   = "PLJ" version:8 record* 'E' check
 * record = kind:8 literalLength descriptionLength pieceLength packedLength payloadLength checksum
 *          packed payload check
 * </pre>
 *
 * A check is the CRC-32C of everything before it but other checks, so a record that is missing or out of place is
 * noticed before it is decoded.
 */
public final class RecordWriter {
    static final int MAGIC = 'P' << 16 | 'L' << 8 | 'J';
    static final int VERSION = 1;
    static final int END = 'E';
    static final int FIELD_BYTES = 6 * Integer.BYTES;

    private final OutputStream out;
    private final CRC32C check = new CRC32C();
    private long originalBytes;
    private long compressedBytes;
    private long modelledBytes;

    public RecordWriter(OutputStream out) throws IOException {
        this.out = out;
        put(bytesOf(MAGIC << 8 | VERSION));
    }

    public void write(StoredRecord record) throws IOException {
        put(ByteBuffer.allocate(1 + FIELD_BYTES)
                .put((byte) record.kind().tag)
                .putInt(record.literalLength())
                .putInt(record.descriptionLength())
                .putInt(record.pieceLength())
                .putInt(record.packed().length)
                .putInt(record.payload().length)
                .putInt(record.checksum())
                .array());
        put(record.packed());
        put(record.payload());
        putCheck();
        originalBytes += record.length();
        modelledBytes += record.pieceLength();
    }

    public Summary finish() throws IOException {
        put(new byte[] {END});
        putCheck();
        return new Summary(originalBytes, compressedBytes, modelledBytes);
    }

    private void put(byte[] bytes) throws IOException {
        check.update(bytes);
        out.write(bytes);
        compressedBytes += bytes.length;
    }

    private void putCheck() throws IOException {
        out.write(bytesOf((int) check.getValue()));
        compressedBytes += Integer.BYTES;
    }

    private static byte[] bytesOf(int value) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(value).array();
    }
}

package dev.plait.codec.internal;

import static dev.plait.codec.internal.StoredRecord.MAX_LITERAL_BYTES;

import com.github.luben.zstd.Zstd;
import dev.plait.codec.DamagedDataException;
import dev.plait.codec.internal.StoredRecord.Kind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;
import lombok.extern.slf4j.Slf4j;

/** Makes records, and lets none out that it has not decoded and compared with the original. */
@Slf4j
record RecordMaker(Settings settings) {
    /** A shorter piece has too little to gain from a second attempt. */
    private static final int SECOND_OPINION_BYTES = 4096;

    void literals(byte[] original, Sink<StoredRecord> out) throws IOException {
        for (int start = 0; start < original.length; start += MAX_LITERAL_BYTES) {
            byte[] bytes = original.length <= MAX_LITERAL_BYTES
                    ? original
                    : Arrays.copyOfRange(original, start, Math.min(original.length, start + MAX_LITERAL_BYTES));
            StoredRecord record =
                    new StoredRecord(Kind.LITERAL, bytes.length, 0, 0, checksum(bytes), pack(bytes), new byte[0]);
            if (!restores(record, bytes)) {
                throw new IOException("zstd did not give back the bytes that it took. Test this machine's memory.");
            }
            out.accept(record);
        }
    }

    /** The original is {@code literalLength} other bytes, then the piece. */
    void piece(byte[] original, int literalLength, byte[] description, byte[] payload, Sink<StoredRecord> out)
            throws IOException {
        if (description.length <= StoredRecord.MAX_DESCRIPTION_BYTES
                && payload.length <= StoredRecord.MAX_PIECE_BYTES) {
            byte[] unpacked = Arrays.copyOf(original, literalLength + description.length);
            System.arraycopy(description, 0, unpacked, literalLength, description.length);
            StoredRecord record = new StoredRecord(
                    settings.best() ? Kind.BEST : Kind.DEFAULT,
                    literalLength,
                    description.length,
                    original.length - literalLength,
                    checksum(original),
                    pack(unpacked),
                    payload);
            if (!losesToZstd(record, original) && restores(record, original)) {
                out.accept(record);
                return;
            }
        }
        literals(original, out);
    }

    /** A drawing can repeat whole rows, which zstd sees and the model does not. */
    private static boolean losesToZstd(StoredRecord record, byte[] original) {
        return record.pieceLength() >= SECOND_OPINION_BYTES
                && Zstd.compress(original, 1).length < record.packed().length + record.payload().length;
    }

    /** Headers and metadata are short, and worth more effort than bulk data. */
    private byte[] pack(byte[] bytes) {
        boolean small = bytes.length <= 1 << 20;
        return Zstd.compress(bytes, settings.best() ? (small ? 19 : 9) : (small ? 6 : 3));
    }

    private boolean restores(StoredRecord record, byte[] original) throws IOException {
        ByteBuffer expected = ByteBuffer.wrap(original);
        try {
            record.decode(settings, bytes -> {
                int at = expected.position();
                if (!Arrays.equals(bytes, 0, bytes.length, original, at, at + bytes.length)) {
                    throw new DamagedDataException("it differs from the original");
                }
                expected.position(at + bytes.length);
            });
            return !expected.hasRemaining();
        } catch (DamagedDataException e) {
            log.debug("A new {} record failed its check.", record.kind(), e);
            return false;
        }
    }

    private static int checksum(byte[] bytes) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes);
        return (int) checksum.getValue();
    }
}

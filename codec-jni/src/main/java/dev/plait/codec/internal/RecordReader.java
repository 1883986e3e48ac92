package dev.plait.codec.internal;

import dev.plait.codec.DamagedDataException;
import dev.plait.codec.JpegCodec.Summary;
import dev.plait.codec.internal.StoredRecord.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads what {@link RecordWriter} wrote, and returns no record whose check has not passed. */
final class RecordReader {
    private final InputStream in;
    private final CRC32C check = new CRC32C();
    private long originalBytes;
    private long compressedBytes;
    private long modelledBytes;

    RecordReader(InputStream in) throws IOException {
        this.in = in;
        int header = ByteBuffer.wrap(take(Integer.BYTES)).getInt();
        require(header >>> 8 == RecordWriter.MAGIC, "it does not start with PLJ");
        if ((header & 0xff) != RecordWriter.VERSION) {
            throw new IOException("This .plj data has format version " + (header & 0xff) + ", and this Plait reads "
                    + RecordWriter.VERSION + ". Use a newer Plait; if there is none, the data is damaged.");
        }
    }

    /** Null at the end. */
    @Nullable
    StoredRecord next() throws IOException {
        int tag = take(1)[0];
        if (tag == RecordWriter.END) {
            takeCheck();
            require(in.read() < 0, "other bytes follow its end");
            return null;
        }
        Kind kind = Arrays.stream(Kind.values())
                .filter(each -> each.tag == tag)
                .findAny()
                .orElseThrow(() -> new DamagedDataException("a record is of no known kind"));
        boolean piece = kind != Kind.LITERAL;
        ByteBuffer fields = ByteBuffer.wrap(take(RecordWriter.FIELD_BYTES));
        int literalLength = length(fields, StoredRecord.MAX_LITERAL_BYTES);
        int descriptionLength = length(fields, piece ? StoredRecord.MAX_DESCRIPTION_BYTES : 0);
        int pieceLength = length(fields, piece ? StoredRecord.MAX_PIECE_BYTES : 0);
        byte[] packed = take(length(fields, StoredRecord.MAX_PACKED_BYTES));
        byte[] payload = take(length(fields, piece ? StoredRecord.MAX_PIECE_BYTES : 0));
        takeCheck();
        originalBytes += literalLength + pieceLength;
        modelledBytes += pieceLength;
        return new StoredRecord(kind, literalLength, descriptionLength, pieceLength, fields.getInt(), packed, payload);
    }

    Summary summary() {
        return new Summary(originalBytes, compressedBytes, modelledBytes);
    }

    private static int length(ByteBuffer fields, int most) throws DamagedDataException {
        int length = fields.getInt();
        require(length >= 0 && length <= most, "a record's length is out of range");
        return length;
    }

    private byte[] take(int count) throws IOException {
        byte[] bytes = read(count);
        check.update(bytes);
        return bytes;
    }

    private void takeCheck() throws IOException {
        int stored = ByteBuffer.wrap(read(Integer.BYTES)).getInt();
        require(stored == (int) check.getValue(), "its checksum fails before byte " + compressedBytes);
    }

    /** Takes memory as bytes arrive, not as a length claims. */
    private byte[] read(int count) throws IOException {
        byte[] bytes = in.readNBytes(count);
        compressedBytes += bytes.length;
        require(bytes.length == count, "it ends too soon, after " + compressedBytes + " bytes");
        return bytes;
    }

    private static void require(boolean holds, String otherwise) throws DamagedDataException {
        if (!holds) {
            throw new DamagedDataException(otherwise);
        }
    }
}

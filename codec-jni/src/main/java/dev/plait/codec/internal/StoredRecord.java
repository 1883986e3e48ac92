package dev.plait.codec.internal;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import dev.plait.codec.DamagedDataException;
import dev.plait.codec.JpegCodec;
import java.io.IOException;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * A run of the original that decodes by itself: literal bytes, then perhaps a piece of a JPEG.
 *
 * @param checksum of the original bytes
 * @param packed a zstd frame of the literal bytes and the piece's description
 * @param payload the piece's coefficients
 */
public record StoredRecord(
        Kind kind,
        int literalLength,
        int descriptionLength,
        int pieceLength,
        int checksum,
        byte[] packed,
        byte[] payload) {
    static final int MAX_LITERAL_BYTES = JpegCodec.MAX_CHUNK_BYTES;
    static final int MAX_DESCRIPTION_BYTES = 4 << 20;
    static final int MAX_PIECE_BYTES = 128 << 20;
    static final int MAX_PACKED_BYTES = 9 << 20;

    enum Kind {
        LITERAL('L'),
        DEFAULT('D'),
        BEST('B');

        final int tag;

        Kind(int tag) {
            this.tag = tag;
        }
    }

    int length() {
        return literalLength + pieceLength;
    }

    void decode(Settings settings, Sink<byte[]> out) throws IOException {
        byte[] unpacked = unpack();
        CRC32C seen = new CRC32C();
        Sink<byte[]> checked = bytes -> {
            seen.update(bytes);
            out.accept(bytes);
        };
        if (kind == Kind.LITERAL) {
            checked.accept(unpacked);
        } else {
            NativeLibrary.require();
            checked.accept(Arrays.copyOf(unpacked, literalLength));
            byte[] description = Arrays.copyOfRange(unpacked, literalLength, unpacked.length);
            NativeJpeg.decode(
                    description,
                    payload,
                    pieceLength,
                    kind == Kind.BEST,
                    settings.portable(),
                    settings.threads(),
                    checked);
        }
        if ((int) seen.getValue() != checksum) {
            throw new DamagedDataException("a record decodes to other bytes than were stored");
        }
    }

    private byte[] unpack() throws DamagedDataException {
        byte[] unpacked = new byte[literalLength + descriptionLength];
        try {
            if (Zstd.decompress(unpacked, packed) != unpacked.length) {
                throw new DamagedDataException("a record's zstd frame is too short");
            }
        } catch (ZstdException e) {
            throw new DamagedDataException("a record's zstd frame is malformed (" + e.getMessage() + ")");
        }
        return unpacked;
    }
}

package dev.plait.runtime.internal.client;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.EntryCodec;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.Origin;
import dev.plait.runtime.PlaitException;
import java.util.Base64;
import java.util.UUID;
import java.util.zip.CRC32C;

/**
 * Everything needed to look for a write: who made it, one of its streams, and a mark from before it was sent. As text
 * it is {@code version cluster origin floor stream trim crc32c} in URL-safe Base64.
 *
 * @param trim whether the write is a trim, which leaves no entry in the stream and may be repeated
 */
record WriteToken(UUID cluster, Origin origin, long floor, String stream, boolean trim) {
    private static final int FORMAT_VERSION = 1;

    @Override
    public String toString() {
        ByteWriter out = new ByteWriter().u8(FORMAT_VERSION).uuid(cluster);
        EntryCodec.writeOrigin(out, origin);
        out.varLong(floor).string(stream).bool(trim);
        out.i32(checksum(out.array(), out.size()));
        return Base64.getUrlEncoder().withoutPadding().encodeToString(out.toArray());
    }

    /** A mistyped token must not pass for that of some other write, which "never happened". */
    static WriteToken parse(String text) {
        try {
            byte[] bytes = Base64.getUrlDecoder().decode(text.strip());
            ByteReader in = new ByteReader(bytes);
            if (in.u8() != FORMAT_VERSION) {
                throw new MalformedException("an unknown version");
            }
            WriteToken token = new WriteToken(
                    in.uuid(), EntryCodec.readOrigin(in), in.varLong(), in.string(Limits.STREAM_NAME_BYTES), in.bool());
            if (checksum(bytes, in.position()) != in.i32()) {
                throw new MalformedException("a wrong checksum");
            }
            in.expectEnd();
            return token;
        } catch (IllegalArgumentException | MalformedException e) {
            throw new PlaitException("That is not a write's token (" + e.getMessage()
                    + "). Pass the whole of OutcomeUnknownException.token().");
        }
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }
}

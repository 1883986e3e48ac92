package dev.plait.runtime.internal.life;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.runtime.internal.object.Payload;
import java.time.Instant;
import java.util.List;

/**
 * A complete checkpoint: the state after the entry at {@code at}, in parts of {@code partBytes}.
 *
 * @param code of the class that wrote it
 * @param parts their addresses, where 0 is the manifest's own entry
 */
public record Manifest(
        long at,
        Instant time,
        long weight,
        List<Integer> codes,
        int code,
        long digest,
        int bytes,
        int partBytes,
        List<Long> parts) {
    /** The parts' addresses, given that of the manifest. */
    public List<Long> partsGiven(long own) {
        return parts.stream().map(part -> part == 0 ? own : part).toList();
    }

    void write(ByteWriter out) {
        Payload.writeTime(out.varLong(at), time);
        out.varLong(weight).list(codes, ByteWriter::i32).i32(code).i64(digest);
        out.varLong(bytes).varLong(partBytes).list(parts, ByteWriter::varLong);
    }

    static Manifest read(ByteReader in) {
        return new Manifest(
                in.varLong(),
                Payload.readTime(in),
                in.varLong(),
                in.list(ByteReader::i32),
                in.i32(),
                in.i64(),
                in.varInt(Integer.MAX_VALUE),
                in.varInt(Integer.MAX_VALUE),
                in.list(ByteReader::varLong));
    }
}

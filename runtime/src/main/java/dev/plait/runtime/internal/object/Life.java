package dev.plait.runtime.internal.object;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.entry.Limits;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * One object that has a name for a time.
 *
 * @param revision random, never 0, and changed by a renewal
 * @param given whether the application supplied its starting state
 */
public record Life(long revision, Signature signature, boolean given) {
    public static long newRevision(RandomGenerator random) {
        return random.nextLong(1, Long.MAX_VALUE);
    }

    /** 0 stands for no object. */
    public static long revisionOf(@Nullable Life life) {
        return life == null ? 0 : life.revision;
    }

    public void write(ByteWriter out) {
        out.i64(revision).string(signature.typeName()).string(signature.storedName());
        out.list(signature.mutators(), (list, names) -> list.list(names, ByteWriter::string));
        out.list(signature.keyTypes(), ByteWriter::string).bool(given);
    }

    public static Life read(ByteReader in) {
        return new Life(in.i64(), new Signature(name(in), name(in), in.list(Life::names), names(in)), in.bool());
    }

    static String name(ByteReader in) {
        return in.string(Limits.ENTRY_PAYLOAD_BYTES);
    }

    private static List<String> names(ByteReader in) {
        return in.list(Life::name);
    }
}

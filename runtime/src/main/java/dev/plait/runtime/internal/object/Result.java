package dev.plait.runtime.internal.object;

import dev.plait.runtime.Bytes;
import dev.plait.runtime.Codec;
import org.jspecify.annotations.Nullable;

/**
 * What a method did.
 *
 * @param value a copy of what it returned, or {@link #SELF}
 * @param thrown what it threw
 * @param lost why its result could not be copied or decoded
 * @param timeRead whether it asked for the time
 */
public record Result(
        @Nullable Object value,
        @Nullable Throwable thrown,
        @Nullable RuntimeException lost,
        boolean timeRead) {
    /** Stands for {@code this}, which the caller gets as its own proxy. */
    public static final Object SELF = new Object();

    /** This result with its bytes decoded, or else lost. */
    public Result decoded(Codec<?> codec) {
        try {
            return value instanceof Bytes bytes
                    ? new Result(codec.decode(bytes.toArray()), null, null, timeRead)
                    : this;
        } catch (RuntimeException e) {
            return new Result(null, null, e, timeRead);
        }
    }

    /** Returns or throws as the method did. */
    public @Nullable Object deliver(Object proxy) throws Throwable {
        if (thrown != null) {
            throw thrown;
        }
        if (lost != null) {
            throw lost;
        }
        return value == SELF ? proxy : value;
    }
}

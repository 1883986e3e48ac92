package dev.plait.runtime.internal.object;

import org.jspecify.annotations.Nullable;

/**
 * What a method did.
 *
 * @param value a copy of what it returned, or {@link #SELF}
 * @param thrown what it threw
 * @param lost why its result could not be copied
 * @param timeRead whether it asked for the time
 */
public record Result(
        @Nullable Object value,
        @Nullable Throwable thrown,
        @Nullable RuntimeException lost,
        boolean timeRead) {
    /** Stands for {@code this}, which the caller gets as its own proxy. */
    static final Object SELF = new Object();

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

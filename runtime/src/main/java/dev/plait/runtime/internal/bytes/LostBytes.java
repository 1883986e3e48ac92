package dev.plait.runtime.internal.bytes;

import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TrimmedException;

/**
 * Bytes that a view left in the log could not be read. It is an error so that it passes through the object's method, and
 * is never taken for that method's result. If they were trimmed, a view that is loaded anew finds them in a checkpoint.
 */
public final class LostBytes extends Error {
    private final PlaitException failure;

    LostBytes(PlaitException failure) {
        super(failure.toString(), failure, false, false);
        this.failure = failure;
    }

    /** Returns if loading anew is the remedy, and otherwise throws what went wrong. */
    public void requireTrimmed() {
        if (!(failure instanceof TrimmedException)) {
            throw failure;
        }
    }
}

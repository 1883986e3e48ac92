package dev.plait.runtime;

import dev.plait.runtime.internal.object.Frame;
import dev.plait.runtime.internal.txn.Transactions;
import java.time.Instant;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Time and chance for the methods of shared objects. A logged call records both before it first runs, so every reader
 * gets the same answers. On a plain instance, as in a unit test, they are the system's.
 */
public final class CallContext {
    private CallContext() {}

    /**
     * The caller's clock at the time of the call, but no earlier than any call already applied to this object. To keep
     * that promise, a transaction that runs a mutator which reads the time conflicts on the whole object.
     */
    public static Instant now() {
        Frame frame = Frame.current();
        return frame != null ? frame.now() : Transactions.clockOfThread().instant();
    }

    /** A generator for this call alone. Its seed is in the log, so it is no source of secrets. */
    public static Random random() {
        Frame frame = Frame.current();
        return frame != null ? frame.random() : ThreadLocalRandom.current();
    }

    /**
     * Whether this run of a mutator is a repeat. It is false only in the calling client, when its view first applies the
     * committed call. Use it to guard output, and never let it change the state.
     */
    public static boolean isReplay() {
        Frame frame = Frame.current();
        return frame != null && frame.isReplay();
    }
}

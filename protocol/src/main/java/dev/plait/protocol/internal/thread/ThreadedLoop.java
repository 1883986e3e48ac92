package dev.plait.protocol.internal.thread;

import dev.plait.protocol.internal.seam.Loop;
import java.util.function.Consumer;

/** A loop that owns a daemon thread. */
public interface ThreadedLoop extends Loop, AutoCloseable {
    /** The longest that {@link #close} waits for a thread. */
    long JOIN_NANOS = 10_000_000_000L;

    /** Adds a handler for whatever a task throws. That is a broken invariant, so the handler stops its component. */
    void onCrash(Consumer<Throwable> handler);

    /** Runs the tasks that are waiting, drops the timers, and waits for the thread to end. */
    @Override
    void close();

    @Override
    default long nanos() {
        return System.nanoTime();
    }

    @Override
    default long wallMillis() {
        return System.currentTimeMillis();
    }
}

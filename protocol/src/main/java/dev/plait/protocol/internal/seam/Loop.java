package dev.plait.protocol.internal.seam;

import java.util.concurrent.Executor;

/**
 * One thread of control with its clocks. A state machine belongs to one loop, so it needs no locks. Tasks never block
 * and never run application code.
 */
public interface Loop extends Executor {
    /** Runs the task after those already waiting. Any thread may call this; a stopped loop drops the task. */
    @Override
    void execute(Runnable task);

    /** Runs the task after the delay. There is no cancelling: a task checks whether it is still wanted. */
    void schedule(long delayNanos, Runnable task);

    /** Monotonic time; only differences mean anything. */
    long nanos();

    /** Wall-clock time, which may jump. No safety rule depends on it. */
    long wallMillis();
}

package dev.plait.protocol.internal.thread;

import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Lets one thread look for work for a moment before it sleeps. Waking a thread, and above all an idle core of a virtual machine,
 * takes longer than a call does. It yields meanwhile, and mostly gives the habit up while work does not come that soon.
 */
public final class Lingering {
    private static final long NANOS = TimeUnit.MICROSECONDS.toNanos(Long.getLong("plait.lingerMicros", 150));

    /** A yield that takes this long went to a thread that computes, which a sleeper would have interrupted. */
    private static final long CROWDED_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private static final int MAX_CREDIT = 16;
    private static final int CREDIT_PER_HIT = 3;
    private static final int REST_AFTER_MISSES = 32;
    private static final int REST_WHEN_CROWDED = 256;

    private int credit;
    /** A thread that serves one request and ends would never learn, so a new one begins by resting. */
    private int rest = REST_AFTER_MISSES;

    /** Returns whether the work has come. */
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the scheduler.
    public boolean awaitBriefly(BooleanSupplier work) {
        if (NANOS <= 0 || rest > 0) {
            rest = Math.max(0, rest - 1);
            return false;
        }
        long start = System.nanoTime();
        long spent = 0;
        boolean found = work.getAsBoolean();
        while (!found && spent < NANOS) {
            Thread.yield();
            found = work.getAsBoolean();
            spent = System.nanoTime() - start;
        }
        credit = Math.min(MAX_CREDIT, found ? credit + CREDIT_PER_HIT : credit - 1);
        if (credit < 0 || spent > CROWDED_NANOS) {
            rest = credit < 0 ? REST_AFTER_MISSES : REST_WHEN_CROWDED;
            credit = 0;
        }
        return found;
    }
}

package dev.plait.txn.internal;

import dev.plait.runtime.InterruptedCallException;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The database's own threads. They are daemons, as Plait's others are. */
public final class Threads {
    /** How long an interrupted thread gets to end. */
    public static final Duration GRACE = Duration.ofSeconds(5);

    private Threads() {}

    public static Thread create(String job, Runnable work) {
        Thread thread = new Thread(work, "plait-tables-" + job);
        thread.setDaemon(true);
        return thread;
    }

    /** Waits for the thread to end, for that long at most, and keeps an interrupt for later. */
    public static void join(Thread thread, Duration limit) {
        boolean interrupted = false;
        long deadline = System.nanoTime() + limit.toNanos();
        while (thread.isAlive() && thread != Thread.currentThread() && deadline - System.nanoTime() > 0) {
            try {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Interrupts the pool's work, and waits for it to end as {@link #join} does. */
    public static void stop(ExecutorService pool, Duration limit) {
        pool.shutdownNow().forEach(task -> ((Future<?>) task).cancel(false));
        boolean interrupted = Thread.interrupted();
        try {
            pool.awaitTermination(limit.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Passes on what another thread threw. */
    public static RuntimeException unwrap(Exception wrapper) {
        if (wrapper.getCause() instanceof Error error) {
            throw error;
        }
        return wrapper.getCause() instanceof RuntimeException plain ? plain : new IllegalStateException(wrapper);
    }

    /** Parks for about that long, or less. */
    public static void pause(long nanos) {
        LockSupport.parkNanos(nanos);
        checkInterrupt();
    }

    public static void checkInterrupt() {
        if (Thread.currentThread().isInterrupted()) {
            throw interrupted();
        }
    }

    public static InterruptedCallException interrupted() {
        return new InterruptedCallException("The thread was interrupted, and the call wrote nothing.");
    }
}

package dev.plait.protocol.internal.thread;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Bounded waits for starting and stopping. An interrupt must not leave those half done, so it is kept for later. */
public final class Waits {
    private Waits() {}

    private interface Wait {
        void run(long nanos) throws InterruptedException;
    }

    /** Waits for the future to complete in any way, and says whether it did. */
    public static boolean await(CompletableFuture<?> future, long nanos) {
        CountDownLatch done = new CountDownLatch(1);
        var unused = future.whenComplete((result, failure) -> done.countDown());
        uninterruptibly(nanos, left -> done.await(left, TimeUnit.NANOSECONDS));
        return future.isDone();
    }

    public static void join(Thread thread, long nanos) {
        if (thread != Thread.currentThread()) {
            uninterruptibly(nanos, left -> TimeUnit.NANOSECONDS.timedJoin(thread, left));
        }
    }

    private static void uninterruptibly(long nanos, Wait wait) {
        long end = System.nanoTime() + nanos;
        boolean interrupted = false;
        while (true) {
            try {
                wait.run(end - System.nanoTime());
                break;
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}

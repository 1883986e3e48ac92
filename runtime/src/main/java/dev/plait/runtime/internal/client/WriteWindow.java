package dev.plait.runtime.internal.client;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Bounds one client's unanswered writes, and lets those who wait for room go in order. Thread-safe. */
final class WriteWindow {
    private static final int MAX_BYTES = 64 << 20;

    /** More would only wait in queues, where each collection of garbage has to copy them. */
    private static final int MAX_WRITES = 2048;

    /** About what the objects around a write take. */
    private static final int BOOKKEEPING_BYTES = 1024;

    /** Room comes back in portions, or a caller at the limit would be woken for every answer. */
    private static final int PORTION_BYTES = MAX_BYTES / 64;

    private final Semaphore room = new Semaphore(MAX_BYTES, true);

    private final AtomicInteger freedBytes = new AtomicInteger();

    /** Takes room until the answer is complete, or returns false if the time runs out. */
    boolean enter(long writeBytes, CompletableFuture<?> answer, long nanos) throws InterruptedException {
        int bytes = Math.max(Math.toIntExact(writeBytes + BOOKKEEPING_BYTES), MAX_BYTES / MAX_WRITES);
        if (!room.tryAcquire(bytes, nanos, TimeUnit.NANOSECONDS)) {
            return false;
        }
        var unused = answer.handle((result, failure) -> {
            if (freedBytes.addAndGet(bytes) >= PORTION_BYTES) {
                room.release(freedBytes.getAndSet(0));
            }
            return true;
        });
        return true;
    }
}

package dev.plait.runtime.internal.view;

import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.internal.client.LogAccess;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import lombok.RequiredArgsConstructor;

/**
 * Lets one thread at a time fetch and play entries. A long history takes longer than any timeout, so a waiter gives up
 * only when a whole timeout passes in which the holder gets nowhere.
 */
@RequiredArgsConstructor
final class Gate {
    private final LogAccess log;
    private final String stream;
    private final ReentrantLock lock = new ReentrantLock();
    private final AtomicLong pages = new AtomicLong();

    /** Returns the deadline for the first read. Time spent behind a holder that got nowhere counts against it. */
    long enter() {
        long deadline = log.deadline();
        try {
            while (true) {
                long seen = pages.get();
                boolean entered = lock.tryLock() || lock.tryLock(deadline - log.nanos(), TimeUnit.NANOSECONDS);
                if (pages.get() != seen) {
                    deadline = log.deadline();
                } else if (!entered) {
                    throw new UnavailableException("Playback of " + stream + " made no progress within the timeout."
                            + " Either the store does not answer, or one of the object's methods does not return.");
                }
                if (entered) {
                    return deadline;
                }
            }
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    boolean enterIfFree() {
        return !lock.isHeldByCurrentThread() && lock.tryLock();
    }

    /** Notes that a page has been played, and returns the deadline for the next. */
    long progress() {
        pages.incrementAndGet();
        return log.deadline();
    }

    void leave() {
        lock.unlock();
    }

    static InterruptedCallException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedCallException("The thread was interrupted while it waited to read a shared object.");
    }
}

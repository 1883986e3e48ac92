package dev.plait.txn.internal.engine;

import dev.plait.runtime.UnavailableException;
import dev.plait.txn.internal.Settings;
import dev.plait.txn.internal.Threads;
import dev.plait.txn.internal.codec.Output;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Holds transactions back while the log is behind, and while one that keeps conflicting has its turn. */
final class Admission {
    /** The most redo and undelivered futures that may wait, give or take one transaction for each worker. */
    static final long MAX_BACKLOG_BYTES = 64 << 20;

    /** The holder of a turn may be waiting for the very thread that it holds back. */
    private static final long MAX_YIELD_NANOS = TimeUnit.SECONDS.toNanos(1);

    static final int CHUNK_BYTES = 64 << 10;

    private static final int MAX_SPARES = 128;
    private static final long POLL_NANOS = 200_000;

    private final Settings settings;
    private final Timeline timeline;
    private final AtomicLong backlogBytes = new AtomicLong();
    private final Queue<Output> spares = new ArrayBlockingQueue<>(MAX_SPARES);
    private final ReentrantLock turn = new ReentrantLock(true);

    /** The thread that completes futures. It gets twice the room, since part of the backlog waits for it. */
    volatile @Nullable Thread deliverer;

    Admission(Settings settings, Timeline timeline) {
        this.settings = settings;
        this.timeline = timeline;
    }

    void charge(long bytes) {
        backlogBytes.addAndGet(bytes);
    }

    /** A buffer for redo, which counts in the backlog until it is taken back. */
    Output lend(int capacity) {
        Output spare = capacity == CHUNK_BYTES ? spares.poll() : null;
        charge(capacity);
        return spare != null ? spare : new Output(capacity);
    }

    void takeBack(Output chunk) {
        chunk.truncate(0);
        charge(-chunk.room());
        if (chunk.room() == CHUNK_BYTES) {
            spares.offer(chunk);
        }
    }

    void admit() {
        timeline.current().checkNotFailed();
        Threads.checkInterrupt();
        if (backlogBytes.get() > MAX_BACKLOG_BYTES) {
            awaitRoom();
        }
        if (turn.isLocked() && !turn.isHeldByCurrentThread() && takeTurn(MAX_YIELD_NANOS)) {
            endTurn();
        }
    }

    boolean takeTurn(long waitNanos) {
        try {
            return turn.tryLock(waitNanos, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Threads.interrupted();
        }
    }

    void endTurn() {
        turn.unlock();
    }

    private void awaitRoom() {
        long deadline = settings.deadline();
        long limit = Thread.currentThread() == deliverer ? 2 * MAX_BACKLOG_BYTES : MAX_BACKLOG_BYTES;
        for (long pause = POLL_NANOS; backlogBytes.get() > limit; pause = Math.min(2 * pause, 16 * POLL_NANOS)) {
            if (System.nanoTime() - deadline > 0) {
                throw new UnavailableException(
                        "The transaction did not run: 64 MiB of earlier ones in " + settings.label()
                                + " were still waiting for the log, or for their futures' callbacks, at the timeout. Check"
                                + " both, or write more slowly.");
            }
            Threads.pause(pause);
            timeline.current().checkNotFailed();
        }
    }
}

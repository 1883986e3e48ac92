package dev.plait.txn.internal.engine;

import dev.plait.txn.internal.tree.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The state that a thread borrows to run a transaction. A thread gets the same one back unless it is taken, so its
 * cache lines stay on one core.
 */
@SuppressWarnings("UnusedVariable") // The padding.
final class Worker {
    private static final VarHandle THREAD = Handles.field(MethodHandles.lookup(), "thread", long.class);
    private static final VarHandle SECTIONS = Handles.field(MethodHandles.lookup(), "sections", long.class);

    // The JVM keeps longs together and in order, so these give the ones between them a cache line of their own.
    private long before1, before2, before3, before4, before5, before6, before7;

    /** The id of the thread that has it, or 0. A reference would cost a mark in the collector's shared card table. */
    private volatile long thread;

    /** Odd while it is committing. */
    private volatile long sections;

    long lastTid;
    long commits;
    long conflicts;
    long futures;
    private long after1, after2, after3, after4, after5, after6, after7;

    final byte[] scratch = new byte[4 << 10];
    final long[] words = new long[1024];
    final byte[] arena = new byte[32 << 10];

    /** By the epoch's parity: the open epoch's, and the one that the epoch thread is about to take. */
    private final @Nullable Harvest[] harvests = new Harvest[2];

    private @Nullable Epoch lastEpoch;
    private @Nullable CompletableFuture<Epoch> lastDelivery;

    boolean tryTake(long threadId) {
        return thread == 0 && THREAD.compareAndSet(this, 0L, threadId);
    }

    void giveBack() {
        THREAD.setRelease(this, 0L);
    }

    long thread() {
        return thread;
    }

    /** The volatile write comes before the read of the epoch, so the epoch thread sees this or this sees its epoch. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the thread that has the worker writes it.
    void beginCommit() {
        sections++;
    }

    void endCommit() {
        SECTIONS.setRelease(this, sections + 1);
    }

    Harvest harvest(Epoch epoch) {
        int side = (int) epoch.number & 1;
        Harvest harvest = harvests[side];
        if (harvest == null) {
            harvest = new Harvest();
            harvests[side] = harvest;
            epoch.markUsed();
        }
        return harvest;
    }

    /** For the epoch thread, after the next epoch has begun. It waits out a commit that may still be in this one. */
    @Nullable
    Harvest take(Epoch closed) {
        long seen = sections;
        for (int spins = 0; (seen & 1) != 0 && sections == seen; spins++) {
            // The epoch thread has often taken the very processor that the commit needs.
            if (spins < 100) {
                Thread.onSpinWait();
            } else {
                LockSupport.parkNanos(20_000);
            }
        }
        int side = (int) closed.number & 1;
        Harvest harvest = harvests[side];
        harvests[side] = null;
        return harvest;
    }

    /** Completes on the executor once the epoch is settled. Futures hang on this, which no other worker touches. */
    CompletableFuture<Epoch> delivery(Epoch epoch, Executor executor) {
        if (epoch != lastEpoch || lastDelivery == null) {
            epoch.markUsed();
            lastEpoch = epoch;
            lastDelivery = epoch.settled.thenApplyAsync(Function.identity(), executor);
        }
        return lastDelivery;
    }
}

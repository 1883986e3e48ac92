package dev.plait.txn.internal.engine;

import dev.plait.runtime.PlaitException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The current epoch, the epochs that snapshots have pinned, and the garbage that waits for those to end.
 *
 * <p>The paper keeps versions for a snapshot every second, whether or not anyone reads it. Here a snapshot pins the
 * current epoch and waits for it to close, so it is never stale, and without snapshots no version is kept.
 *
 * <p>One thread at a time moves the timeline: the replaying one on a standby, the epoch thread on the owner.
 */
public final class Timeline {
    /** Replay holds it to write, since the trees are between two epochs meanwhile. It is fair, so neither side starves. */
    private final ReentrantReadWriteLock replaying = new ReentrantReadWriteLock(true);

    private final TreeMap<Long, Integer> pins = new TreeMap<>();
    private final ArrayDeque<Batch> garbage = new ArrayDeque<>();
    private volatile Epoch current;
    private volatile Schema schema;

    /** Cells that were written in an epoch, or before it. */
    private record Batch(long epoch, List<Garbage> cells) {}

    public Timeline(Schema schema) {
        this.schema = schema;
        this.current = Epoch.replayed(0, schema);
    }

    /** Gives snapshots another schema, from the next epoch on. */
    public void show(Schema next) {
        synchronized (pins) {
            schema = next;
        }
    }

    public Epoch current() {
        return current;
    }

    /** Keeps the state at the end of the current epoch readable, until {@link #unpin}. */
    public Epoch pin() {
        replaying.readLock().lock();
        try {
            synchronized (pins) {
                pins.merge(current.number, 1, Integer::sum);
                return current;
            }
        } finally {
            replaying.readLock().unlock();
        }
    }

    public void unpin(Epoch epoch) {
        synchronized (pins) {
            pins.computeIfPresent(epoch.number, (number, count) -> count == 1 ? null : count - 1);
        }
    }

    /** Begins the next epoch. If there is a failure, nothing can ever commit in it. */
    void advance(long owner, Runnable wakeCloser, @Nullable Failure failure) {
        synchronized (pins) {
            Epoch next = new Epoch(current.number + 1, pinned(), schema, owner, wakeCloser);
            if (failure != null) {
                next.fail(failure);
            }
            current = next;
        }
    }

    /** Has the work replay that many epochs, given the pins, and then shows them to snapshots all at once. */
    public void replay(int epochs, Function<long[], List<Garbage>> work) {
        long last = current.number + epochs;
        replaying.writeLock().lock();
        try {
            List<Garbage> cells;
            try {
                cells = work.apply(pinned());
            } catch (RuntimeException | Error e) {
                advance(
                        0,
                        () -> {},
                        Failure.certain(() -> new PlaitException("Replay stopped half-way (" + e + ").", e)));
                throw e;
            }
            current = Epoch.replayed(last, schema);
            collect(last, cells);
        } finally {
            replaying.writeLock().unlock();
        }
        reclaim(last, Long.MAX_VALUE);
    }

    void collect(long epoch, List<Garbage> cells) {
        if (!cells.isEmpty()) {
            garbage.add(new Batch(epoch, cells));
        }
    }

    /** Reclaims what was replaced or deleted no later than the oldest pinned epoch. A long snapshot leaves much, and no
     * epoch closes meanwhile, so the rest waits for the next call once the time is up.
     */
    public void reclaim(long closed, long limitNanos) {
        long start = System.nanoTime();
        if (garbage.isEmpty()) {
            return;
        }
        long[] pinned = pinned();
        List<Garbage> later = new ArrayList<>();
        while (!garbage.isEmpty()
                && System.nanoTime() - start < limitNanos
                && (pinned.length == 0 || garbage.element().epoch <= pinned[0])) {
            for (Garbage item : garbage.remove().cells) {
                if (!item.cell().reclaim(item.tree(), pinned, closed)) {
                    later.add(item);
                }
            }
        }
        collect(current.number, later);
    }

    private long[] pinned() {
        synchronized (pins) {
            long[] numbers = new long[pins.size()];
            int next = 0;
            for (long number : pins.keySet()) {
                numbers[next++] = number;
            }
            return numbers;
        }
    }
}

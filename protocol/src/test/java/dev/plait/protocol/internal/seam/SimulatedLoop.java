package dev.plait.protocol.internal.seam;

import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.BooleanSupplier;

/** A loop on a fake clock, which the test drives. Tasks that are due together run in the order given. */
public final class SimulatedLoop implements Loop {
    private record Task(long dueNanos, long order, Runnable body) {}

    private final PriorityQueue<Task> tasks =
            new PriorityQueue<>(Comparator.comparingLong(Task::dueNanos).thenComparingLong(Task::order));
    private long now;
    private long order;
    private long wallOffsetMillis = 1_700_000_000_000L;

    @Override
    public void execute(Runnable task) {
        schedule(0, task);
    }

    @Override
    public void schedule(long delayNanos, Runnable task) {
        tasks.add(new Task(now + delayNanos, order++, task));
    }

    @Override
    public long nanos() {
        return now;
    }

    @Override
    public long wallMillis() {
        return wallOffsetMillis + now / 1_000_000;
    }

    public void jumpWallClock(Duration by) {
        wallOffsetMillis += by.toMillis();
    }

    /** Runs what is due now, and whatever that makes due now. */
    public void settle() {
        advance(Duration.ZERO);
    }

    public void advance(Duration by) {
        runUntil(() -> false, by);
    }

    /** Runs tasks until the condition holds or the time is up, and says whether it held. */
    public boolean runUntil(BooleanSupplier done, Duration limit) {
        long end = now + limit.toNanos();
        while (!done.getAsBoolean()) {
            if (tasks.isEmpty() || tasks.peek().dueNanos() > end) {
                now = end;
                return false;
            }
            Task task = tasks.remove();
            now = task.dueNanos();
            task.body().run();
        }
        return true;
    }
}

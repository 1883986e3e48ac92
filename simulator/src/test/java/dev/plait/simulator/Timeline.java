package dev.plait.simulator;

import java.util.ArrayDeque;
import java.util.PriorityQueue;
import java.util.function.BooleanSupplier;

/** True time, and everything that is due in it. Tasks that are due together run in the order given. */
final class Timeline {
    static final long MICROSECOND = 1_000;
    static final long MILLISECOND = 1_000_000;
    static final long SECOND = 1_000_000_000;

    /** No run needs anywhere near this many, so reaching it means that something spins. */
    private static final long MAX_TASKS = 20_000_000;

    private record Task(long due, long order, Runnable body) implements Comparable<Task> {
        @Override
        public int compareTo(Task other) {
            return due != other.due ? Long.compare(due, other.due) : Long.compare(order, other.order);
        }
    }

    private final PriorityQueue<Task> later = new PriorityQueue<>();
    private final ArrayDeque<Runnable> soon = new ArrayDeque<>();
    private long now;
    private long order;
    private long tasks;

    long now() {
        return now;
    }

    void after(long delay, Runnable task) {
        if (delay <= 0) {
            soon.add(task);
        } else {
            later.add(new Task(now + delay, order++, task));
        }
    }

    void advance(long nanos) {
        runUntil(() -> false, nanos);
    }

    /** Runs tasks until the condition holds or the time is up, and says whether it held. */
    boolean runUntil(BooleanSupplier done, long limit) {
        long end = now + limit;
        while (!done.getAsBoolean()) {
            if (++tasks > MAX_TASKS) {
                throw new Violation("Something spins: " + MAX_TASKS + " tasks have run");
            }
            if (!soon.isEmpty()) {
                soon.remove().run();
            } else if (later.isEmpty() || later.peek().due > end) {
                now = end;
                return false;
            } else {
                now = later.peek().due;
                later.remove().body.run();
            }
        }
        return true;
    }
}

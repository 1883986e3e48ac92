package dev.plait.protocol.internal.thread;

import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** A loop without sockets. An embedded store runs on these, and so never loads Netty. */
public final class PlainLoop implements ThreadedLoop {
    private static final int TASKS_PER_TURN = 1024;

    private record Timer(long dueNanos, Runnable task) {}

    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final PriorityQueue<Timer> timers = new PriorityQueue<>((a, b) -> Long.signum(a.dueNanos - b.dueNanos));
    private final CrashHandlers crashes = new CrashHandlers();
    private final Lingering lingering = new Lingering();
    private final Thread thread;
    private volatile boolean sleeping;
    private volatile boolean closed;

    public PlainLoop(String name) {
        thread = new Thread(this::run, name);
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void execute(Runnable task) {
        if (closed) {
            return;
        }
        tasks.add(task);
        if (sleeping) {
            LockSupport.unpark(thread);
        }
    }

    @Override
    public void schedule(long delayNanos, Runnable task) {
        Timer timer = new Timer(nanos() + delayNanos, task);
        execute(() -> timers.add(timer));
    }

    @Override
    public void onCrash(Consumer<Throwable> handler) {
        crashes.add(handler);
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
        Waits.join(thread, JOIN_NANOS);
    }

    private void run() {
        while (!closed || !tasks.isEmpty()) {
            Runnable task;
            for (int i = 0; i < TASKS_PER_TURN && (task = tasks.poll()) != null; i++) {
                crashes.run(task);
            }
            long idleNanos = runTimers();
            if (!tasks.isEmpty() || lingering.awaitBriefly(() -> !tasks.isEmpty())) {
                continue;
            }
            // Announced before the last look at the queue, so that a producer either is seen or sees this.
            sleeping = true;
            if (tasks.isEmpty() && !closed) {
                LockSupport.parkNanos(this, idleNanos);
            }
            sleeping = false;
        }
    }

    private long runTimers() {
        while (!timers.isEmpty()) {
            long left = timers.element().dueNanos() - nanos();
            if (left > 0) {
                return left;
            }
            crashes.run(timers.remove().task());
        }
        return TimeUnit.HOURS.toNanos(1);
    }
}

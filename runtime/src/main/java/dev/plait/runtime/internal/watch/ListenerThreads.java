package dev.plait.runtime.internal.watch;

import dev.plait.protocol.internal.thread.Waits;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Runs listeners on few threads, and adds one whenever work has stood still behind listeners that block. Its queue holds at
 * most a job for each watch. Threads start on demand and end when idle.
 */
public final class ListenerThreads implements Executor {
    private static final int THREADS = 2;
    private static final int MAX_THREADS = 1024;
    private static final long PATIENCE_MILLIS = 5;
    private static final long IDLE_SECONDS = 30;

    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

    @SuppressWarnings("ErroneousThreadPoolConstructorChecker") // It grows by its core size.
    private final ThreadPoolExecutor pool = new ThreadPoolExecutor(
            THREADS,
            Integer.MAX_VALUE,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            this::newThread,
            new ThreadPoolExecutor.DiscardPolicy());

    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, this::newThread, new ThreadPoolExecutor.DiscardPolicy());
    private final AtomicBoolean looking = new AtomicBoolean();

    /** The timer's alone. */
    private @Nullable Runnable first;

    public ListenerThreads() {
        pool.allowCoreThreadTimeOut(true);
        timer.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
        timer.allowCoreThreadTimeOut(true);
    }

    private Thread newThread(Runnable task) {
        threads.removeIf(old -> old.getState() == Thread.State.TERMINATED);
        Thread thread = new Thread(task, "plait-watches");
        thread.setDaemon(true);
        threads.add(thread);
        return thread;
    }

    @Override
    public void execute(Runnable job) {
        pool.execute(job);
        lookSoon();
    }

    private void lookSoon() {
        if (!looking.get() && !looking.getAndSet(true)) {
            var unused = timer.schedule(this::look, PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private void look() {
        looking.set(false);
        Runnable before = first;
        first = pool.getQueue().peek();
        if (first == null) {
            if (pool.getCorePoolSize() != THREADS) {
                pool.setCorePoolSize(THREADS);
            }
            return;
        } else if (first.equals(before)) {
            pool.setCorePoolSize(Math.min(MAX_THREADS, pool.getPoolSize() + 1));
        }
        lookSoon();
    }

    /** Interrupts the listeners that are running, and gives them this long. A listener may call it. */
    public void close(long nanos) {
        timer.shutdownNow();
        pool.shutdown();
        long deadline = System.nanoTime() + nanos;
        List<Thread> others = threads.stream()
                .filter(thread -> !thread.equals(Thread.currentThread()))
                .toList();
        others.forEach(Thread::interrupt);
        others.forEach(thread -> Waits.join(thread, deadline - System.nanoTime()));
    }
}

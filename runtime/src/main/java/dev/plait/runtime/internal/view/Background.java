package dev.plait.runtime.internal.view;

import dev.plait.protocol.internal.thread.Waits;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One thread for checkpoints, which starts on demand and ends when idle. Its queue holds at most a job for each view. */
public final class Background implements Executor {
    private static final int MAX_HELD_THREADS = 256;

    private final Map<Thread, Long> busySinceNanos = new ConcurrentHashMap<>();
    private final ThreadPoolExecutor pool = new ThreadPoolExecutor(
            1,
            1,
            5,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            this::newThread,
            new ThreadPoolExecutor.DiscardPolicy());
    private volatile @Nullable Thread thread;

    public Background() {
        pool.allowCoreThreadTimeOut(true);
    }

    private Thread newThread(Runnable task) {
        Thread made = new Thread(task, "plait-checkpoints");
        made.setDaemon(true);
        thread = made;
        return made;
    }

    @Override
    public void execute(Runnable job) {
        pool.execute(() -> {
            busySinceNanos.put(Thread.currentThread(), System.nanoTime());
            try {
                job.run();
            } finally {
                busySinceNanos.remove(Thread.currentThread());
            }
        });
    }

    /** Keeps one more thread for each job that has run for this long, since the application's code may never return. */
    public synchronized void makeUpForHeld(long nanos) {
        long now = System.nanoTime();
        long held = busySinceNanos.values().stream()
                .filter(since -> now - since >= nanos)
                .count();
        int wanted = 1 + (int) Math.min(held, MAX_HELD_THREADS);
        if (wanted != pool.getCorePoolSize()) {
            pool.setMaximumPoolSize(Math.max(wanted, pool.getCorePoolSize()));
            pool.setCorePoolSize(wanted);
            pool.setMaximumPoolSize(wanted);
        }
    }

    /** Takes no more jobs, and gives those that it has this long. It may be called again. */
    public void close(long nanos) {
        pool.shutdown();
        Thread last = thread;
        if (last != null) {
            Waits.join(last, nanos);
        }
        pool.getQueue().clear();
    }
}

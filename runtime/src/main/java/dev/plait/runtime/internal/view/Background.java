package dev.plait.runtime.internal.view;

import dev.plait.protocol.internal.thread.Waits;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One thread for checkpoints, which starts on demand and ends when idle. Its queue holds at most a job for each view. */
public final class Background implements Executor {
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
        pool.execute(job);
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

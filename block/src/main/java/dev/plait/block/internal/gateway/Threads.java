package dev.plait.block.internal.gateway;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** A gateway's threads, other than its loops. */
final class Threads {
    private static final int READERS = 32;

    final ScheduledExecutorService control =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("plait-gateway-control", true));

    /** They read and write replicated volumes. The schedulers' windows bound their queue. */
    final ThreadPoolExecutor readers = new ThreadPoolExecutor(
            READERS,
            READERS,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            new DefaultThreadFactory("plait-gateway-log", true));

    /** One for each commit of a replicated family, migration and connection that is attaching. */
    final ExecutorService waiters = Executors.newCachedThreadPool(new DefaultThreadFactory("plait-gateway-wait", true));

    Threads() {
        readers.allowCoreThreadTimeOut(true);
    }

    void stop() {
        List.of(control, readers, waiters).forEach(ExecutorService::shutdownNow);
    }
}

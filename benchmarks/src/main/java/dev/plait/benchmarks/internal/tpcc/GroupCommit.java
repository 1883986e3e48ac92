package dev.plait.benchmarks.internal.tpcc;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.plait.benchmarks.internal.tpcc.Request.Reply;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Gives a peer the durability that Plait's epochs have: a worker does not wait for the disk, one sync covers 40 ms of
 * commits, and a reply is released only after it.
 */
final class GroupCommit implements AutoCloseable {
    interface Sync {
        void run() throws Exception;
    }

    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final AtomicReference<CompletableFuture<Boolean>> next = new AtomicReference<>(new CompletableFuture<>());

    GroupCommit(Sync sync) {
        var unused = thread.scheduleWithFixedDelay(
                () -> {
                    CompletableFuture<Boolean> covered = next.getAndSet(new CompletableFuture<>());
                    try {
                        sync.run();
                        covered.complete(true);
                    } catch (Exception e) {
                        covered.completeExceptionally(e);
                    }
                },
                40,
                40,
                MILLISECONDS);
    }

    /** For a transaction that has just committed. */
    CompletableFuture<Reply> release(Reply reply) {
        return requireNonNull(next.get()).thenApply(synced -> reply);
    }

    @Override
    public void close() throws InterruptedException {
        thread.shutdown();
        thread.awaitTermination(60, SECONDS);
    }
}

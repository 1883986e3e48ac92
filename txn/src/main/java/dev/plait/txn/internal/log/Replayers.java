package dev.plait.txn.internal.log;

import dev.plait.runtime.Log;
import dev.plait.runtime.StreamItem;
import dev.plait.txn.internal.Threads;
import dev.plait.txn.internal.engine.Garbage;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;

/** The threads of a recovery or a standby. They read ahead in the log, and apply redo side by side. */
final class Replayers implements AutoCloseable {
    private static final int THREADS = Math.min(8, Runtime.getRuntime().availableProcessors());
    private static final int BATCH_BYTES = 8 << 20;
    private static final int LEAST_PAGE_ENTRIES = 16;

    private final Log log;
    private final ExecutorService pool = Executors.newCachedThreadPool(work -> Threads.create("replay", work));

    Replayers(Log log) {
        this.log = log;
    }

    /** Hands over a stream's entries in batches, from after one address until at least another. */
    void read(String stream, long after, long through, Consumer<List<StreamItem>> consumer) {
        List<StreamItem> batch = fetch(stream, after, through);
        while (!batch.isEmpty()) {
            long last = batch.get(batch.size() - 1).address();
            CompletableFuture<List<StreamItem>> next = last >= through
                    ? CompletableFuture.completedFuture(List.of())
                    : CompletableFuture.supplyAsync(() -> fetch(stream, last, through), pool);
            consumer.accept(batch);
            batch = join(next);
        }
    }

    /** Runs the step for each index, and returns the garbage that the steps have listed. */
    List<Garbage> inParallel(int steps, ObjIntConsumer<List<Garbage>> step) {
        AtomicInteger next = new AtomicInteger();
        Supplier<List<Garbage>> share = () -> {
            List<Garbage> garbage = new ArrayList<>();
            for (int i = next.getAndIncrement(); i < steps; i = next.getAndIncrement()) {
                step.accept(garbage, i);
            }
            return garbage;
        };
        List<CompletableFuture<List<Garbage>>> others = new ArrayList<>();
        for (int i = 1; i < Math.min(THREADS, steps); i++) {
            others.add(CompletableFuture.supplyAsync(share, pool));
        }
        List<Garbage> all = share.get();
        others.forEach(other -> all.addAll(join(other)));
        return all;
    }

    @Override
    public void close() {
        Threads.stop(pool, Threads.GRACE);
    }

    private List<StreamItem> fetch(String stream, long after, long through) {
        List<StreamItem> batch = new ArrayList<>();
        long last = after;
        int limit = LEAST_PAGE_ENTRIES;
        for (long bytes = 0; last < through && bytes < BATCH_BYTES; ) {
            List<StreamItem> page = log.read(stream, last, limit);
            // The store looks up as many entries as it is asked for, though few large ones fit a page.
            limit = Math.max(LEAST_PAGE_ENTRIES, 4 * page.size());
            if (page.isEmpty()) {
                break;
            }
            for (StreamItem item : page) {
                batch.add(item);
                bytes += item.data().length + RedoWriter.ENTRY_WEIGHT_BYTES;
                last = item.address();
            }
        }
        return batch;
    }

    private static <T> T join(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw Threads.unwrap(e);
        }
    }
}

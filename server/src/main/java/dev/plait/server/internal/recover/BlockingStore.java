package dev.plait.server.internal.recover;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.store.DataDirectory;
import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.JournalStore;
import dev.plait.logunit.internal.store.Scan;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.logunit.internal.store.StoreOptions;
import dev.plait.logunit.internal.store.StoreThreads;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.thread.PlainLoop;
import dev.plait.protocol.internal.thread.ThreadedLoop;
import dev.plait.protocol.internal.thread.Waits;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** A data directory's store on threads of its own, for a caller that may wait. Failures are {@link StoreException}s. */
final class BlockingStore implements AutoCloseable {
    private static final long CALL_NANOS = TimeUnit.MINUTES.toNanos(5);
    private static final long CACHE_BYTES = 1 << 20;

    private final Disk disk;
    private final DataDirectory directory;
    private final EntryStore store;
    private final PlainLoop loop;
    private final List<PlainLoop> threads;
    private final CompletableFuture<StoreException> failure = new CompletableFuture<>();

    private BlockingStore(Disk disk, List<PlainLoop> threads, boolean replicated) {
        this.disk = disk;
        this.threads = threads;
        this.loop = threads.get(0);
        this.directory = DataDirectory.open(disk, new SecureRandom());
        StoreOptions options = StoreOptions.builder()
                .replicated(replicated)
                .cacheBytes(CACHE_BYTES)
                .build();
        this.store =
                JournalStore.open(directory, options, loop, new StoreThreads(threads.get(1), loop, threads.get(2)));
        threads.forEach(thread -> thread.onCrash(
                crash -> failure.complete(new StoreException("Failed on " + disk.location() + ": " + crash, crash))));
    }

    /** Takes over the disk. With {@code replicated}, damage is set aside where it would otherwise be a failure. */
    static BlockingStore open(Disk disk, boolean replicated) {
        List<PlainLoop> threads = Stream.of("plait-store", "plait-journal", "plait-upkeep")
                .map(PlainLoop::new)
                .toList();
        try {
            return new BlockingStore(disk, threads, replicated);
        } catch (RuntimeException e) {
            threads.forEach(PlainLoop::close);
            disk.close();
            throw e;
        }
    }

    /** Lets it prepare room and write indexes, which a store that is only read can do without. */
    void start() {
        run((started, done) -> {
            started.start(new EntryStore.Listener() {
                @Override
                public void onRoomChanged() {}

                @Override
                public void onFailure(StoreException cause) {
                    failure.complete(cause);
                }
            });
            done.run();
        });
    }

    DataDirectory directory() {
        return directory;
    }

    <T> T get(Function<EntryStore, T> question) {
        return await(ask(answer -> answer.complete(question.apply(store))));
    }

    /** Waits until the step has called back. */
    void run(BiConsumer<EntryStore, Runnable> step) {
        await(begin(step));
    }

    /** The result, which is for {@link #await}, completes when the step calls back. */
    CompletableFuture<Boolean> begin(BiConsumer<EntryStore, Runnable> step) {
        return ask(answer -> step.accept(store, () -> answer.complete(true)));
    }

    Scan scan(long after, long through) {
        return read((source, reader) -> source.scan(Shards.ALL, after, through, reader));
    }

    /** For a read that meets no trim. */
    <T> T read(BiConsumer<EntryStore, EntryStore.Reader<T>> read) {
        return await(this.<T>ask(answer -> read.accept(store, new EntryStore.Reader<>() {
            @Override
            public void onResult(T result) {
                answer.complete(result);
            }

            @Override
            public void onTrimmed(long trimmedThrough) {
                throw new IllegalStateException("A read met a trim");
            }

            @Override
            public void onUnreadable(StoreException cause) {
                failure.complete(cause);
            }
        })));
    }

    private <T> CompletableFuture<T> ask(Consumer<CompletableFuture<T>> question) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        loop.execute(() -> question.accept(answer));
        return answer;
    }

    <T> T await(CompletableFuture<T> answer) {
        // A future of its own for each wait would pile up on the one for failure.
        for (long start = System.nanoTime(); !Waits.await(answer, TimeUnit.MILLISECONDS.toNanos(100)); ) {
            if (failure.isDone()) {
                throw failure.join();
            }
            if (System.nanoTime() - start > CALL_NANOS) {
                throw new StoreException("The disk of " + disk.location() + " has not answered for 5 minutes.");
            }
        }
        return answer.join();
    }

    @Override
    public void close() {
        CompletableFuture<Boolean> closed = new CompletableFuture<>();
        loop.execute(() -> store.close(() -> closed.complete(true)));
        Waits.await(closed, ThreadedLoop.JOIN_NANOS);
        threads.forEach(PlainLoop::close);
        disk.close();
    }
}

package dev.plait.server.internal.recover;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.store.DataDirectory;
import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.Scan;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.thread.Waits;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** A data directory's store, for one caller that may wait. Failures are {@link StoreException}s. */
@RequiredArgsConstructor
final class BlockingStore implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofMinutes(5);

    private final StoreRunner runner;
    private final Duration patience;
    private volatile @Nullable StoreException unreadable;

    /** Takes over the disk. With {@code replicated}, damage is set aside where it would otherwise be a failure. */
    static BlockingStore open(Disk disk, boolean replicated) {
        return new BlockingStore(OwnThreads.open(disk, replicated), PATIENCE);
    }

    DataDirectory directory() {
        return runner.directory();
    }

    <T> T get(Function<EntryStore, T> question) {
        return await(ask(answer -> answer.complete(question.apply(runner.store()))));
    }

    /** Waits until the step has called back. */
    void run(BiConsumer<EntryStore, Runnable> step) {
        await(begin(step));
    }

    /** The result, which is for {@link #await}, completes when the step calls back. */
    CompletableFuture<Boolean> begin(BiConsumer<EntryStore, Runnable> step) {
        return ask(answer -> step.accept(runner.store(), () -> answer.complete(true)));
    }

    Scan scan(long after, long through) {
        return read((source, reader) -> source.scan(Shards.ALL, after, through, reader));
    }

    /** For a read that meets no trim. */
    <T> T read(BiConsumer<EntryStore, EntryStore.Reader<T>> read) {
        return await(this.<T>ask(answer -> read.accept(runner.store(), new EntryStore.Reader<>() {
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
                unreadable = cause;
            }
        })));
    }

    private <T> CompletableFuture<T> ask(Consumer<CompletableFuture<T>> question) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        runner.execute(() -> question.accept(answer));
        return answer;
    }

    <T> T await(CompletableFuture<T> answer) {
        // A future of its own for each wait would pile up on the one for failure.
        for (long start = System.nanoTime(); !Waits.await(answer, TimeUnit.MILLISECONDS.toNanos(100)); ) {
            requireProgressSince(start);
        }
        return answer.join();
    }

    /** For a wait that began then. */
    void requireProgressSince(long startNanos) {
        requireWell();
        if (System.nanoTime() - startNanos > patience.toNanos()) {
            throw new StoreException("The disk of " + runner.location() + " has not answered for "
                    + patience.toSeconds() + " s. Check it, and try again.");
        }
    }

    void requireWell() {
        StoreException failure = unreadable != null ? unreadable : runner.failure();
        if (failure != null) {
            throw failure;
        }
    }

    @Override
    public void close() {
        runner.close();
    }
}

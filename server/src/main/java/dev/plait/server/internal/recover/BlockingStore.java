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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/** A data directory's store on a thread of its own, for a caller that may wait. Failures are {@link StoreException}s. */
final class BlockingStore implements AutoCloseable {
    private static final long CALL_NANOS = TimeUnit.MINUTES.toNanos(5);

    private final Disk disk;
    private final DataDirectory directory;
    private final EntryStore store;
    private final PlainLoop loop;
    private final CompletableFuture<StoreException> failure = new CompletableFuture<>();

    private BlockingStore(Disk disk, PlainLoop loop, boolean replicated) {
        this.disk = disk;
        this.loop = loop;
        this.directory = DataDirectory.open(disk, new SecureRandom());
        StoreOptions options = StoreOptions.builder().replicated(replicated).build();
        this.store = JournalStore.open(directory, options, loop, new StoreThreads(loop, loop, loop));
        loop.onCrash(
                crash -> failure.complete(new StoreException("Failed on " + disk.location() + ": " + crash, crash)));
    }

    /** Takes over the disk. With {@code replicated}, damage is set aside where it would otherwise be a failure. */
    static BlockingStore open(Disk disk, boolean replicated) {
        PlainLoop loop = new PlainLoop("plait-recover");
        try {
            return new BlockingStore(disk, loop, replicated);
        } catch (RuntimeException e) {
            loop.close();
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
        return await(answer -> answer.complete(question.apply(store)));
    }

    /** Waits until the step has called back. */
    void run(BiConsumer<EntryStore, Runnable> step) {
        this.<Boolean>await(answer -> step.accept(store, () -> answer.complete(true)));
    }

    Scan scan(long after, long through) {
        return await(answer -> store.scan(Shards.ALL, after, through, new EntryStore.Reader<>() {
            @Override
            public void onResult(Scan scan) {
                answer.complete(scan);
            }

            @Override
            public void onTrimmed(long trimmedThrough) {
                throw new IllegalStateException("A scan met a trim");
            }

            @Override
            public void onUnreadable(StoreException cause) {
                failure.complete(cause);
            }
        }));
    }

    private <T> T await(Consumer<CompletableFuture<T>> ask) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        loop.execute(() -> ask.accept(answer));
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
        loop.close();
        disk.close();
    }
}

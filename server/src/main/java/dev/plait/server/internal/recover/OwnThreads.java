package dev.plait.server.internal.recover;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.store.DataDirectory;
import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.JournalStore;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.logunit.internal.store.StoreOptions;
import dev.plait.logunit.internal.store.StoreThreads;
import dev.plait.protocol.internal.thread.PlainLoop;
import dev.plait.protocol.internal.thread.ThreadedLoop;
import dev.plait.protocol.internal.thread.Waits;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a store that nobody else uses. */
public final class OwnThreads implements StoreRunner {
    private static final long CACHE_BYTES = 1 << 20;

    private final Disk disk;
    private final DataDirectory directory;
    private final EntryStore store;
    private final PlainLoop loop;
    private final List<PlainLoop> threads;
    private final AtomicReference<@Nullable StoreException> failure = new AtomicReference<>();

    private OwnThreads(Disk disk, List<PlainLoop> threads, boolean replicated) {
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
        threads.forEach(thread -> thread.onCrash(crash ->
                failure.compareAndSet(null, new StoreException("Failed on " + disk.location() + ": " + crash, crash))));
    }

    /** Takes over the disk. */
    public static StoreRunner open(Disk disk) {
        return open(disk, false);
    }

    /** With {@code replicated}, damage is set aside where it would otherwise be a failure. */
    static StoreRunner open(Disk disk, boolean replicated) {
        List<PlainLoop> threads = Stream.of("plait-store", "plait-journal", "plait-upkeep")
                .map(PlainLoop::new)
                .toList();
        try {
            return new OwnThreads(disk, threads, replicated);
        } catch (RuntimeException e) {
            threads.forEach(PlainLoop::close);
            disk.close();
            throw e;
        }
    }

    @Override
    public void start() {
        store.start(new EntryStore.Listener() {
            @Override
            public void onRoomChanged() {}

            @Override
            public void onFailure(StoreException cause) {
                failure.compareAndSet(null, cause);
            }
        });
    }

    @Override
    public DataDirectory directory() {
        return directory;
    }

    @Override
    public EntryStore store() {
        return store;
    }

    @Override
    public String location() {
        return disk.location();
    }

    @Override
    public @Nullable StoreException failure() {
        return failure.get();
    }

    @Override
    public void execute(Runnable task) {
        loop.execute(task);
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

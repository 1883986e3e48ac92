package dev.plait.objects.internal.map;

import dev.plait.objects.internal.state.LeafNode;
import dev.plait.objects.internal.tree.Tuning;
import dev.plait.runtime.Bytes;
import dev.plait.runtime.ClosedException;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.NoSuchObjectException;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StorageException;
import dev.plait.runtime.StoreFullException;
import dev.plait.runtime.UnavailableException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The writes of one map that nobody waits for. One thread commits whatever has arrived as one transaction, and only then
 * takes more, which keeps their order across leaves and splits. Other threads complete the futures, so a callback that
 * blocks holds up no write. All of them end when idle.
 */
final class AsyncWrites {
    /** A little under a leaf, so that a load in key order fills one leaf with each batch. */
    private static final long BATCH_WEIGHT = Tuning.DEFAULT.leafWeight() * 13 / 16;

    private static final int MAX_PENDING_WEIGHT = 16 << 20;
    private static final long MAX_WAIT_SECONDS = 120;
    private static final int CALLBACK_THREADS = 4;
    private static final long IDLE_MILLIS = 20;

    private final Consumer<SortedMap<byte[], Bytes>> commit;
    private final Semaphore room = new Semaphore(MAX_PENDING_WEIGHT, true);
    private final Executor writer = pool(1, task -> new Thread(task, "plait-map-writer"));
    private final Executor callbacks = pool(CALLBACK_THREADS, CallbackThread::new);

    /** Guarded by itself. The writer has a task for each batch in it. */
    private final Deque<Batch> waiting = new ArrayDeque<>();

    /** Done once the newest batch, and so every batch, has its outcomes. */
    private volatile CompletableFuture<Void> newest = CompletableFuture.allOf();

    private volatile @Nullable Thread writing;

    AsyncWrites(Consumer<SortedMap<byte[], Bytes>> commit) {
        this.commit = commit;
    }

    CompletableFuture<Void> add(byte[] key, Bytes value) {
        int weight = (int) LeafNode.weightOf(key, value);
        try {
            if (!room.tryAcquire(weight, MAX_WAIT_SECONDS, TimeUnit.SECONDS)) {
                return CompletableFuture.failedFuture(new UnavailableException("The write was not sent: 16 MiB of"
                        + " earlier ones were still pending after two minutes. Check the server, and your callbacks."));
            }
        } catch (InterruptedException e) {
            return CompletableFuture.failedFuture(interrupted());
        }
        synchronized (waiting) {
            Batch batch = waiting.peekLast();
            if (batch == null || batch.weight + weight > BATCH_WEIGHT) {
                batch = new Batch();
                waiting.add(batch);
                newest = batch.settled;
                writer.execute(this::writeNext);
            }
            Write write = new Write(key, value, batch.settled);
            batch.writes.add(write);
            batch.weight += weight;
            return write;
        }
    }

    /** Waits, so that a thread's next write lands after those that it did not wait for. Each of them has a timeout. */
    void awaitEarlier() {
        CompletableFuture<Void> last = newest;
        if (!last.isDone() && !Thread.currentThread().equals(writing)) {
            try {
                last.get();
            } catch (InterruptedException e) {
                throw interrupted();
            } catch (ExecutionException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    private static PlaitException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedCallException("The thread was interrupted before the write was sent.");
    }

    private void writeNext() {
        Batch batch;
        synchronized (waiting) {
            batch = waiting.poll();
        }
        if (batch == null) {
            return;
        }
        writing = Thread.currentThread();
        Throwable failure = write(batch.writes);
        writing = null;
        List<Batch> abandoned = List.of();
        if (failure != null) {
            // Later writes must not overtake one whose fate is unknown, nor each wait out a timeout of their own.
            // They are taken before anyone hears of the failure, so that a retry is not among them.
            synchronized (waiting) {
                abandoned = List.copyOf(waiting);
                waiting.clear();
            }
            abandoned.forEach(later -> skip(later.writes, failure));
        }
        settle(batch);
        abandoned.forEach(this::settle);
    }

    /** Gives each write its outcome. Returns a failure that was the store's, and not some write's own. */
    private @Nullable Throwable write(List<Write> writes) {
        try {
            SortedMap<byte[], Bytes> entries = new TreeMap<>(Arrays::compareUnsigned);
            writes.forEach(write -> entries.put(write.key, write.value));
            commit.accept(entries);
            return null;
        } catch (RuntimeException | Error e) {
            boolean general = concernsAll(e);
            if (general || writes.size() == 1) {
                writes.forEach(write -> write.failure = e);
                return general ? e : null;
            }
        }
        List<Write> second = writes.subList(writes.size() / 2, writes.size());
        Throwable failure = write(writes.subList(0, writes.size() / 2));
        if (failure != null) {
            skip(second, failure);
            return failure;
        }
        return write(second);
    }

    private static boolean concernsAll(Throwable failure) {
        return failure instanceof OutcomeUnknownException
                || failure instanceof UnavailableException
                || failure instanceof ClosedException
                || failure instanceof StoreFullException
                || failure instanceof StorageException
                || failure instanceof NoSuchObjectException
                || failure instanceof ConflictException
                || failure instanceof Error;
    }

    private static void skip(List<Write> writes, Throwable earlier) {
        Throwable failure = earlier instanceof OutcomeUnknownException
                ? new UnavailableException("The write was not sent, since the outcome of an earlier one is unknown.")
                : earlier;
        writes.forEach(write -> write.failure = failure);
    }

    private void settle(Batch batch) {
        batch.settled.complete(null);
        callbacks.execute(() -> {
            room.release((int) batch.weight);
            batch.writes.forEach(Write::deliver);
        });
    }

    private static Executor pool(int threads, ThreadFactory factory) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                threads, threads, IDLE_MILLIS, TimeUnit.MILLISECONDS, new LinkedBlockingQueue<>(), task -> {
                    Thread thread = factory.newThread(task);
                    thread.setDaemon(true);
                    return thread;
                });
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    private static final class Batch {
        final List<Write> writes = new ArrayList<>();
        final CompletableFuture<Void> settled = new CompletableFuture<>();
        long weight;
    }

    private static final class CallbackThread extends Thread {
        CallbackThread(Runnable task) {
            super(task, "plait-map-callback");
        }
    }

    /** A callback that waits for one of these completes it itself, since it may be next in that very thread's line. */
    private static final class Write extends CompletableFuture<Void> {
        private static final byte[] NO_KEY = new byte[0];
        private static final Bytes NO_VALUE = Bytes.of(NO_KEY);

        private final CompletableFuture<Void> settled;
        byte[] key;
        Bytes value;

        @Nullable
        Throwable failure;

        Write(byte[] key, Bytes value, CompletableFuture<Void> settled) {
            this.key = key;
            this.value = value;
            this.settled = settled;
        }

        void deliver() {
            // A loader may keep millions of these futures.
            key = NO_KEY;
            value = NO_VALUE;
            if (failure == null) {
                complete(null);
            } else {
                completeExceptionally(failure);
            }
        }

        @Override
        public Void join() {
            if (Thread.currentThread() instanceof CallbackThread) {
                settled.join();
                deliver();
            }
            return super.join();
        }

        @Override
        public Void get() throws InterruptedException, ExecutionException {
            if (Thread.currentThread() instanceof CallbackThread) {
                settled.get();
                deliver();
            }
            return super.get();
        }
    }
}

package dev.plait.runtime.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.thread.Waits;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.internal.client.LogAccess;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * Completes the futures that applications hold, so that their callbacks never run on the client's loop.
 *
 * <p>Callbacks may block, on other futures too, and a bounded pool would then fill with threads that wait for work
 * queued behind them. So a call made in a callback completes in the next lane, which has threads of its own, and a
 * callback that waits for one of these futures completes it itself. Threads start on demand and end when idle.
 */
final class Callbacks {
    private static final int LANES = 4;
    private static final int THREADS_PER_LANE = 4;
    private static final int MAX_PENDING = 65_536;
    private static final long CLOSE_MILLIS = 1000;

    private final LogAccess log;
    private final List<Lane> lanes = new ArrayList<>();
    private final Set<Worker> workers = ConcurrentHashMap.newKeySet();

    /** Turns the log's answer into the application's, on a thread that may block. */
    interface Finisher<T, R extends @Nullable Object> {
        @Nullable
        R finish(T answer) throws Throwable;
    }

    Callbacks(LogAccess log) {
        this.log = log;
        for (int i = 0; i < LANES; i++) {
            lanes.add(new Lane(i));
        }
    }

    /** Makes a request, once there is room, and returns the application's future for it. */
    <T, R extends @Nullable Object> CompletableFuture<R> submit(
            Supplier<CompletableFuture<T>> request, Finisher<T, R> finisher) {
        Lane lane = lanes.get(Thread.currentThread() instanceof Worker worker ? (worker.lane + 1) % LANES : 0);
        try {
            if (!lane.room.tryAcquire()
                    && !lane.room.tryAcquire(log.deadline() - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                return CompletableFuture.failedFuture(new UnavailableException("The write was not sent: " + MAX_PENDING
                        + " earlier ones were still pending at its deadline. Check the server, and your callbacks."));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return CompletableFuture.failedFuture(
                    new InterruptedCallException("The thread was interrupted before the write was sent."));
        }
        CompletableFuture<T> answer;
        try {
            answer = request.get();
        } catch (RuntimeException | Error e) {
            lane.room.release();
            throw e;
        }
        Promise<T, R> promise = new Promise<>(answer, finisher, lane.room);
        var unused = answer.whenComplete((value, failure) -> lane.pool.execute(promise));
        return promise;
    }

    /** Call it once the log is closed. Every future completes; a callback that lingers is interrupted. */
    void close() {
        lanes.forEach(lane -> lane.pool.shutdown());
        joinWorkers();
        for (Lane lane : lanes) {
            if (!lane.pool.getQueue().isEmpty() || workers.stream().anyMatch(Worker::isBusyElsewhere)) {
                boolean interrupted = Thread.currentThread().isInterrupted();
                List<Runnable> left = lane.pool.shutdownNow();
                if (!interrupted && Thread.currentThread() instanceof Worker) {
                    var unused = Thread.interrupted();
                }
                left.forEach(Runnable::run);
            }
        }
        joinWorkers();
    }

    private void joinWorkers() {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(CLOSE_MILLIS);
        for (Worker worker : workers) {
            Waits.join(worker, deadline - System.nanoTime());
        }
    }

    private final class Lane {
        /** Bounds the pool's queue. */
        final Semaphore room = new Semaphore(MAX_PENDING);

        final ThreadPoolExecutor pool;

        Lane(int index) {
            // Work is rejected only after the close, when it comes from a caller's own thread.
            pool = new ThreadPoolExecutor(
                    THREADS_PER_LANE,
                    THREADS_PER_LANE,
                    30,
                    TimeUnit.SECONDS,
                    new LinkedBlockingQueue<>(),
                    task -> {
                        workers.removeIf(old -> old.getState() == Thread.State.TERMINATED);
                        Worker worker = new Worker(task, index);
                        workers.add(worker);
                        return worker;
                    },
                    (task, closed) -> task.run());
            pool.allowCoreThreadTimeOut(true);
        }
    }

    private static final class Worker extends Thread {
        final int lane;

        Worker(Runnable task, int lane) {
            super(task, "plait-callback-" + lane);
            this.lane = lane;
            setDaemon(true);
        }

        boolean isBusyElsewhere() {
            return isAlive() && !equals(Thread.currentThread());
        }
    }

    @RequiredArgsConstructor
    private static final class Promise<T, R extends @Nullable Object> extends CompletableFuture<R> implements Runnable {
        private final CompletableFuture<T> answer;
        private final Finisher<T, R> finisher;
        private final Semaphore room;
        private final AtomicBoolean claimed = new AtomicBoolean();

        @Override
        public void run() {
            if (claimed.getAndSet(true)) {
                return;
            }
            room.release();
            try {
                T value;
                try {
                    value = answer.join();
                } catch (CompletionException e) {
                    throw requireNonNull(e.getCause());
                }
                complete(finisher.finish(value));
            } catch (Throwable e) {
                completeExceptionally(e);
            }
        }

        @Override
        public R join() {
            runIfCallback();
            return super.join();
        }

        @Override
        public R get() throws InterruptedException, ExecutionException {
            runIfCallback();
            return super.get();
        }

        private void runIfCallback() {
            if (Thread.currentThread() instanceof Worker) {
                run();
            }
        }
    }
}

package dev.plait.codec.internal;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Runs jobs on several threads, and hands their output to a sink in order, as it appears, on the thread that owns the
 * pipeline. At most one job more than there are threads is unfinished or undelivered, and one that is far ahead of the sink
 * waits. That bounds the memory, though a small record can decode to a great deal.
 */
final class Pipeline<T> implements AutoCloseable {
    @FunctionalInterface
    interface Job<T> {
        void run(Sink<T> out) throws IOException;
    }

    /** The decoder's items take about 50 KiB, so the job of an ordinary record never waits. */
    static final int MAX_ITEMS_AHEAD = 128;

    /** An empty item ends the output, and needs no room. */
    private record Started<T>(BlockingQueue<Optional<T>> output, Semaphore room, Future<?> result) {}

    private final int threads;
    private final Sink<T> sink;
    private final ExecutorService workers;
    private final Queue<Started<T>> started = new ArrayDeque<>();

    Pipeline(int threads, Sink<T> sink) {
        this.threads = threads;
        this.sink = sink;
        workers = Executors.newFixedThreadPool(threads, task -> new Thread(task, "plait-codec"));
    }

    void submit(Job<T> job) throws IOException {
        if (Thread.currentThread().isInterrupted()) {
            throw interrupted();
        }
        if (threads == 1) {
            job.run(sink);
            return;
        }
        if (started.size() > threads) {
            deliver(started.remove());
        }
        BlockingQueue<Optional<T>> output = new LinkedBlockingQueue<>();
        Semaphore room = new Semaphore(MAX_ITEMS_AHEAD);
        started.add(new Started<>(output, room, workers.submit(() -> {
            try {
                job.run(item -> {
                    acquire(room);
                    output.add(Optional.of(item));
                });
                return null;
            } finally {
                output.add(Optional.empty());
            }
        })));
    }

    void drain() throws IOException {
        while (!started.isEmpty()) {
            deliver(started.remove());
        }
    }

    private void deliver(Started<T> job) throws IOException {
        try {
            for (Optional<T> item = job.output().take();
                    item.isPresent();
                    item = job.output().take()) {
                job.room().release();
                sink.accept(item.get());
            }
            job.result().get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw interrupted();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException cause) {
                throw cause;
            }
            if (e.getCause() instanceof Error cause) {
                throw cause;
            }
            throw new IllegalStateException(e.getCause());
        }
    }

    /** Closing interrupts this, which also ends a job whose output nobody wants any more. */
    private static void acquire(Semaphore room) throws InterruptedIOException {
        try {
            room.acquire();
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    private static InterruptedIOException interrupted() {
        return new InterruptedIOException("The thread was interrupted.");
    }

    /** Waits for the running jobs even if interrupted, since they use native memory that the owner is about to free. */
    @Override
    public void close() {
        workers.shutdownNow();
        boolean interrupted = false;
        while (!workers.isTerminated()) {
            try {
                workers.awaitTermination(1, TimeUnit.DAYS);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}

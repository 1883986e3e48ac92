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
import java.util.concurrent.TimeUnit;

/**
 * Runs jobs on several threads, and hands their output to a sink in order, as it appears, on the thread that owns the
 * pipeline. At most one job more than there are threads is unfinished or undelivered, which bounds the memory.
 */
final class Pipeline<T> implements AutoCloseable {
    @FunctionalInterface
    interface Job<T> {
        void run(Sink<T> out) throws IOException;
    }

    /** An empty item ends the output. */
    private record Started<T>(BlockingQueue<Optional<T>> output, Future<?> result) {}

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
        started.add(new Started<>(output, workers.submit(() -> {
            try {
                job.run(item -> output.add(Optional.of(item)));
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

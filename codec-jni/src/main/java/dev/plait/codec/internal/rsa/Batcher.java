package dev.plait.codec.internal.rsa;

import static java.util.Objects.requireNonNull;

import dev.plait.codec.RsaException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The queue in front of a device. Each stream has a thread, which takes what is waiting, runs it and sleeps until it is
 * done; meanwhile the others fill and copy theirs. Shapes take turns, so a flood of one starves no other.
 */
public final class Batcher {
    static final int MAX_WAITING = 65_536;
    private static final long CLOSE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Device device;
    private final int capacityWords;
    private final List<Thread> threads = new ArrayList<>();
    private final AtomicInteger running = new AtomicInteger();

    // Guarded by this. No queue in the map is empty.
    private final Map<KernelKey.Shape, Queue<Batch.Job>> waiting = new LinkedHashMap<>();
    private int waitingJobs;
    private boolean closed;

    /** Takes over the device. */
    public Batcher(Device device) {
        this.device = device;
        this.capacityWords = Batch.wordsFor(device.maxJobs());
        try {
            for (int i = 0; i < device.streams(); i++) {
                Device.Stream stream = device.openStream(capacityWords);
                Thread thread = new Thread(() -> serve(stream), "plait-rsa-" + i);
                thread.setDaemon(true);
                threads.add(thread);
            }
        } catch (RuntimeException e) {
            device.close();
            throw e;
        }
        running.set(threads.size());
        threads.forEach(Thread::start);
    }

    public CompletableFuture<byte[]> submit(KernelKey key, byte[] block) {
        if (new BigInteger(1, block).compareTo(key.modulus) >= 0) {
            throw new IllegalArgumentException("The block is not below the key's modulus. Pad it with RsaPadding.");
        }
        Batch.Job job = new Batch.Job(key, block.clone(), new CompletableFuture<>());
        synchronized (this) {
            if (closed) {
                return CompletableFuture.failedFuture(closed());
            }
            if (waitingJobs == MAX_WAITING) {
                return CompletableFuture.failedFuture(
                        new RsaException(MAX_WAITING + " RSA operations are waiting already. Submit fewer at a time."));
            }
            waiting.computeIfAbsent(key.shape, shape -> new ArrayDeque<>()).add(job);
            waitingJobs++;
            // Any one thread will do, and there may be one for each processor.
            notify();
        }
        return job.result();
    }

    public int backlog(KernelKey key) {
        return device.backlog(key.shape.size());
    }

    public void close() {
        List<Batch.Job> abandoned = new ArrayList<>();
        synchronized (this) {
            closed = true;
            waiting.values().forEach(abandoned::addAll);
            waiting.clear();
            notifyAll();
        }
        RsaException cause = closed();
        abandoned.forEach(job -> job.result().completeExceptionally(cause));
        long deadline = System.nanoTime() + CLOSE_NANOS;
        try {
            for (Thread thread : threads) {
                if (thread != Thread.currentThread()) {
                    TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void serve(Device.Stream stream) {
        for (Batch batch = take(); batch != null; batch = take()) {
            try {
                batch.run(stream);
            } catch (RsaException e) {
                batch.fail(e);
            } catch (GeneralSecurityException | RuntimeException | Error e) {
                batch.fail(new RsaException("A batch of RSA operations failed: " + e, e));
            }
        }
        stream.close();
        // The last one out, because a stream that hangs still uses the device's memory.
        if (running.decrementAndGet() == 0) {
            device.close();
        }
    }

    private synchronized @Nullable Batch take() {
        while (waiting.isEmpty() && !closed) {
            try {
                wait();
            } catch (InterruptedException ignored) {
                // A caller's callback may have set the flag. Only close ends this thread.
            }
        }
        if (closed) {
            return null;
        }
        KernelKey.Shape shape = waiting.keySet().iterator().next();
        Queue<Batch.Job> queue = requireNonNull(waiting.remove(shape));
        Batch batch = new Batch(shape);
        while (!queue.isEmpty() && batch.size() < device.maxJobs() && batch.offer(queue.element(), capacityWords)) {
            queue.remove();
        }
        if (!queue.isEmpty()) {
            waiting.put(shape, queue);
        }
        waitingJobs -= batch.size();
        return batch;
    }

    private static RsaException closed() {
        return new RsaException("The RSA engine is closed.");
    }
}

package dev.plait.benchmarks.internal;

import dev.plait.protocol.internal.thread.Waits;
import dev.plait.runtime.Log;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StreamItem;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAccumulator;

/** Threads that each append one small entry after another, and note the longest that any append took. */
final class Writers implements AutoCloseable {
    private static final int THREADS = 4;

    private final Log log;
    private final List<Thread> threads = new ArrayList<>();
    private final List<AtomicLong> acknowledged = new ArrayList<>();
    private final LongAccumulator longestNanos = new LongAccumulator(Math::max, 0);
    private final AtomicLong errors = new AtomicLong();
    private volatile boolean stopped;

    Writers(Log log) {
        this.log = log;
        for (int i = 0; i < THREADS; i++) {
            AtomicLong count = new AtomicLong();
            String stream = stream(i);
            acknowledged.add(count);
            threads.add(new Thread(() -> write(stream, count)));
        }
        threads.forEach(Thread::start);
    }

    private void write(String stream, AtomicLong count) {
        while (!stopped) {
            long start = System.nanoTime();
            try {
                log.append(stream, ByteBuffer.allocate(100).putLong(count.get()).array());
                longestNanos.accumulate(System.nanoTime() - start);
                count.incrementAndGet();
            } catch (PlaitException e) {
                longestNanos.accumulate(System.nanoTime() - start);
                errors.incrementAndGet();
            }
        }
    }

    /** The longest append since the last call, in milliseconds. It first lets those that are under way end. */
    double longestMillis() throws InterruptedException {
        long failed = errors();
        for (AtomicLong count : acknowledged) {
            for (long goal = count.get() + 2; count.get() < goal && errors() == failed; ) {
                Thread.sleep(5);
            }
        }
        return longestNanos.getThenReset() / 1e6;
    }

    long errors() {
        return errors.get();
    }

    /** Stops, and checks that each stream holds every acknowledged entry once, in order. */
    void verify() {
        close();
        for (int i = 0; i < THREADS && errors() == 0; i++) {
            long seen = 0;
            boolean inOrder = true;
            for (List<StreamItem> page = log.read(stream(i), 0, 10_000);
                    !page.isEmpty();
                    page = log.read(stream(i), page.get(page.size() - 1).address(), 10_000)) {
                for (StreamItem item : page) {
                    inOrder &= ByteBuffer.wrap(item.data()).getLong() == seen++;
                }
            }
            if (!inOrder || seen != acknowledged.get(i).get()) {
                throw new PlaitException(stream(i) + " does not hold exactly what was acknowledged.");
            }
        }
    }

    private static String stream(int writer) {
        return "writer/" + writer;
    }

    @Override
    public void close() {
        stopped = true;
        threads.forEach(thread -> Waits.join(thread, TimeUnit.MINUTES.toNanos(1)));
    }
}

package dev.plait.benchmarks.internal.objects;

import dev.plait.benchmarks.internal.Report;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.Plait;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import lombok.RequiredArgsConstructor;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/**
 * Many clients, each with its own connection, read one object at a fixed rate while it is being written. A latency counts
 * from when the read was due, so a stall counts against every read that it delays.
 */
final class ManyClients {
    /** They fit one leaf. */
    private static final int KEYS = 100;

    private static final int WRITERS = 10;
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private ManyClients() {}

    static void run(Report report) throws IOException {
        int count = report.size(1000, 20);
        int readRate = report.size(5000, 200);
        int writeRate = report.size(1000, 50);
        int seconds = report.size(20, 1);
        List<Plait> clients = new ArrayList<>();
        try (Bench bench = new Bench(report.heap("2g"))) {
            try {
                IntStream.rangeClosed(0, count).forEach(i -> clients.add(bench.connect()));
                List<SharedMap<Long, byte[]>> maps =
                        clients.stream().map(Bench::map).toList();
                SharedMap<Long, byte[]> written = maps.get(count);
                Bench.load(KEYS, i -> written.setAsync((long) i, Bench.value(i)));

                long start = System.nanoTime() + report.size(20, 2) * SECOND;
                Schedule reads = new Schedule(start, start + seconds * SECOND, count * SECOND / readRate);
                Schedule writes = new Schedule(start, start + seconds * SECOND, WRITERS * SECOND / writeRate);
                List<Runnable> tasks = new ArrayList<>();
                maps.subList(0, count)
                        .forEach(map -> tasks.add(() -> reads.follow(key -> Bench.requireTag(map.get(key), key))));
                tasks.addAll(Collections.nCopies(
                        WRITERS, () -> writes.follow(key -> written.set(key, Bench.value(key)))));
                Bench.inParallel(tasks);

                String name = "clients/" + count;
                Histogram latencies = reads.latencies.getIntervalHistogram();
                double elapsed = Math.max(seconds, Bench.secondsSince(start));
                report.figure(name, "throughput", "op/s", latencies.getTotalCount() / elapsed);
                report.figure(
                        name,
                        "writes",
                        "op/s",
                        writes.latencies.getIntervalHistogram().getTotalCount() / elapsed);
                report.figure(name, "latency-p50", "us", latencies.getValueAtPercentile(50) / 1e3);
                report.figure(name, "latency-p99", "us", latencies.getValueAtPercentile(99) / 1e3);
                report.figure(name, "latency-max", "us", latencies.getMaxValue() / 1e3);
            } finally {
                clients.forEach(Plait::close);
            }
        }
    }

    /** The calls of each thread that follows it are a period apart. Those before the start are the warm-up. */
    @RequiredArgsConstructor
    private static final class Schedule {
        final Recorder latencies = new Recorder(3);

        private final long startNanos;
        private final long endNanos;
        private final long periodNanos;

        void follow(LongConsumer call) {
            ThreadLocalRandom random = ThreadLocalRandom.current();
            for (long due = System.nanoTime() + random.nextLong(periodNanos); due - endNanos < 0; due += periodNanos) {
                while (due - System.nanoTime() > 0) {
                    LockSupport.parkNanos(due - System.nanoTime());
                }
                call.accept(random.nextLong(KEYS));
                if (due - startNanos >= 0) {
                    latencies.recordValue(System.nanoTime() - due);
                }
            }
        }
    }
}

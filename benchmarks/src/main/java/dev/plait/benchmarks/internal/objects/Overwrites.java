package dev.plait.benchmarks.internal.objects;

import dev.plait.benchmarks.internal.Report;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.DoubleAccumulator;
import java.util.stream.LongStream;

/** Writes every key of a map again and again, in random order, and watches the server's disk and heap. */
final class Overwrites {
    private static final int WINDOW_SECONDS = 2;
    private static final long SAMPLE_MILLIS = 100;

    private Overwrites() {}

    static void run(Report report, int rounds) throws IOException, InterruptedException {
        int records = report.size(100_000, 5000);

        String name = "overwrite/" + records + "x" + rounds;
        List<Long> keys = new ArrayList<>(LongStream.range(0, records).boxed().toList());
        DoubleAccumulator peakDisk = new DoubleAccumulator(Math::max, 0);
        ScheduledExecutorService sampler = Executors.newSingleThreadScheduledExecutor();
        try (Bench bench = new Bench(report.heap("1g"), "--history-window", WINDOW_SECONDS + "s");
                Plait plait = bench.connect()) {
            var unused = sampler.scheduleWithFixedDelay(
                    () -> peakDisk.accumulate(bench.diskMiB()), 0, SAMPLE_MILLIS, TimeUnit.MILLISECONDS);
            SharedMap<Long, byte[]> map = Bench.map(plait);
            long start = System.nanoTime();
            for (int round = 0; round <= rounds; round++) {
                long tag = round;
                Collections.shuffle(keys);
                Bench.load(records, i -> map.setAsync(keys.get(i), Bench.value(tag)));
                if (round > 0 && round % Math.max(1, rounds / 4) == 0) {
                    report.figure(name, "live-heap-" + round, "MiB", bench.server.liveHeapMiB());
                    report.figure(name, "disk-" + round, "MiB", bench.diskMiB());
                }
            }
            double rate = (rounds + 1.0) * records / Bench.secondsSince(start);
            map.values().forEach(value -> Bench.requireTag(value, rounds));
            if (map.size() != records) {
                throw new PlaitException("The map has lost keys.");
            }
            report.figure(name, "throughput", "op/s", rate);
            report.figure(name, "live-data", "MiB", (double) records * Bench.VALUE_BYTES / 1048576);
            report.figure(name, "window-data", "MiB", rate * WINDOW_SECONDS * Bench.VALUE_BYTES / 1048576);
            report.figure(name, "peak-disk", "MiB", peakDisk.get());
        } finally {
            sampler.shutdownNow();
        }
    }
}

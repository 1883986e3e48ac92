package dev.plait.benchmarks.internal.objects;

import dev.plait.benchmarks.internal.Report;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.Transaction;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;
import site.ycsb.generator.ScrambledZipfianGenerator;

/**
 * The abort experiment of the vCorfu paper: 16 clients run transactions of two reads and a write, and do not retry. Only
 * every other key exists at the start, so leaves split during the run.
 *
 * <p>An abort is a true conflict only if the store names a key that the transaction read, and that key's value has in fact
 * changed. Any other is false.
 */
@RequiredArgsConstructor
final class Aborts {
    private static final int WRITERS = 16;

    private final Bench bench;
    private final int keys;
    private final LongSupplier chooser;
    private final LongAdder attempts = new LongAdder();
    private final LongAdder trueAborts = new LongAdder();
    private final LongAdder falseAborts = new LongAdder();
    private final LongAdder scans = new LongAdder();

    static void run(Report report) throws IOException {
        int keys = report.size(100_000, 4000);
        LongSupplier uniform = () -> ThreadLocalRandom.current().nextLong(keys);
        ScrambledZipfianGenerator zipfian = new ScrambledZipfianGenerator(keys);
        try (Bench bench = new Bench(report.heap("2g"))) {
            new Aborts(bench, keys, uniform).measure(report, "aborts/uniform", false);
            new Aborts(bench, keys, zipfian::nextValue).measure(report, "aborts/zipfian", false);
            new Aborts(bench, keys, uniform).measure(report, "aborts/uniform-and-scan", true);
        }
    }

    private void measure(Report report, String name, boolean withScan) {
        try (Plait plait = bench.connect()) {
            SharedMap<Long, byte[]> map = Bench.map(plait);
            map.clear();
            Bench.load(keys / 2, i -> map.setAsync(2L * i, Bench.value(0)));
        }
        long start = System.nanoTime();
        long end = start + TimeUnit.SECONDS.toNanos(report.size(20, 1));
        List<Runnable> tasks = new ArrayList<>(Collections.nCopies(WRITERS, () -> repeat(end, this::transact)));
        if (withScan) {
            tasks.add(() -> repeat(end, this::scan));
        }
        Bench.inParallel(tasks);
        double all = attempts.sum();
        report.figure(
                name, "throughput", "op/s", (all - trueAborts.sum() - falseAborts.sum()) / Bench.secondsSince(start));
        report.figure(name, "transactions", "count", all);
        report.figure(name, "true-conflicts", "%", 100 * trueAborts.sum() / all);
        report.figure(name, "false-aborts", "%", 100 * falseAborts.sum() / all);
        if (withScan) {
            report.figure(name, "scans", "count", scans.doubleValue());
        }
    }

    private void repeat(long endNanos, BiConsumer<Plait, SharedMap<Long, byte[]>> step) {
        try (Plait plait = bench.connect()) {
            SharedMap<Long, byte[]> map = Bench.map(plait);
            do {
                step.accept(plait, map);
            } while (System.nanoTime() - endNanos < 0);
        }
    }

    private void transact(Plait plait, SharedMap<Long, byte[]> map) {
        attempts.increment();
        Map<Long, byte @Nullable []> read = new HashMap<>();
        try (Transaction transaction = plait.begin()) {
            for (int i = 0; i < 2; i++) {
                long key = chooser.getAsLong();
                read.put(key, map.get(key));
            }
            map.set(chooser.getAsLong(), Bench.value(0));
            transaction.commit();
        } catch (ConflictException e) {
            // The rival's write may not be visible yet. It is once a later one has been acknowledged.
            plait.log().append("barrier", new byte[1]);
            boolean real = read.keySet().stream()
                    .anyMatch(key -> key.toString().equals(e.key()) && !Arrays.equals(read.get(key), map.get(key)));
            (real ? trueAborts : falseAborts).increment();
        }
    }

    /** Reads every value twice in one snapshot, and both passes must agree. */
    private void scan(Plait plait, SharedMap<Long, byte[]> map) {
        LongSupplier digest =
                () -> map.values().stream().mapToLong(Arrays::hashCode).sum();
        if (plait.snapshot(() -> LongStream.generate(digest).limit(2).distinct().count()) != 1) {
            throw new PlaitException("A snapshot changed while it was being read.");
        }
        scans.increment();
    }
}

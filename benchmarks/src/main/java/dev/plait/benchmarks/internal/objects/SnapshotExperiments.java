package dev.plait.benchmarks.internal.objects;

import dev.plait.benchmarks.internal.Load;
import dev.plait.benchmarks.internal.Report;
import dev.plait.objects.SharedCounter;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.View;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The vCorfu paper's experiments on transactions that only read, and on a composed map as a whole. */
final class SnapshotExperiments {
    private static final int KEYS_TOUCHED = 10;

    private SnapshotExperiments() {}

    /** Figure 13: each transaction reads three keys at an address of its own, from a history of updates. */
    static void snapshots(Report report) throws IOException {
        int keys = report.size(20_000, 500);
        try (Bench bench = new Bench(report.heap("2g"))) {
            SharedMap<Long, byte[]> written = bench.filled(keys);
            long first = bench.connect().address();
            var unused = Load.closed(32, report.size(5000, 200), thread -> overwrite(written, keys));
            for (View view : List.of(View.remote(), View.local())) {
                Plait plait = bench.connect();
                SharedMap<Long, byte[]> map = Bench.map(plait, view);
                long last = plait.address();
                IntPredicate read = thread -> plait.snapshotAt(
                        ThreadLocalRandom.current().nextLong(first, last + 1), () -> read(map, keys, 3));
                unused = Load.closed(16, report.size(15_000, 100), read);
                Bench.report(
                        report,
                        "fig13/" + (view.isRemote() ? "remote" : "local"),
                        Load.closed(16, report.size(5000, 300), read));
            }
        }
    }

    /** Figure 14: a writer changes ten keys at a time, 5,000 keys a second, beside readers of ten keys. */
    static void readers(Report report) throws IOException {
        int keys = report.size(100_000, 1000);
        try (Bench bench = new Bench(report.heap("2g"))) {
            var unused = bench.filled(keys);
            Plait writer = bench.connect();
            Plait reader = bench.connect();
            SharedMap<Long, byte[]> written = Bench.map(writer);
            SharedMap<Long, byte[]> read = Bench.map(reader);
            IntPredicate write = thread ->
                    writer.transact(() -> IntStream.range(0, KEYS_TOUCHED).allMatch(i -> overwrite(written, keys)));
            for (int readers : new int[] {1, 10, report.size(200, 20)}) {
                long millis = report.size(readers == 1 ? 30_000 : 10_000, 300);
                long conflicts = writer.statistics().conflicts();
                String name = "fig14/" + readers + "-readers";
                Load.Result writes = Bench.beside(
                        () -> Load.run(1, millis, 5000.0 / KEYS_TOUCHED, write),
                        () -> Bench.report(
                                report,
                                name,
                                Load.closed(
                                        readers,
                                        millis,
                                        thread -> reader.snapshot(() -> read(read, keys, KEYS_TOUCHED)))));
                report.figure(name, "keys-written", "op/s", KEYS_TOUCHED * writes.opsPerSecond());
                report.figure(
                        name,
                        "writer-aborts",
                        "count",
                        (double) writer.statistics().conflicts() - conflicts);
            }
        }
    }

    /** Figure 15: 10,000 pages take 10,000 views a second, with and without a snapshot that reads them all. */
    static void analytics(Report report) throws IOException {
        int count = report.size(10_000, 100);
        try (Bench bench = new Bench(report.heap("2g"))) {
            List<SharedCounter> pages = pages(bench.connect(), count);
            Plait analyst = bench.connect();
            List<SharedCounter> analysed = pages(analyst, count);
            IntPredicate view = thread -> {
                pages.get((int) Bench.anyKey(count)).increment();
                return true;
            };
            IntPredicate analyse = thread -> analyst.snapshot(() ->
                            analysed.stream().mapToLong(SharedCounter::get).sum())
                    >= 0;
            int rate = report.size(10_000, 200);
            long warmUp = report.size(40_000, 300);
            long millis = report.size(10_000, 300);
            var unused = Bench.beside(() -> Load.run(32, warmUp, rate, view), () -> Load.closed(1, warmUp, analyse));
            Bench.report(report, "fig15/writes-alone", Load.run(32, millis, rate, view));
            Bench.report(
                    report,
                    "fig15/writes-beside-scans",
                    Bench.beside(
                            () -> Load.run(32, millis, rate, view),
                            () -> Bench.report(report, "fig15/scans", Load.closed(1, millis, analyse))));
        }
    }

    /** Figure 17: {@code clear} and then {@code size}, on maps of ever more leaves. */
    static void clear(Report report) throws IOException {
        try (Bench bench = new Bench(report.heap("2g"))) {
            for (int keys : new int[] {1000, report.size(100_000, 2000), report.size(1_000_000, 4000)}) {
                SharedMap<Long, byte[]> map = bench.filled(keys);
                long start = System.nanoTime();
                map.clear();
                if (map.size() != 0) {
                    throw new PlaitException("The map is not empty after clear.");
                }
                report.figure("fig17/" + keys + "-keys", "clear-and-size", "ms", 1000 * Bench.secondsSince(start));
            }
        }
    }

    private static List<SharedCounter> pages(Plait plait, int count) {
        return IntStream.range(0, count)
                .mapToObj(page -> SharedCounter.open(plait, "page" + page))
                .toList();
    }

    private static boolean overwrite(SharedMap<Long, byte[]> map, int keys) {
        long key = Bench.anyKey(keys);
        map.set(key, Bench.value(key));
        return true;
    }

    private static boolean read(SharedMap<Long, byte[]> map, int keys, int count) {
        List<Long> wanted =
                Stream.generate(() -> Bench.anyKey(keys)).limit(count).toList();
        Map<Long, byte[]> found = map.getAll(wanted);
        wanted.forEach(key -> Bench.requireTag(found.get(key), key));
        return true;
    }
}

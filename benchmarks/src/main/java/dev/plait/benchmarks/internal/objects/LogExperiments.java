package dev.plait.benchmarks.internal.objects;

import dev.plait.benchmarks.internal.Load;
import dev.plait.benchmarks.internal.Report;
import dev.plait.benchmarks.internal.compare.Floors;
import dev.plait.benchmarks.internal.compare.PlaitContestant;
import dev.plait.benchmarks.internal.compare.Site;
import dev.plait.objects.SharedCounter;
import dev.plait.runtime.Append;
import dev.plait.runtime.Log;
import dev.plait.runtime.Plait;
import dev.plait.runtime.StreamItem;
import dev.plait.runtime.View;
import java.io.IOException;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The vCorfu paper's experiments on the log itself. */
final class LogExperiments {
    private static final byte[] SMALL = new byte[32];
    private static final int ENTRIES_PER_TRIM = 4096;

    private LogExperiments() {}

    /** Figure 7: pipelined entries of 32 bytes, each in several streams. Then 1 KB, beside the disk's own rate. */
    static void append(Report report) throws IOException {
        int count = report.size(1_000_000, 5000);
        try (Bench bench = new Bench(report.heap("2g"))) {
            Log log = bench.connect().log();
            var unused = appendRate(log, count, 1, SMALL);
            for (int streams : new int[] {1, 2, 4, 8}) {
                report.figure(
                        "fig7/" + streams + "-streams", "throughput", "op/s", appendRate(log, count, streams, SMALL));
            }
            double rate = appendRate(log, 2 * count, 1, Bench.value(0));
            report.figure("append/1KB", "bandwidth", "MB/s", rate * Bench.VALUE_BYTES / 1e6);
        }
        try (Bench bench = new Bench(report.heap("2g"))) {
            Log log = bench.connect().log();
            var unused = trimmedRate(log, count);
            report.figure(
                    "append/1KB-trimmed", "bandwidth", "MB/s", trimmedRate(log, 2 * count) * Bench.VALUE_BYTES / 1e6);
        }
        Floors.Bandwidth disk = Floors.disk(report.size(1024, 8));
        report.figure("append/1KB", "disk", "bandwidth", "MB/s", List.of(disk.overwriting()));
        report.figure("append/1KB", "disk", "bandwidth-new-file", "MB/s", List.of(disk.newFile()));
    }

    /** A log that is trimmed as it goes uses its segments again, where one that grows has to make new ones. */
    private static double trimmedRate(Log log, int count) {
        Append entry = Append.to("trimmed", Bench.value(0));
        long start = System.nanoTime();
        Bench.load(
                count,
                i -> i % ENTRIES_PER_TRIM != 0
                        ? log.appendAsync(entry)
                        : log.appendAsync(entry).thenAccept(address -> log.trim("trimmed", address)));
        return count / Bench.secondsSince(start);
    }

    private static double appendRate(Log log, int count, int streams, byte[] data) {
        Append entry = Append.to("s0", data);
        IntStream.range(1, streams).forEach(stream -> entry.and("s" + stream, data));
        long start = System.nanoTime();
        Bench.load(count, i -> log.appendAsync(entry));
        return count / Bench.secondsSince(start);
    }

    /** Figure 8: one client reads whole streams, which share a log of a million entries. */
    static void streams(Report report) throws IOException {
        int entries = report.size(1_024_000, 4096);
        for (int streams : new int[] {32, 1024, report.size(102_400, 2048)}) {
            try (Bench bench = new Bench(report.heap("2g"))) {
                Log log = bench.connect().log();
                Bench.load(entries, i -> log.appendAsync(Append.to("s" + i % streams, SMALL)));
                IntPredicate read = thread -> length(log, "s" + Bench.anyKey(streams)) == entries / streams;
                var unused = Load.closed(1, report.size(5000, 100), read);
                Bench.report(
                        report,
                        "fig8/" + streams + "x" + entries / streams,
                        Load.closed(1, report.size(5000, 200), read));
            }
        }
    }

    private static int length(Log log, String stream) {
        int length = 0;
        for (List<StreamItem> page = log.read(stream, 0, Integer.MAX_VALUE);
                !page.isEmpty();
                page = log.read(stream, page.get(page.size() - 1).address(), Integer.MAX_VALUE)) {
            length += page.size();
        }
        return length;
    }

    /** Figure 10: one client appends to an object and another reads its local view, while a node of three dies. */
    static void failure(Report report) throws IOException {
        try (Site site = new Site(3, report.heap("1g"))) {
            String url = new PlaitContestant().start(site).address();
            try (Plait writer = Plait.connect(url);
                    Plait reader = Plait.connect(url)) {
                SharedCounter written = SharedCounter.open(writer, "counter", View.local());
                SharedCounter read = SharedCounter.open(reader, "counter", View.local());
                for (String phase : List.of("warm-up", "before", "during", "after")) {
                    long millis = phase.equals("warm-up") ? report.size(40_000, 500) : report.size(5000, 500);
                    if (phase.equals("during")) {
                        site.kill(0);
                    }
                    Load.Result appends = Bench.beside(
                            () -> Load.closed(16, millis, thread -> {
                                written.increment();
                                return true;
                            }),
                            () -> Bench.report(
                                    report, "fig10/reads-" + phase, Load.closed(1, millis, thread -> read.get() >= 0)));
                    Bench.report(report, "fig10/appends-" + phase, appends);
                }
            }
        }
    }
}

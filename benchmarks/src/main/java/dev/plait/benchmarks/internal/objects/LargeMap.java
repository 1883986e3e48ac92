package dev.plait.benchmarks.internal.objects;

import static java.util.Objects.requireNonNull;

import dev.plait.benchmarks.internal.Jvms;
import dev.plait.benchmarks.internal.Report;
import dev.plait.benchmarks.internal.TimedWorkload;
import dev.plait.benchmarks.internal.Ycsb;
import dev.plait.benchmarks.internal.YcsbBinding;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.Plait;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** YCSB C on a map that is larger than the server's heap, beside one of a tenth of its size, and then a restart. */
public final class LargeMap {
    private static final String CLIENT_HEAP = "256m";
    private static final int KEY_DIGITS = 10;

    private LargeMap() {}

    static void run(Report report, int records) throws IOException, InterruptedException {
        double small = measure(report, Math.max(1, records / 10));
        report.figure("large/ratio", "throughput-ratio", "x", measure(report, records) / small);
    }

    private static double measure(Report report, int records) throws IOException, InterruptedException {
        String name = "large/" + records;
        // Touching the heap first would count against the restart.
        try (Bench bench = new Bench(List.of("-Xmx4g"))) {
            report.progress("Loading " + records + " records");
            long start = System.nanoTime();
            var unused = Jvms.output(Jvms.java(
                    report.heap(CLIENT_HEAP), LargeMap.class.getName(), bench.server.url(), String.valueOf(records)));
            report.figure(name, "load", "op/s", records / Bench.secondsSince(start));

            // Zipfian ranks are scattered over the keys, whatever the keys' order.
            TimedWorkload.Result result = new Ycsb(
                            Ycsb.Workload.C,
                            32,
                            records,
                            report.size(30, 1),
                            report.size(15, 1),
                            report.heap(CLIENT_HEAP))
                    .with("insertorder", "ordered")
                    .with("zeropadding", KEY_DIGITS)
                    .run(bench.server.url());
            report.figure(name, "throughput", "op/s", result.opsPerSecond());
            report.figure(name, "latency-p50", "us", result.medianMicros());
            report.figure(name, "latency-p99", "us", result.p99Micros());
            report.figure(name, "live-heap", "MiB", bench.server.liveHeapMiB());
            report.figure(name, "disk", "MiB", bench.diskMiB());

            start = System.nanoTime();
            bench.server.killAndRestart();
            report.figure(name, "restart", "s", Bench.secondsSince(start));
            try (Plait plait = bench.connect()) {
                requireNonNull(rows(plait).get(key(records - 1)), "the last record");
                report.figure(name, "restart-and-get", "s", Bench.secondsSince(start));
            }
            return result.opsPerSecond();
        }
    }

    private static SharedMap<String, byte[]> rows(Plait plait) {
        return SharedMap.open(plait, YcsbBinding.MAP, String.class, byte[].class);
    }

    private static String key(int record) {
        String digits = String.valueOf(record);
        return Ycsb.TABLE + "/user" + "0".repeat(KEY_DIGITS - digits.length()) + digits;
    }

    /** Takes a URL and a count, and writes the records that YCSB would, without waiting for each. */
    public static void main(String[] args) {
        try (Plait plait = Plait.connect(args[0])) {
            SharedMap<String, byte[]> rows = rows(plait);
            Bench.load(
                    Integer.parseInt(args[1]),
                    i -> rows.setAsync(key(i), YcsbBinding.encode(Map.of("field0", Bench.value(i)))));
        }
    }
}

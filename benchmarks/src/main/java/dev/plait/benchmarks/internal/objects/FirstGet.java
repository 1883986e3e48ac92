package dev.plait.benchmarks.internal.objects;

import dev.plait.benchmarks.internal.Jvms;
import dev.plait.benchmarks.internal.Report;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.Plait;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** How long a new client takes to open a map of 100 MB and read one key. */
public final class FirstGet {
    private FirstGet() {}

    private record Timing(double connectMillis, double getMillis) {}

    static void run(Report report) throws IOException, InterruptedException {
        int records = report.size(100_000, 5000);
        int clients = report.size(21, 3);
        try (Bench bench = new Bench(report.heap("2g"))) {
            try (Plait plait = bench.connect()) {
                SharedMap<Long, byte[]> map = Bench.map(plait);
                Bench.load(records, i -> map.setAsync((long) i, Bench.value(i)));
            }
            measure(report, "first-get/new-client", bench, records, clients);

            List<Double> cold = new ArrayList<>();
            for (int i = report.size(5, 1); i > 0; i--) {
                String key = String.valueOf(ThreadLocalRandom.current().nextInt(records));
                cold.add(Double.valueOf(
                        Jvms.output(Jvms.java(List.of(), FirstGet.class.getName(), bench.server.url(), key))
                                .strip()));
            }
            report.figure("first-get/new-jvm", "plait", "open-and-get", "ms", cold);

            bench.server.killAndRestart();
            measure(report, "first-get/new-server", bench, records, clients);
        }
    }

    private static void measure(Report report, String name, Bench bench, int records, int clients) {
        List<Timing> all = ThreadLocalRandom.current()
                .longs(clients, 0, records)
                .mapToObj(key -> time(bench.server.url(), key))
                .toList();
        report.figure(
                name,
                "plait",
                "connect",
                "ms",
                all.stream().map(Timing::connectMillis).toList());
        report.figure(
                name,
                "plait",
                "open-and-get",
                "ms",
                all.stream().map(Timing::getMillis).toList());
    }

    private static Timing time(String url, long key) {
        long start = System.nanoTime();
        try (Plait plait = Plait.connect(url)) {
            long connected = System.nanoTime();
            Bench.requireTag(Bench.map(plait).get(key), key);
            return new Timing((connected - start) / 1e6, (System.nanoTime() - connected) / 1e6);
        }
    }

    /** Takes a URL and a key. */
    public static void main(String[] args) {
        System.out.println(time(args[0], Long.parseLong(args[1])).getMillis);
    }
}

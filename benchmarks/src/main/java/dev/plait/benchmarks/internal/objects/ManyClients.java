package dev.plait.benchmarks.internal.objects;

import dev.plait.benchmarks.internal.Load;
import dev.plait.benchmarks.internal.Report;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.View;
import java.io.IOException;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** Many clients, each with its own connection, read one object at a fixed rate while it is being written. */
final class ManyClients {
    /** They fit one leaf. */
    private static final int KEYS = 100;

    private static final int WRITERS = 10;

    private ManyClients() {}

    static void run(Report report, String name, int count, View view) throws IOException {
        try (Bench bench = new Bench(report.heap("2g"))) {
            SharedMap<Long, byte[]> written = bench.filled(KEYS);
            List<SharedMap<Long, byte[]>> maps = Stream.generate(() -> Bench.map(bench.connect(), view))
                    .limit(count)
                    .toList();
            IntPredicate read = client -> {
                long key = Bench.anyKey(KEYS);
                Bench.requireTag(maps.get(client).get(key), key);
                return true;
            };
            IntPredicate write = writer -> {
                long key = Bench.anyKey(KEYS);
                written.set(key, Bench.value(key));
                return true;
            };
            int readRate = report.size(5000, 200);
            int writeRate = report.size(1000, 50);
            long warmUp = report.size(40_000, 500);
            long millis = report.size(20_000, 1000);
            Load.Result writes = Bench.beside(
                    () -> Load.run(WRITERS, warmUp, millis, writeRate, write),
                    () -> Bench.report(report, name, Load.run(count, warmUp, millis, readRate, read)));
            report.figure(name, "writes", "op/s", writes.opsPerSecond());
        }
    }
}

package dev.plait.benchmarks.internal;

import dev.plait.cli.internal.ScratchDirectory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Every run has a fresh server and a fresh client process, and systems alternate, so that noise hits them alike. */
@Command(name = "ycsb", description = "Run the YCSB client against a server, with every write synced.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class YcsbCommand implements Callable<Integer> {
    private static final String HEAP = "2g";

    enum Store {
        PLAIT,
        ZOOKEEPER;

        String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Mixin
    private Report report;

    @Option(
            names = "--workloads",
            split = ",",
            paramLabel = "W",
            defaultValue = "A,B,C,D,E,F",
            description = "Of A to F (default: all). ZooKeeper has no scans, and so sits out E.")
    private List<Ycsb.Workload> workloads;

    @Option(names = "--local-view", description = "Keep Plait's map in the client instead of the server.")
    private boolean localView;

    @Option(
            names = "--systems",
            split = ",",
            paramLabel = "S",
            defaultValue = "plait",
            description = "Of plait and zookeeper (default: plait).")
    private List<Store> systems;

    @Option(names = "--threads", paramLabel = "N", description = "Client threads (default: 32).")
    private @Nullable Integer threads;

    @Option(names = "--records", paramLabel = "N", description = "Records of 1 KB (default: 20000).")
    private @Nullable Integer records;

    @Option(names = "--warmup", paramLabel = "SECONDS", description = "Time before measuring (default: 45).")
    private @Nullable Integer warmup;

    @Option(names = "--seconds", paramLabel = "SECONDS", description = "Time measured (default: 10).")
    private @Nullable Integer seconds;

    @Option(names = "--repeats", paramLabel = "N", description = "Runs whose median is reported (default: 3).")
    private @Nullable Integer repeats;

    @Override
    public Integer call() throws IOException, InterruptedException {
        int runs = report.count("--repeats", repeats, 3, 1);
        for (Ycsb.Workload workload : workloads) {
            String name = workload + "/1-node";
            Ycsb client = new Ycsb(
                            workload,
                            report.count("--threads", threads, 32, 32),
                            report.count("--records", records, 20_000, 1000),
                            report.count("--warmup", warmup, 45, 2),
                            report.count("--seconds", seconds, 10, 2),
                            report.heap(HEAP))
                    .with(YcsbBinding.LOCAL_VIEW, localView);
            Map<Store, List<TimedWorkload.Result>> results = new LinkedHashMap<>();
            for (int run = 1; run <= runs; run++) {
                for (Store system : systems) {
                    if (system == Store.ZOOKEEPER && workload == Ycsb.Workload.E) {
                        continue;
                    }
                    report.progress("Workload " + workload + " on " + system.label() + ", run " + run + " of " + runs);
                    results.computeIfAbsent(system, s -> new ArrayList<>()).add(run(system, client));
                }
            }
            results.forEach((system, all) -> {
                report.figure(
                        name, system.label(), "throughput", "op/s", each(all, TimedWorkload.Result::opsPerSecond));
                report.figure(name, system.label(), "latency-p50", "us", each(all, TimedWorkload.Result::medianMicros));
                report.figure(name, system.label(), "latency-p99", "us", each(all, TimedWorkload.Result::p99Micros));
            });
        }
        return 0;
    }

    private static List<Double> each(
            List<TimedWorkload.Result> results, Function<TimedWorkload.Result, Double> metric) {
        return results.stream().map(metric).toList();
    }

    private TimedWorkload.Result run(Store system, Ycsb client) throws IOException, InterruptedException {
        try (ScratchDirectory data = ScratchDirectory.create("plait-ycsb");
                ServerProcess server = system == Store.PLAIT
                        ? ServerProcess.start(data.path(), report.heap(HEAP))
                        : new ServerProcess(listen -> Jvms.java(
                                report.heap(HEAP),
                                ZooKeeperNode.class.getName(),
                                data.path().toString()))) {
            client.load(server.url());
            return client.run(server.url());
        }
    }
}

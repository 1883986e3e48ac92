package dev.plait.benchmarks.internal;

import dev.plait.cli.internal.ScratchDirectory;
import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Every run has a fresh server and a fresh client process, and systems alternate, so that noise hits them alike. */
@Command(name = "ycsb", description = "Run the YCSB client against a server, with every write synced.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class YcsbCommand implements Callable<Integer> {
    private static final List<String> HEAP = List.of("-Xms2g", "-Xmx2g");

    /** YCSB's core workloads. */
    enum Workload {
        A("zipfian", 0.5, "update"),
        B("zipfian", 0.95, "update"),
        C("zipfian", 1, "update"),
        D("latest", 0.95, "insert"),
        F("zipfian", 0.5, "readmodifywrite");

        private final String distribution;
        private final double reads;
        private final String write;

        Workload(String distribution, double reads, String write) {
            this.distribution = distribution;
            this.reads = reads;
            this.write = write;
        }
    }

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
            defaultValue = "A,B,C,D,F",
            description = "Of A, B, C, D and F (default: all).")
    private List<Workload> workloads;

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

    @Option(names = "--warmup", paramLabel = "SECONDS", description = "Time before measuring (default: 15).")
    private @Nullable Integer warmup;

    @Option(names = "--seconds", paramLabel = "SECONDS", description = "Time measured (default: 10).")
    private @Nullable Integer seconds;

    @Option(names = "--repeats", paramLabel = "N", description = "Runs whose median is reported (default: 3).")
    private @Nullable Integer repeats;

    @Override
    public Integer call() throws IOException, InterruptedException {
        int runs = report.count("--repeats", repeats, 3, 1);
        for (Workload workload : workloads) {
            String name = workload + "/1-node";
            Map<String, Object> properties = properties(workload);
            Map<Store, List<TimedWorkload.Result>> results = new LinkedHashMap<>();
            for (int run = 1; run <= runs; run++) {
                for (Store system : systems) {
                    report.progress("Workload " + workload + " on " + system.label() + ", run " + run + " of " + runs);
                    results.computeIfAbsent(system, s -> new ArrayList<>()).add(run(system, properties));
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

    private Map<String, Object> properties(Workload workload) {
        Map<String, Object> properties = new LinkedHashMap<>();
        properties.put("db", YcsbBinding.class.getName());
        properties.put("workload", TimedWorkload.class.getName());
        properties.put("threadcount", report.count("--threads", threads, 32, 32));
        properties.put("recordcount", report.count("--records", records, 20_000, 1000));
        // Time ends the run. YCSB 0.17 starts no threads for a count of 0.
        properties.put("operationcount", Integer.MAX_VALUE);
        properties.put("fieldcount", 1);
        properties.put("fieldlength", 1024);
        properties.put("requestdistribution", workload.distribution);
        properties.put("readproportion", workload.reads);
        properties.put("updateproportion", 0);
        properties.put(workload.write + "proportion", 1 - workload.reads);
        properties.put(TimedWorkload.WARMUP_SECONDS, report.count("--warmup", warmup, 15, 2));
        properties.put(TimedWorkload.SECONDS, report.count("--seconds", seconds, 10, 2));
        return properties;
    }

    private static TimedWorkload.Result run(Store system, Map<String, Object> properties)
            throws IOException, InterruptedException {
        try (ScratchDirectory data = ScratchDirectory.create("plait-ycsb");
                ServerProcess server = system == Store.PLAIT
                        ? ServerProcess.start(data.path(), HEAP)
                        : new ServerProcess(listen -> Jvms.java(
                                HEAP, ZooKeeperNode.class.getName(), data.path().toString()))) {
            client("-load", server.url(), properties);
            return TimedWorkload.Result.parse(client("-t", server.url(), properties));
        }
    }

    private static String client(String phase, String url, Map<String, Object> properties)
            throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of(phase, "-p", YcsbBinding.URL + "=" + url));
        properties.forEach((name, value) -> arguments.addAll(List.of("-p", name + "=" + value)));
        String output = Jvms.output(Jvms.java(HEAP, "site.ycsb.Client", arguments.toArray(String[]::new))
                .redirectErrorStream(true));
        // YCSB exits with 0 whatever happened.
        if (!output.contains("Return=OK")
                || Pattern.compile("Return=(?!OK)|Exception").matcher(output).find()) {
            throw new PlaitException("Some of YCSB's operations failed, so its figures mean nothing:\n" + output);
        }
        return output;
    }
}

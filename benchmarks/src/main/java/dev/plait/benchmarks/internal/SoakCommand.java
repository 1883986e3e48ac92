package dev.plait.benchmarks.internal;

import dev.plait.benchmarks.internal.compare.Operations;
import dev.plait.benchmarks.internal.compare.Work;
import dev.plait.runtime.internal.client.LogClients;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Runs three nodes under a steady load while two of them are restarted in turn. The third stays up until the end, since a
 * restart would hide whatever it leaks.
 */
@Command(
        name = "soak",
        description = "Watch a node's heap, direct memory and descriptors through rolling restarts. Needs Linux.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class SoakCommand implements Callable<Integer> {
    private static final List<Work> MIX = List.of(Work.A, Work.A, Work.B, Work.TRANSFER);
    private static final int THREADS = 8;

    @Mixin
    private Report report;

    @Option(
            names = "--minutes",
            paramLabel = "N",
            description = "How long it runs, with a restart each minute (default: 30).")
    private @Nullable Integer minutes;

    @Option(names = "--rate", paramLabel = "N", description = "Calls and transactions a second (default: 500).")
    private @Nullable Integer rate;

    private final Map<String, List<Double>> samples = new LinkedHashMap<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        int rounds = report.count("--minutes", minutes, 30, 1);
        int perSecond = report.count("--rate", rate, 500, 100);
        long roundMillis = report.size(60_000, 1000);
        try (ThreeNodes cluster = new ThreeNodes()) {
            String url = cluster.start(List.of("-Xmx512m", "-XX:NativeMemoryTracking=summary"), "--history-window=10s");
            try (PlaitRows rows = new PlaitRows(url);
                    ThreadedLogClient admin = LogClients.connect(url, Duration.ofSeconds(30), true)) {
                Operations work = Operations.loaded(rows, report.size(20_000, 200));
                double failures = 0;
                for (int round = 0; round <= rounds; round++) {
                    CompletableFuture<Load.Result> load = CompletableFuture.supplyAsync(
                            () -> Load.run(
                                    THREADS, roundMillis, perSecond, thread -> work.step(MIX.get(thread % MIX.size()))),
                            task -> new Thread(task).start());
                    cluster.restart(round == rounds ? 0 : 1 + round % 2, false);
                    cluster.awaitHealth(admin);
                    failures += load.join().failures();
                    note("throughput op/s", load.join().opsPerSecond());
                    if (round < rounds) {
                        sample(cluster.nodes.get(0).pid());
                    }
                }
                work.check();
                for (NodeProcess node : cluster.nodes) {
                    List<String> errors = node.log()
                            .lines()
                            .filter(line -> line.contains("ERROR"))
                            .toList();
                    errors.forEach(report::progress);
                    failures += errors.size();
                }
                publish();
                report.figure("soak/all", "errors", "count", failures);
            }
        }
        return 0;
    }

    private void sample(long node) throws IOException, InterruptedException {
        note("node-heap MiB", Jvms.liveHeapMiB(node));
        // Direct buffers, Netty's included, are what the JVM files under "Other".
        note("node-direct MiB", Jvms.ask(node, "VM.native_memory", "Other \\(reserved=(\\d+)KB") / 1024.0);
        note("node-files count", descriptorsOf(node));
        note("client-heap MiB", Jvms.liveHeapMiB(ProcessHandle.current().pid()));
        note("client-files count", descriptorsOf(ProcessHandle.current().pid()));
    }

    private static double descriptorsOf(long pid) throws IOException {
        try (Stream<Path> files = Files.list(Path.of("/proc/" + pid + "/fd"))) {
            return (double) files.count();
        }
    }

    private void note(String metricAndUnit, double value) {
        samples.computeIfAbsent(metricAndUnit, first -> new ArrayList<>()).add(value);
        report.progress(String.format(Locale.ROOT, "%s: %.1f", metricAndUnit, value));
    }

    private void publish() {
        samples.forEach((key, all) -> {
            String[] metricAndUnit = key.split(" ", 2);
            for (int third = 0; third < 3; third++) {
                List<Double> part = all.subList(third * all.size() / 3, (third + 1) * all.size() / 3);
                if (!part.isEmpty()) {
                    report.figure("soak/third-" + (third + 1), "plait", metricAndUnit[0], metricAndUnit[1], part);
                }
            }
        });
    }
}

package dev.plait.benchmarks.internal;

import dev.plait.benchmarks.internal.tpcc.Trial;
import dev.plait.cli.internal.ScratchDirectory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs each trial in a new JVM, and the systems in turn, so that the machine's noise falls on all alike. */
@Command(name = "tpcc", description = "Run TPC-C on Plait's tables and on embedded peers, and check its consistency.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class TpccCommand implements Callable<Integer> {
    enum Case {
        MEMORY,
        DURABLE,
        RECOVERY,
        TAKEOVER,
        LONE,
        YCSB
    }

    enum Peer {
        PLAIT,
        ROCKSDB,
        SQLITE,
        H2
    }

    private record Figure(String name, String system, String metric, String unit) {}

    @Mixin
    private Report report;

    @Option(
            names = "--cases",
            split = ",",
            paramLabel = "C",
            defaultValue = "memory,durable,recovery,takeover,lone,ycsb",
            description = "Of memory, durable, recovery, takeover, lone and ycsb (default: all).")
    private List<Case> cases;

    @Option(
            names = "--systems",
            split = ",",
            paramLabel = "S",
            defaultValue = "plait,rocksdb,sqlite,h2",
            description = "For the durable case, of plait, rocksdb, sqlite and h2 (default: all).")
    private List<Peer> systems;

    @Option(names = "--workers", paramLabel = "N", description = "Threads, each with a warehouse (default: 2).")
    private @Nullable Integer workers;

    @Option(names = "--warmup", paramLabel = "SECONDS", description = "Time before measuring (default: 8).")
    private @Nullable Integer warmup;

    @Option(names = "--seconds", paramLabel = "SECONDS", description = "Time measured (default: 10).")
    private @Nullable Integer seconds;

    @Option(names = "--repeats", paramLabel = "N", description = "Runs whose median is reported (default: 1).")
    private @Nullable Integer repeats;

    private final Map<Figure, List<Double>> figures = new LinkedHashMap<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        int threads = report.count("--workers", workers, 2, 2);
        for (int run = report.count("--repeats", repeats, 1, 1); run > 0; run--) {
            if (cases.contains(Case.MEMORY)) {
                for (int count : new TreeSet<>(List.of(1, threads))) {
                    trial("memory", "mix", "plait-memory", count);
                }
            }
            if (cases.contains(Case.RECOVERY) || (cases.contains(Case.DURABLE) && systems.contains(Peer.PLAIT))) {
                try (ScratchDirectory data = ScratchDirectory.create("plait-tpcc")) {
                    trial("durable", "mix", "plait", threads, data.path());
                    if (cases.contains(Case.RECOVERY)) {
                        trial("recovery", "recovery", "plait", threads, data.path());
                    }
                }
            }
            for (Peer peer : systems) {
                if (cases.contains(Case.DURABLE) && peer != Peer.PLAIT) {
                    trial("durable", "mix", peer.name().toLowerCase(Locale.ROOT), threads);
                }
            }
            if (cases.contains(Case.TAKEOVER)) {
                trial("takeover", "takeover", "plait", 1);
            }
            if (cases.contains(Case.LONE)) {
                trial("lone", "lone", "plait", 1);
            }
            if (cases.contains(Case.YCSB)) {
                for (int keys : report.quick ? List.of(10_000) : List.of(10_000, 10_000_000)) {
                    trial("ycsb-" + keys, "one-key", Integer.toString(keys), threads);
                }
            }
        }
        figures.forEach(
                (figure, samples) -> report.figure(figure.name, figure.system, figure.metric, figure.unit, samples));
        return 0;
    }

    private void trial(String name, String what, String subject, int threads) throws IOException, InterruptedException {
        try (ScratchDirectory data = ScratchDirectory.create("plait-tpcc")) {
            trial(name, what, subject, threads, data.path());
        }
    }

    private void trial(String name, String what, String subject, int threads, Path data)
            throws IOException, InterruptedException {
        String label = name + "/" + threads + "-worker";
        report.progress("Running " + label + " on " + subject);
        String output = Jvms.output(Jvms.java(
                Trial.jvmOptions(report.quick),
                Trial.class.getName(),
                what,
                subject,
                data.toString(),
                Boolean.toString(report.quick),
                Integer.toString(threads),
                Integer.toString(report.count("--warmup", warmup, 8, 1)),
                Integer.toString(report.count("--seconds", seconds, 10, 1))));
        output.lines()
                .filter(line -> line.startsWith("figure "))
                .map(line -> line.split(" ", -1))
                .forEach(words -> figures.computeIfAbsent(
                                new Figure(label, words[1], words[2], words[3]), figure -> new ArrayList<>())
                        .add(Double.parseDouble(words[4])));
    }
}

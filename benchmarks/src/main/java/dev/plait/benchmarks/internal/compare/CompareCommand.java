package dev.plait.benchmarks.internal.compare;

import dev.plait.benchmarks.internal.Chart;
import dev.plait.benchmarks.internal.Load;
import dev.plait.benchmarks.internal.Report;
import dev.plait.benchmarks.internal.Scores;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Every repeat starts each store afresh, one after another, so that a noisy spell hits them alike. */
@Command(
        name = "compare",
        description = "Run YCSB and transfers on Plait, ZooKeeper, etcd, Ignite, Cassandra and Hazelcast.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class CompareCommand implements Callable<Integer> {
    private static final int FULL_LOAD_THREADS = 32;
    private static final int TURNS = 2;

    @Spec
    private CommandSpec spec;

    @Mixin
    private Report report;

    @Option(
            names = "--systems",
            split = ",",
            paramLabel = "S",
            description = "Of plait, zookeeper, etcd, ignite, ignite-sql, cassandra and hazelcast (default: all).")
    private @Nullable List<String> systems;

    @Option(
            names = "--workloads",
            split = ",",
            paramLabel = "W",
            description = "Of A to F, transfer, write, and Plait's own F_named and transfer_named (default: all).")
    private List<Work> works = List.of(Work.values());

    @Option(
            names = "--nodes",
            split = ",",
            paramLabel = "N",
            description = "Sizes of cluster (default: 1,3; 1 if quick).")
    private @Nullable List<Integer> sizes;

    @Option(
            names = "--threads",
            split = ",",
            paramLabel = "N",
            description = "Client threads (default: 32,1; 32 if quick).")
    private @Nullable List<Integer> threadCounts;

    @Option(names = "--records", paramLabel = "N", description = "Records of 1 KB, and accounts (default: 20000).")
    private @Nullable Integer records;

    @Option(
            names = "--warmup",
            paramLabel = "SECONDS",
            description = "The most that a store gets to reach a steady rate (default: 90).")
    private @Nullable Integer warmup;

    @Option(
            names = "--seconds",
            paramLabel = "SECONDS",
            description = "Time measured for a case in each run, in two turns (default: 6).")
    private @Nullable Integer seconds;

    @Option(
            names = "--repeats",
            paramLabel = "N",
            description = "Runs whose median is reported (default: 3). Latency at a fixed rate needs two.")
    private @Nullable Integer repeats;

    @Option(
            names = "--paced-seconds",
            paramLabel = "SECONDS",
            description = "Time measured for a case at a fixed rate (default: 15).")
    private @Nullable Integer pacedSeconds;

    @Option(names = "--chart", paramLabel = "FILE", description = "Draw the rates with the most threads, as SVG.")
    private @Nullable Path chart;

    private final Scores rates = new Scores();
    private final Scores medians = new Scores();
    private final Scores tails = new Scores();
    private final Scores pacedRates = new Scores();
    private final Scores failures = new Scores();
    private final Scores unsteady = new Scores();
    private final Scores floors = new Scores();
    private final Scores floorRates = new Scores();
    private final Set<String> durablePeers = new HashSet<>();
    private final Map<String, Pacemaker> pacemakers = new HashMap<>();

    /** The fastest durable peer of a case's first run, and half of its rate there. */
    private record Pacemaker(String system, long rate) {}

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Contestant> contestants = contestants();
        contestants.stream().filter(Contestant::isDurable).forEach(one -> durablePeers.add(one.label()));
        durablePeers.remove(PlaitContestant.LABEL);
        for (int nodes : counts("--nodes", sizes, List.of(1, 3))) {
            for (int repeat = 0; repeat < report.count("--repeats", repeats, 3, 1); repeat++) {
                floors.add(
                        "machine/echo",
                        "java",
                        Floors.echo(1, report.size(2000, 200)).medianMicros());
                floorRates.add(
                        "machine/echo-32-threads",
                        "java",
                        Floors.echo(FULL_LOAD_THREADS, report.size(3000, 200)).opsPerSecond());
                floors.add("machine/sync", "java", Floors.syncMicros(report.size(2000, 200)));
                for (Contestant contestant : contestants) {
                    report.progress("Starting " + contestant.label() + " on " + nodes + ", run " + (repeat + 1));
                    try (Site site = new Site(nodes, report.heap("2g"))) {
                        Heat heat = new Heat(
                                contestant, site, Math.max(2, report.count("--records", records, 20_000, 500)));
                        measure(heat, contestant, nodes, repeat > 0);
                        heat.check();
                    }
                }
            }
        }
        publish();
        return 0;
    }

    private List<Contestant> contestants() {
        Map<String, Contestant> known = new LinkedHashMap<>();
        Stream.concat(
                        Stream.of(new PlaitContestant(), new ZooKeeperContestant()),
                        ServiceLoader.load(Contestant.class).stream().map(ServiceLoader.Provider::get))
                .forEach(one -> known.put(one.label(), one));
        List<Contestant> chosen = new ArrayList<>();
        for (String name : systems != null ? systems : known.keySet()) {
            Contestant one = known.get(name.strip().toLowerCase(Locale.ROOT));
            if (one == null) {
                throw new ParameterException(
                        spec.commandLine(), "--systems takes " + String.join(", ", known.keySet()) + ".");
            } else if (!worksOf(one).isEmpty()) {
                chosen.add(one);
            } else if (systems != null) {
                throw new ParameterException(
                        spec.commandLine(),
                        one.label() + " runs none of those workloads. Leave it out of --systems, or choose others.");
            }
        }
        return chosen;
    }

    private List<Work> worksOf(Contestant contestant) {
        return works.stream()
                .filter(work -> !contestant.unsupported().contains(work))
                .filter(work -> !work.isNamed() || contestant.label().equals(PlaitContestant.LABEL))
                .toList();
    }

    private List<Integer> counts(String option, @Nullable List<Integer> given, List<Integer> all) {
        return given != null
                ? given.stream().map(one -> report.count(option, one, one, one)).toList()
                : all.subList(0, report.size(all.size(), 1));
    }

    private void measure(Heat heat, Contestant contestant, int nodes, boolean peaksKnown) throws IOException {
        String system = contestant.label();
        long millis = 1000L * report.count("--seconds", seconds, 6, 1) / TURNS;
        List<Integer> counts = counts("--threads", threadCounts, List.of(FULL_LOAD_THREADS, 1));
        List<Work> supported = worksOf(contestant);
        if (!heat.warmUp(supported, Collections.max(counts), report.count("--warmup", warmup, 90, 1))) {
            unsteady.add(nodes + "-node", system, 1);
        }
        for (int threads : counts) {
            // A thread on its own is steadier.
            for (int turn = 0; turn < (threads == 1 ? 1 : TURNS); turn++) {
                for (Work work : supported) {
                    String name = nameOf(work, nodes, threads);
                    Load.Result result = heat.run(work, threads, millis, 0);
                    report.progress(
                            String.format(Locale.ROOT, "%s on %s: %.0f op/s", name, system, result.opsPerSecond()));
                    rates.add(name, system, result.opsPerSecond());
                    noteFailures(name, system, result);
                    if (threads == 1) {
                        medians.add(name, system, result.medianMicros());
                    }
                }
            }
        }
        // Last, or it would be more warm-up for some stores than for others.
        for (int threads : peaksKnown ? counts : List.<Integer>of()) {
            for (Work work : threads > 1 ? supported : List.<Work>of()) {
                measureTail(heat, system, work, threads, nameOf(work, nodes, threads));
            }
        }
    }

    /** A pause for garbage is rare but long, so a p99 takes far more time than a rate. Only the two that are compared get it. */
    private void measureTail(Heat heat, String system, Work work, int threads, String name) throws IOException {
        Pacemaker peer = pacemakers.computeIfAbsent(name, this::pacemakerOf);
        if (peer.rate > 0 && (system.equals(peer.system) || system.equals(PlaitContestant.LABEL))) {
            long millis = 1000L * report.count("--paced-seconds", pacedSeconds, 15, 1);
            // Threads that now sleep between calls take other branches, which the JIT compilers have to catch up with.
            var unused = heat.run(work, threads, millis / 8, peer.rate);
            Load.Result paced = heat.run(work, threads, millis, peer.rate);
            tails.add(name, system, paced.p99Micros());
            pacedRates.add(name, system, paced.opsPerSecond());
            noteFailures(name, system, paced);
        }
    }

    private void noteFailures(String name, String system, Load.Result result) {
        if (result.failures() > 0) {
            failures.add(name, system, result.failures());
        }
    }

    private static String nameOf(Work work, int nodes, int threads) {
        return work.label() + "/" + nodes + "-node" + (threads == FULL_LOAD_THREADS ? "" : "/" + threads + "-thread");
    }

    private Pacemaker pacemakerOf(String name) {
        return rates.medians(name).entrySet().stream()
                .filter(rate -> durablePeers.contains(rate.getKey()))
                .max(Map.Entry.comparingByValue())
                .map(best -> new Pacemaker(best.getKey(), (long) (best.getValue() / 2)))
                .orElse(new Pacemaker("", 0));
    }

    private void publish() throws IOException {
        floors.report(report, "latency-p50", "us");
        floorRates.report(report, "throughput", "op/s");
        rates.report(report, "throughput", "op/s");
        medians.report(report, "latency-p50", "us");
        tails.report(report, "latency-p99", "us");
        pacedRates.report(report, "paced-rate", "op/s");
        unsteady.report(report, "still-warming", "flag");
        failures.report(report, "failed-calls", "count");
        Map<String, Map<String, Double>> bars = new LinkedHashMap<>();
        for (String name : rates.cases()) {
            Double own = rates.medians(name).get(PlaitContestant.LABEL);
            double best = rates.best(name, durablePeers);
            if (own != null && best > 0) {
                report.figure(name, "to-best-durable", "x", own / best);
            }
            if (!name.endsWith("/1-thread") && best > 0) {
                bars.put(name, rates.medians(name));
            }
        }
        if (chart != null) {
            Chart.write(chart, "Operations a second. Hazelcast syncs nothing; the others sync every write.", bars);
        }
    }
}

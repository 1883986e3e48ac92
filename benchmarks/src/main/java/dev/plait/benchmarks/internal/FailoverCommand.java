package dev.plait.benchmarks.internal;

import dev.plait.cli.internal.Sizes;
import dev.plait.protocol.internal.message.NodeStatus.MemberStatus;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.runtime.Plait;
import dev.plait.runtime.internal.client.LogClients;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Stops one node of three while clients write, and reports the longest that a write took. */
@Command(name = "failover", description = "Time the pause in writes when a node of three is killed, stopped or frozen.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class FailoverCommand implements Callable<Integer> {

    private static final long SETTLE_MILLIS = 1000;

    private enum Fault {
        KILL,
        TERM,
        STOP
    }

    @Mixin
    private Report report;

    @Option(
            names = "--data",
            split = ",",
            paramLabel = "SIZE",
            converter = Sizes.class,
            description = "How much the cluster holds; each node needs that much disk (default: 100M,5G).")
    private @Nullable List<Long> sizes;

    @Option(names = "--rounds", paramLabel = "N", description = "How often each fault strikes each role (default: 3).")
    private @Nullable Integer rounds;

    @Option(
            names = "--faults",
            split = ",",
            paramLabel = "SIGNAL",
            description = "Any of kill, term and stop (default: all).")
    private @Nullable List<Fault> faults;

    private final Map<String, List<Double>> pauses = new TreeMap<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        int count = report.count("--rounds", rounds, 3, 1);
        for (long bytes : sizes != null ? sizes : report.quick ? List.of(1L << 20) : List.of(100L << 20, 5L << 30)) {
            try (ThreeNodes cluster = new ThreeNodes()) {
                measure(cluster, bytes, count);
            }
        }
        return 0;
    }

    private void measure(ThreeNodes cluster, long bytes, int count) throws IOException, InterruptedException {
        String url = cluster.start(List.of("-Xmx1g"));
        String name = "failover/" + (bytes >> 20) + "MiB/";
        pauses.clear();
        try (Plait plait = Plait.connect(url);
                ThreadedLogClient admin = LogClients.connect(url, Duration.ofSeconds(30), true)) {
            report.progress("Writing " + (bytes >> 20) + " MiB");
            cluster.fill(plait.log(), bytes);
            try (Writers writers = new Writers(plait.log())) {
                for (int round = 0; round < count; round++) {
                    for (Fault fault : faults != null ? faults : List.of(Fault.values())) {
                        for (int victim = 0; victim < (report.quick ? 1 : ThreeNodes.SIZE); victim++) {
                            strike(cluster, fault, victim, admin, writers);
                        }
                    }
                }
                writers.verify();
                pauses.forEach((what, millis) -> report.figure(name + what, "plait", "longest-write", "ms", millis));
                report.figure(name + "all", "plait", "errors", "calls", List.of((double) writers.errors()));
            }
        }
    }

    /** Victim 0 is the sequencer, 1 is ZooKeeper's leader, and 2 is neither. The first two may be one node. */
    private void strike(ThreeNodes cluster, Fault fault, int victim, ThreadedLogClient admin, Writers writers)
            throws IOException, InterruptedException {
        List<NodeProcess> nodes = cluster.nodes;
        Endpoint sequencer = cluster.awaitHealth(admin).nodes().stream()
                .filter(MemberStatus::sequencer)
                .findAny()
                .orElseThrow()
                .member()
                .address();
        Predicate<NodeProcess> sequences = node -> node.listen().equals(sequencer);
        Predicate<NodeProcess> leads = node -> node.zooKeeperMode().equals("leader");
        NodeProcess node = nodes.stream()
                .filter(List.of(sequences, leads, sequences.or(leads).negate()).get(victim))
                .findAny()
                .orElse(nodes.get(0));
        String role = sequences.test(node)
                ? (leads.test(node) ? "both" : "sequencer")
                : leads.test(node) ? "zookeeper" : "other";
        writers.longestMillis();
        Thread.sleep(SETTLE_MILLIS);
        note("no-fault", writers);
        switch (fault) {
            case KILL -> node.close();
            case TERM -> node.terminate();
            case STOP -> node.signal("STOP");
        }
        Thread.sleep(SETTLE_MILLIS);
        note(fault.name().toLowerCase(Locale.ROOT) + "-" + role, writers);
        node.close();
        node.start();
        node.awaitReady();
        cluster.awaitHealth(admin);
        note("rejoin", writers);
    }

    private void note(String what, Writers writers) throws InterruptedException {
        double millis = writers.longestMillis();
        pauses.computeIfAbsent(what, key -> new ArrayList<>()).add(millis);
        report.progress(String.format(Locale.ROOT, "%s: %.0f ms", what, millis));
    }
}

package dev.plait.benchmarks.internal;

import dev.plait.benchmarks.internal.compare.Operations;
import dev.plait.benchmarks.internal.compare.Work;
import dev.plait.cli.internal.CertsCommand;
import dev.plait.cli.internal.Commands;
import dev.plait.cli.internal.ScratchDirectory;
import dev.plait.protocol.internal.message.NodeStatus;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.client.LogClients;
import dev.plait.runtime.internal.client.StoreUrl;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** YCSB A with and without something that an operator may add, in alternating turns. */
@Command(name = "overheads", description = "Measure what TLS, and the rebuild of a node, cost YCSB A.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class OverheadsCommand implements Callable<Integer> {
    private static final int THREADS = 32;

    private enum Case {
        TLS,
        REBUILD
    }

    @Mixin
    private Report report;

    @Option(names = "--cases", split = ",", paramLabel = "CASE", description = "Of tls and rebuild (default: both).")
    private List<Case> cases = List.of(Case.values());

    @Option(
            names = "--repeats",
            paramLabel = "N",
            description = "Turns of each side (default: 5 for tls, 2 for rebuild).")
    private @Nullable Integer repeats;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (cases.contains(Case.TLS)) {
            tls();
        }
        if (cases.contains(Case.REBUILD)) {
            rebuild();
        }
        return 0;
    }

    private double run(Operations work, int seconds) {
        Load.Result result = Load.closed(THREADS, report.size(1000 * seconds, 300), thread -> work.step(Work.A));
        if (result.failures() > 0) {
            throw new PlaitException("Calls failed; their messages are above.");
        }
        report.progress(String.format(Locale.ROOT, "%.0f op/s", result.opsPerSecond()));
        return result.opsPerSecond();
    }

    private Operations load(Rows rows) {
        return Operations.loaded(rows, report.size(20_000, 200));
    }

    private void tls() throws IOException {
        try (ScratchDirectory scratch = ScratchDirectory.create("plait-tls")) {
            Path root = scratch.path();
            certs("init", "--ca=" + root.resolve("ca"));
            certs(
                    "issue",
                    "node",
                    "--ca=" + root.resolve("ca"),
                    "--out=" + root.resolve("node"),
                    "--node",
                    "--host=127.0.0.1");
            certs(
                    "issue",
                    "app",
                    "--ca=" + root.resolve("ca"),
                    "--out=" + root.resolve("app"),
                    "--write=" + YcsbBinding.MAP);
            try (ServerProcess plain = ServerProcess.start(root.resolve("plain"), report.heap("2g"));
                    ServerProcess secured = ServerProcess.start(
                            root.resolve("tls"), report.heap("2g"), "--tls=" + root.resolve("node"));
                    Rows plainRows = new PlaitRows(plain.url());
                    Rows securedRows = new PlaitRows(StoreUrl.with(secured.url(), StoreUrl.TLS, root.resolve("app")))) {
                Operations without = load(plainRows);
                Operations with = load(securedRows);
                List<Double> base = new ArrayList<>();
                List<Double> loaded = new ArrayList<>();
                for (int turn = -report.size(9, 0); turn < report.count("--repeats", repeats, 5, 1); turn++) {
                    if (turn == 0) {
                        base.clear();
                        loaded.clear();
                    }
                    base.add(run(without, 4));
                    loaded.add(run(with, 4));
                }
                with.check();
                publish("tls", base, loaded);
            }
        }
    }

    private static void certs(String... arguments) {
        if (Commands.of(new CertsCommand())
                        .setOut(new PrintWriter(Writer.nullWriter()))
                        .execute(arguments)
                != 0) {
            throw new PlaitException("Could not make the certificates; the message is above.");
        }
    }

    /** A node that has just started takes much processor time to compile, so the other side restarts it without wiping it. */
    private void rebuild() throws IOException, InterruptedException {
        try (ThreeNodes cluster = new ThreeNodes()) {
            String url = cluster.start(report.heap("1g"));
            try (Rows rows = new PlaitRows(url);
                    Plait plait = Plait.connect(url);
                    ThreadedLogClient admin = LogClients.connect(url, Duration.ofSeconds(30), true)) {
                cluster.fill(plait.log(), (long) report.size(512, 1) << 20);
                Operations work = load(rows);
                Endpoint sequencer = cluster.awaitHealth(admin).nodes().stream()
                        .filter(NodeStatus.MemberStatus::sequencer)
                        .findAny()
                        .orElseThrow()
                        .member()
                        .address();
                int victim = cluster.nodes.get(0).listen().equals(sequencer) ? 1 : 0;
                var unused = run(work, 45);
                List<Double> base = new ArrayList<>();
                List<Double> loaded = new ArrayList<>();
                for (int turn = 0; turn < report.count("--repeats", repeats, 2, 1); turn++) {
                    cluster.restart(victim, false);
                    base.add(run(work, 10));
                    cluster.restart(victim, true);
                    loaded.add(run(work, 10));
                    if (!report.quick
                            && ThreeNodes.isWhole(admin.status(admin.deadline()).await())) {
                        throw new PlaitException(
                                "The rebuild ended before its turn did, so the figure would flatter it.");
                    }
                    cluster.awaitHealth(admin);
                }
                work.check();
                publish("rebuild", base, loaded);
            }
        }
    }

    private void publish(String name, List<Double> without, List<Double> with) {
        report.figure(name + "/without", "plait", "throughput", "op/s", without);
        report.figure(name + "/with", "plait", "throughput", "op/s", with);
        report.figure(name, "cost", "%", 100 * (1 - Report.median(with) / Report.median(without)));
    }
}

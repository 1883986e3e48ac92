package dev.plait.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.protocol.internal.thread.Waits;
import dev.plait.runtime.PlaitException;
import dev.plait.server.PlaitServer;
import dev.plait.server.internal.PortBlock;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Each node is a process of its own, so that one can be killed to see what happens. */
@Command(name = "local", description = "Run a whole cluster on this machine, until it is stopped.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class LocalClusterCommand implements Callable<Integer> {
    private static final int MAX_NODES = 9;

    /** The commands under {@code plait cluster}. */
    @Command(name = "cluster", description = "Run a cluster.", subcommands = LocalClusterCommand.class)
    public static final class Group {}

    @Spec
    private CommandSpec spec;

    @Option(names = "--nodes", paramLabel = "N", description = "How many, from 2 to 9 (default: ${DEFAULT-VALUE}).")
    private int count = 3;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "Keep the nodes' data under this directory. Without it the data goes when the cluster stops.")
    private @Nullable Path data;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            description =
                    "The first node's port; the others follow 10 apart (default: ${DEFAULT-VALUE}). 0 takes free ones.")
    private int port = 7400;

    @Option(
            names = "--tls",
            paramLabel = "DIR",
            description = "Run under TLS, with a node's credentials for the host 127.0.0.1.")
    private @Nullable Path tls;

    @Mixin
    private ObjectOptions objects = new ObjectOptions();

    private final List<Process> nodes = new ArrayList<>();
    private final List<AutoCloseable> held = new ArrayList<>();
    private volatile boolean stopping;
    private volatile int exitStatus;

    @Override
    public Integer call() throws IOException {
        checkUsage();
        Runtime.getRuntime().addShutdownHook(new Thread(this::stop, "plait-stop"));
        try {
            List<String> addresses = startNodes();
            if (awaitReady()) {
                spec.commandLine().getOut().println("ready plait://" + String.join(",", addresses));
                nodes.forEach(node -> node.onExit().join());
            }
            if (!stopping) {
                throw new PlaitException("The cluster has stopped. Its nodes' own messages are above.");
            }
            return 0;
        } catch (IOException | RuntimeException e) {
            exitStatus = 1;
            throw e;
        }
    }

    private void checkUsage() {
        objects.applyTo(PlaitServer.builder());
        if (count < 2 || count > MAX_NODES) {
            throw new ParameterException(
                    spec.commandLine(), "--nodes must be from 2 to " + MAX_NODES + ". For one node, run plait server.");
        }
        if (port < 0 || port > 65536 - count * PortBlock.SIZE || (port == 0 && data != null)) {
            throw new ParameterException(
                    spec.commandLine(),
                    "--port must leave 10 ports for each node, and cannot be 0 with --data: a cluster remembers its seeds.");
        }
    }

    private synchronized List<String> startNodes() throws IOException {
        Path root = data != null
                ? data
                : hold(ScratchDirectory.create("plait-cluster")).path();
        List<String> addresses = IntStream.range(0, count)
                .mapToObj(
                        i -> "127.0.0.1:" + (port == 0 ? hold(PortBlock.take()).first() : port + i * PortBlock.SIZE))
                .toList();
        for (int i = 0; i < count && !stopping; i++) {
            String directory = root.resolve("node" + (i + 1)).toString();
            start(
                    "node " + (i + 1),
                    List.of(
                            "server",
                            "--data",
                            directory,
                            "--listen",
                            addresses.get(i),
                            "--seeds",
                            String.join(",", addresses)));
        }
        return addresses;
    }

    private <T extends AutoCloseable> T hold(T resource) {
        held.add(resource);
        return resource;
    }

    private void start(String name, List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:MaxRAMPercentage=" + 60 / count,
                "-cp",
                System.getProperty("java.class.path"),
                "dev.plait.cli.Main"));
        command.addAll(arguments);
        command.addAll(objects.arguments());
        if (tls != null) {
            command.add("--tls=" + tls);
        }
        command.add(ServerCommand.UNTIL_END_OF_INPUT);
        Process node = new ProcessBuilder(command).start();
        nodes.add(node);
        PrintWriter err = spec.commandLine().getErr();
        err.println(
                name + ": process " + node.pid() + " runs plait " + Commands.printable(String.join(" ", arguments)));
        CompletableFuture<Void> unused = CompletableFuture.runAsync(
                        () -> node.errorReader(UTF_8).lines().forEach(line -> err.println(name + ": " + line)),
                        task -> new Thread(task, "plait-node-log").start())
                .whenComplete((done, failure) -> {
                    if (!stopping) {
                        err.println(name + ": ended with status "
                                + node.onExit().join().exitValue());
                    }
                });
    }

    /** False as soon as any node ends instead: the others would wait for it for good. */
    private boolean awaitReady() {
        CompletableFuture<Boolean> verdict = new CompletableFuture<>();
        AtomicInteger waiting = new AtomicInteger(nodes.size());
        for (Process node : nodes) {
            new Thread(
                            () -> {
                                boolean ready = node.inputReader(UTF_8)
                                        .lines()
                                        .findFirst()
                                        .isPresent();
                                if (!ready || waiting.decrementAndGet() == 0) {
                                    verdict.complete(ready);
                                }
                            },
                            "plait-node-ready")
                    .start();
        }
        return !stopping && verdict.join();
    }

    private synchronized void stop() {
        stopping = true;
        nodes.forEach(node -> node.toHandle().destroy());
        for (Process node : nodes) {
            if (!Waits.await(node.onExit(), TimeUnit.SECONDS.toNanos(30))) {
                node.destroyForcibly().onExit().join();
            }
        }
        for (AutoCloseable resource : held) {
            try {
                resource.close();
            } catch (Exception e) {
                spec.commandLine().getErr().println("Could not clean up: " + e);
            }
        }
        // The JVM would otherwise report a clean stop on SIGTERM as status 143.
        Runtime.getRuntime().halt(exitStatus);
    }
}

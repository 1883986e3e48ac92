package dev.plait.integration.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.benchmarks.internal.NodeProcess;
import dev.plait.cli.internal.ScratchDirectory;
import dev.plait.integration.process.Programs;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.message.NodeStatus;
import dev.plait.protocol.internal.message.NodeStatus.MemberStatus;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.runtime.internal.client.LogClients;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import dev.plait.server.internal.PortBlock;
import dev.plait.server.internal.zookeeper.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Nodes in processes of their own, numbered from 0. Their logs stay in {@code target/cluster-logs}.
 *
 * <p>In a relayed cluster node N goes by the name {@code nodeN}. Each node has its own hosts file, in which the others'
 * names lead to a loopback address that only it uses, so the relay knows who is calling. Clients connect directly.
 */
final class Cluster implements AutoCloseable {
    private static final int MAX_NODES = 6;

    final Relay relay = new Relay();
    private final Path root;
    private final Path logs;
    private final boolean relayed;
    private final List<PortBlock> ports =
            Stream.generate(PortBlock::take).limit(MAX_NODES).toList();
    private final Map<Integer, NodeProcess> nodes = new TreeMap<>();
    private final Map<Integer, Endpoint> moved = new HashMap<>();
    private List<String> common = List.of();

    Cluster(Path root, String name, boolean relayed) throws IOException {
        this.root = root;
        this.relayed = relayed;
        Path all = Files.createDirectories(Programs.CHECKOUT.resolve("integration-tests/target/cluster-logs"));
        this.logs = Files.createTempDirectory(all, name + "-");
        if (relayed) {
            routeAll(3);
        }
    }

    private void routeAll(int count) throws IOException {
        for (int from = 0; from < count; from++) {
            StringBuilder hosts = new StringBuilder();
            for (int to = 0; to < count; to++) {
                String via = from == to ? "127.0.0.1" : "127.0.1." + (from + 1);
                hosts.append(via).append(' ').append(name(to)).append('\n');
                for (int port = port(to); from != to && port <= port(to) + Ports.COUNT; port++) {
                    relay.route(
                            name(from),
                            new InetSocketAddress(via, port),
                            name(to),
                            new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
                }
            }
            Files.writeString(root.resolve("hosts-" + from), hosts);
        }
    }

    static String name(int node) {
        return "node" + node;
    }

    int port(int node) {
        return ports.get(node).first();
    }

    Endpoint address(int node) {
        return moved.getOrDefault(node, new Endpoint(relayed ? name(node) : "127.0.0.1", port(node)));
    }

    /** Takes effect when the node is next launched. */
    void move(int node, String host) {
        moved.put(node, new Endpoint(host, port(node)));
    }

    String addresses(int... nodes) {
        return Arrays.stream(nodes).mapToObj(node -> address(node).toString()).collect(Collectors.joining(","));
    }

    String url(int... nodes) {
        return "plait://" + addresses(nodes);
    }

    Path data(int node) {
        return root.resolve(name(node));
    }

    NodeProcess node(int node) {
        return nodes.get(node);
    }

    /** Options for every node that is launched from now on. */
    void options(String... options) {
        common = List.of(options);
    }

    /** Starts these nodes as the seeds of a cluster, and waits until all serve. */
    void found(int... seeds) throws Exception {
        options("--seeds", addresses(seeds));
        start(seeds);
        awaitServing(seeds);
    }

    void start(int... numbers) throws IOException {
        for (int node : numbers) {
            launch(node);
        }
        for (int node : numbers) {
            node(node).awaitReady();
        }
    }

    NodeProcess launch(int node, String... extra) throws IOException {
        Path hosts = relayed ? root.resolve("hosts-" + node) : Path.of(System.getProperty("jdk.net.hosts.file"));
        List<String> jvm =
                List.of("-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djdk.net.hosts.file=" + hosts);
        List<String> options = new ArrayList<>(List.of("--data", data(node).toString()));
        options.addAll(common);
        options.addAll(List.of(extra));
        NodeProcess process = new NodeProcess(jvm, logs.resolve(name(node) + ".log"), address(node), options);
        NodeProcess former = nodes.put(node, process);
        assertThat(former == null || !former.isRunning())
                .as("%s was stopped first", name(node))
                .isTrue();
        process.start();
        return process;
    }

    void kill(int... numbers) {
        Arrays.stream(numbers).forEach(node -> node(node).close());
    }

    void wipe(int node) throws IOException {
        kill(node);
        new ScratchDirectory(data(node)).close();
    }

    void isolate(int node) {
        for (int other : nodes.keySet()) {
            relay.cut(name(node), name(other));
            relay.cut(name(other), name(node));
        }
    }

    NodeStatus status(int... via) {
        try (ThreadedLogClient client = LogClients.connect(url(via), Duration.ofSeconds(90), true)) {
            return client.status(client.deadline()).await();
        }
    }

    NodeStatus awaitStatus(String what, Predicate<NodeStatus> test, int... via) throws InterruptedException {
        AtomicReference<NodeStatus> last = new AtomicReference<>();
        try (ThreadedLogClient client = LogClients.connect(url(via), Duration.ofSeconds(90), true)) {
            Eventually.holds(
                    what,
                    () -> test.test(last.updateAndGet(
                            old -> client.status(client.deadline()).await())));
            return last.get();
        } catch (AssertionError e) {
            throw new AssertionError("Not " + what + " but " + last.get() + "; see " + logs, e);
        }
    }

    /** Waits until exactly these nodes serve, with nothing left to copy. */
    NodeStatus awaitServing(int... numbers) throws InterruptedException {
        Set<Endpoint> expected = Arrays.stream(numbers).mapToObj(this::address).collect(Collectors.toSet());
        return awaitStatus("served by " + expected, status -> expected.equals(serving(status)), numbers);
    }

    static Set<Endpoint> serving(NodeStatus status) {
        return status.nodes().stream()
                .filter(node -> node.state() == NodeStatus.State.SERVING)
                .map(node -> node.member().address())
                .collect(Collectors.toSet());
    }

    MemberStatus memberAt(NodeStatus status, int node) {
        return status.nodes().stream()
                .filter(member -> member.member().standing() != Member.Standing.REMOVED)
                .filter(member -> member.member().address().equals(address(node)))
                .findAny()
                .orElseThrow();
    }

    int sequencer(int... among) throws InterruptedException {
        NodeStatus status = awaitServing(among);
        return Arrays.stream(among)
                .filter(node -> memberAt(status, node).sequencer())
                .findAny()
                .orElseThrow();
    }

    int zooKeeperLeader(int... among) throws InterruptedException {
        AtomicInteger leader = new AtomicInteger();
        Eventually.holds(
                "ZooKeeper has a leader",
                () -> Arrays.stream(among).anyMatch(node -> {
                    leader.set(node);
                    return node(node).zooKeeperMode().equals("leader");
                }));
        return leader.get();
    }

    /** Waits until the embedded ZooKeeper's voters are exactly these nodes, and all of them serve. */
    void awaitVotes(int... voters) throws InterruptedException {
        Eventually.holds(
                "the votes are with " + addresses(voters) + "; see " + logs,
                () -> Arrays.stream(voters).allMatch(node -> {
                    String conf = node(node).zooKeeperMode().isEmpty() ? "" : committedVoters(node);
                    return conf.lines()
                                            .filter(line -> line.startsWith("server."))
                                            .count()
                                    == voters.length
                            && conf.contains("server." + seat(node)[1] + "=")
                            && Arrays.stream(voters)
                                    .allMatch(other ->
                                            conf.contains(address(other).host() + ":" + (port(other) + 2)));
                }));
    }

    private String committedVoters(int node) {
        return seat(node)[3];
    }

    private String[] seat(int node) {
        try {
            return Files.readString(data(node).resolve("zookeeper/seat")).split("\n\n", -1);
        } catch (IOException e) {
            return new String[] {"", "", "", ""};
        }
    }

    void awaitLog(int node, String text) throws InterruptedException {
        Eventually.holds(name(node) + " says '" + text + "' in " + logs, () -> {
            try {
                return node(node).log().contains(text);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    @Override
    public void close() {
        nodes.values().forEach(NodeProcess::close);
        relay.close();
        ports.forEach(PortBlock::close);
    }
}

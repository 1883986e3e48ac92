package dev.plait.integration.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.integration.process.Programs;
import dev.plait.protocol.internal.message.NodeStatus;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.server.internal.PortBlock;
import dev.plait.server.internal.zookeeper.Ports;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.junit.jupiter.api.Test;

/** The ways to start a cluster. */
class SetupTest extends WithCluster {
    @Test
    void dedicatedRolesOnTheUsersOwnZooKeeper() throws Exception {
        int port = closeLater(PortBlock.take()).first();
        ServerCnxnFactory connections =
                ServerCnxnFactory.createFactory(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 100);
        Path data = Files.createDirectory(directory.resolve("zookeeper"));
        ZooKeeperServer zooKeeper = new ZooKeeperServer(data.toFile(), data.toFile(), 500);
        connections.startup(zooKeeper);
        closeLater(connections::shutdown);

        Cluster cluster = cluster();
        cluster.options("--zookeeper", "127.0.0.1:" + port + "/apps/one");
        cluster.launch(0, "--roles", "Sequencer");
        cluster.launch(1, "--roles", "log-unit");
        cluster.launch(2, "--roles", "LOG_UNIT");
        cluster.launch(3, "--roles", " log-unit, sequencer");
        NodeStatus status = cluster.awaitServing(0, 1, 2, 3);
        assertThat(cluster.memberAt(status, 0).shards()).isZero();
        assertThat(zooKeeper.getZKDatabase().getNode("/apps/one/plait/layout")).isNotNull();
        assertThat(cluster.data(0).resolve("zookeeper")).doesNotExist();

        Load load = load(cluster, 0, 1);
        int first = cluster.sequencer(0, 1, 2, 3);
        assertThat(first).isIn(0, 3);
        cluster.kill(first);
        assertThat(cluster.sequencer(1, 2, 3 - first)).isEqualTo(3 - first);
        load.finish(cluster.url(2));

        // It is off the data path, but no fault heals without it.
        connections.shutdown();
        new Ledger().write(cluster.url(1), 10, 10);
        cluster.kill(1);
        cluster.awaitLog(2, "ZooKeeper cannot be reached (127.0.0.1:" + port + " is down)");
    }

    @Test
    void seedsStartInAnyOrderAndSpelling() throws Exception {
        Cluster cluster = cluster();
        IntFunction<String> seed = node -> "LocalHost:" + cluster.port(node);
        cluster.launch(2, "--seeds", seed.apply(2) + " , " + seed.apply(0) + "," + seed.apply(1) + ",");
        cluster.awaitLog(2, "cannot reach");
        assertThat(cluster.node(2).log()).contains("localhost:" + cluster.port(0), "localhost:" + cluster.port(1));
        assertThat(cluster.node(2).terminate()).isZero();

        cluster.launch(2, "--seeds", seed.apply(2), seed.apply(1), seed.apply(0));
        cluster.options(
                "--seeds",
                IntStream.range(0, 3)
                        .mapToObj(seed)
                        .collect(Collectors.joining(","))
                        .toLowerCase(Locale.ROOT));
        cluster.start(0, 1);
        cluster.node(2).awaitReady();
        cluster.awaitStatus("whole", status -> Cluster.serving(status).size() == 3, 0);
        assertThat(plait("status", "--json", "--url", cluster.url(0)).out())
                .contains(
                        "\"copies\": 3",
                        "\"nodes\": [{\"id\": \"",
                        "\"address\": \"localhost:" + cluster.port(2) + "\"")
                .hasLineCount(1);

        try (Plait plait =
                Plait.builder(cluster.url(0)).timeout(Duration.ofSeconds(5)).connect()) {
            cluster.kill(1, 2);
            assertThatThrownBy(() -> plait.log().append("stream", new byte[1]))
                    .isInstanceOf(PlaitException.class)
                    .hasMessageContaining("localhost:" + cluster.port(1));
        }
        Programs.Result status = plait("status", "--url", cluster.url(0));
        assertThat(status.status()).isOne();
        assertThat(status.err()).contains("2 log units", "localhost:" + cluster.port(2));
    }

    @Test
    void aNodeIsReachedByTheAddressThatItAdvertises() throws Exception {
        Cluster cluster = cluster();
        for (int node = 0; node < 2; node++) {
            for (int offset = 0; offset <= Ports.COUNT; offset++) {
                cluster.relay.route(
                        "anyone",
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), cluster.port(node + 2) + offset),
                        Cluster.name(node),
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), cluster.port(node) + offset));
            }
            cluster.launch(node, "--seeds", cluster.addresses(2, 3), "--advertise", cluster.addresses(node + 2));
        }
        cluster.awaitServing(2, 3);
        Ledger ledger = new Ledger();
        ledger.write(cluster.url(2), 100, 10);

        // Whichever has the lower id in ZooKeeper has to be called back.
        for (int node = 0; node < 2; node++) {
            cluster.kill(node);
            cluster.launch(node, "--seeds", cluster.addresses(2, 3), "--advertise", cluster.addresses(node + 2))
                    .awaitReady();
        }
        ledger.assertAllIn(cluster.url(3));
    }

    @Test
    void aLocalClusterServesAndLeavesNothingBehind() throws Exception {
        Path temporary = Files.createDirectory(directory.resolve("tmp"));
        Process parent = new ProcessBuilder(Programs.java(
                        Programs.THIS_JDK,
                        "-Djava.io.tmpdir=" + temporary,
                        "dev.plait.cli.Main",
                        "cluster",
                        "local",
                        "--nodes",
                        "3",
                        "--port",
                        "0"))
                .redirectError(directory.resolve("local.log").toFile())
                .start();
        closeLater(parent::destroyForcibly);
        String line = parent.inputReader(UTF_8).readLine();
        assertThat(line).as(Files.readString(directory.resolve("local.log"))).startsWith("ready plait://");
        List<ProcessHandle> nodes = parent.children().toList();
        assertThat(nodes).hasSize(3);

        Ledger ledger = new Ledger();
        ledger.write(line.substring("ready ".length()), 100, 10);
        nodes.get(0).destroyForcibly();
        ledger.assertAllIn(line.substring("ready ".length()));

        parent.toHandle().destroy();
        assertThat(parent.waitFor()).isZero();
        assertThat(nodes).noneMatch(ProcessHandle::isAlive);
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void anEmbeddedStoreLoadsNoZooKeeper() throws Exception {
        Programs.Result demo = Programs.run(
                directory, Programs.java(Programs.THIS_JDK, "-verbose:class", "dev.plait.cli.Main", "demo"));
        assertThat(demo.status()).isZero();
        assertThat(demo.out())
                .contains("dev.plait.server.internal.RunningNode ")
                .doesNotContain("] org.apache.");
    }
}

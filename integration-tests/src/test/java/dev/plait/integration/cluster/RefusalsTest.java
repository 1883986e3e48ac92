package dev.plait.integration.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.benchmarks.internal.NodeProcess;
import dev.plait.cli.internal.Commands;
import dev.plait.integration.log.RawClient;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.Message.PeerHello;
import dev.plait.runtime.Plait;
import dev.plait.runtime.StorageException;
import dev.plait.server.PlaitServer;
import dev.plait.server.internal.PortBlock;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusalsTest extends WithCluster {
    @Test
    void nodesThatDoNotBelongAreRefusedAndDisturbNothing() throws Exception {
        Cluster cluster = cluster();
        cluster.found(0, 1);
        Ledger ledger = new Ledger();
        ledger.write(cluster.url(0), 100, 10);
        cluster.node(1).terminate();
        copy(cluster.data(1), cluster.data(2));
        cluster.start(1);
        cluster.awaitServing(0, 1);

        assertRefused(cluster.launch(2), "same identity");

        new Ledger().write("file:" + cluster.data(3), 1, 10);
        assertRefused(cluster.launch(3), "belongs to cluster");
        assertThat(cluster.data(3).resolve("zookeeper")).doesNotExist();
        Plait.connect("file:" + cluster.data(3)).close();

        cluster.options("--seeds", cluster.addresses(0, 1, 4));
        assertRefused(cluster.launch(4), "The seeds differ");

        ledger.assertAllIn(cluster.url(1));
        assertThat(cluster.awaitServing(0, 1).nodes()).hasSize(2);

        cluster.kill(0, 1);
        assertThatThrownBy(() -> Plait.connect("file:" + cluster.data(0)))
                .isInstanceOf(StorageException.class)
                .hasMessageContaining("belongs to a cluster");
    }

    @Test
    void aNodeDoesNotJoinAClusterOfAnotherProtocolVersion() throws Exception {
        Cluster cluster = cluster();
        ServerSocket seed = closeLater(new ServerSocket(cluster.port(0), 50, InetAddress.getLoopbackAddress()));
        Member member = new Member(new NodeId(new UUID(1, 1)), cluster.address(0), true, true, Member.Standing.STAYING);
        byte[] hello = RawClient.frame(
                new PeerHello(98, 99, member, 1, new UUID(2, 2), true, List.of(member.address()), true, 1));
        new Thread(() -> greetAll(seed, hello)).start();
        assertRefused(cluster.launch(1, "--seeds", cluster.addresses(0)), "speaks protocol versions 98 to 99");
    }

    private static void greetAll(ServerSocket server, byte[] hello) {
        while (!server.isClosed()) {
            try (Socket caller = server.accept()) {
                caller.getOutputStream().write(hello);
                caller.getInputStream().readAllBytes();
            } catch (IOException ignored) {
                // The caller has given up, or the test is over.
            }
        }
    }

    private static void assertRefused(NodeProcess node, String reason) throws IOException {
        assertThat(node.awaitExit()).isOne();
        assertThat(node.log()).contains(reason).doesNotContain("\tat ");
    }

    private static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> paths = Files.walk(from)) {
            for (Path path : paths.toList()) {
                Files.copy(path, to.resolve(from.relativize(path)));
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            server --data DIR --seeds localhost                      | 2 | is not HOST:PORT
            server --data DIR --seeds ,                              | 2 | Name 1 to 64 seeds
            server --data DIR --seeds 0.0.0.0:7400                   | 2 | cannot connect to
            server --data DIR --zookeeper zk://a:2181                | 2 | is a URL
            server --data DIR --roles leader                         | 2 | is no role
            server --data DIR --copies 1                             | 2 | from 2 to
            server --data DIR --catch-up-rate fast                   | 2 | is not a size
            server --data DIR --advertise localhost:0                | 2 | cannot connect to
            server --data DIR --listen SELF --roles sequencer        | 1 | Add seeds
            server --data DIR --listen SELF --seeds SELF,NEXT        | 1 | too close
            cluster local --nodes 1                                  | 2 | from 2 to
            cluster local --port 0 --data DIR                        | 2 | remembers its seeds
            recover --force DIR                                      | 2 | needs --data
            recover DIR                                              | 1 | not a Plait data directory
            node remove --url mem: SELF                              | 1 | stands alone
            """)
    void aMistakeInACommandIsNamed(String command, int status, String message) {
        PortBlock ports = closeLater(PortBlock.take());
        Path data = directory.resolve("data");
        StringWriter err = new StringWriter();
        String[] arguments = Arrays.stream(command.split(" ", -1))
                .map(word -> word.equals("DIR")
                        ? data.toString()
                        : word.replace("SELF", ports.endpoint().toString())
                                .replace("NEXT", "127.0.0.1:" + (ports.first() + 1)))
                .toArray(String[]::new);
        assertThat(Commands.of(dev.plait.cli.Main.class)
                        .setErr(new PrintWriter(err, true))
                        .execute(arguments))
                .isEqualTo(status);
        assertThat(err.toString()).contains(message).doesNotContain("\tat ");
        assertThat(data).doesNotExist();
    }

    @Test
    void aTakenPortAboveTheNodesOwnIsFoundAtOnce() throws IOException {
        PortBlock ports = closeLater(PortBlock.take());
        closeLater(new ServerSocket(ports.first() + 2, 1, InetAddress.getLoopbackAddress()));
        String self = ports.endpoint().toString();
        assertThatThrownBy(PlaitServer.builder().data(directory).listen(self).seeds(self)::launch)
                .hasMessageContaining("Cannot listen on 127.0.0.1:" + (ports.first() + 2));
        assertThat(directory).isEmptyDirectory();
    }
}

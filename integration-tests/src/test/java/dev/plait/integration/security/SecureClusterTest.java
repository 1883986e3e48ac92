package dev.plait.integration.security;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.integration.process.Programs;
import dev.plait.objects.SharedCounter;
import dev.plait.protocol.internal.message.NodeStatus;
import dev.plait.runtime.Plait;
import dev.plait.runtime.internal.client.LogClients;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import dev.plait.server.PlaitServer;
import dev.plait.server.internal.PortBlock;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag(Programs.ALONE)
class SecureClusterTest {
    @TempDir
    Path directory;

    private final List<PortBlock> ports =
            Stream.generate(PortBlock::take).limit(3).toList();
    private final List<PlaitServer> servers = new ArrayList<>();

    @AfterEach
    void stop() {
        servers.forEach(PlaitServer::close);
        ports.forEach(PortBlock::close);
    }

    @Test
    void everyPortAdmitsOnlyWhomItShouldAndARevokedNodeIsLeftOut() throws Throwable {
        Pki pki = new Pki(directory);
        String seeds = ports.stream().map(block -> block.endpoint().toString()).collect(Collectors.joining(","));
        List<Path> nodes =
                IntStream.range(0, 3).mapToObj(i -> pki.node("node" + i)).toList();
        IntFunction<PlaitServer.Builder> settings = i -> PlaitServer.builder()
                .data(directory.resolve("data" + i))
                .listen(ports.get(i).endpoint().toString())
                .seeds(seeds)
                .sync(false)
                .tls(nodes.get(i));
        IntStream.range(0, 3).forEach(i -> servers.add(settings.apply(i).launch()));
        for (PlaitServer server : servers) {
            assertThat(server.awaitReady()).isTrue();
        }
        servers.get(2).close();
        servers.set(2, settings.apply(2).start());

        Path admin = pki.issue("admin", "--admin *");
        int first = ports.get(0).first();
        Caller idle = Caller.anonymous(ports.get(1).first() + 1, pki);
        ((SSLSocket) idle.socket).startHandshake();
        try (Caller caller = Caller.with(first, admin)) {
            EveryRequestTest.assertDenied(caller.ask(EveryRequestTest.peerHello()), "is not a node's");
        }
        try (Caller node = Caller.with(first + 1, nodes.get(1))) {
            assertThat(answerTo("srvr", node)).contains("Mode: ");
        }
        for (Caller outsider : List.of(
                Caller.withoutTls(first + 1), Caller.anonymous(first + 1, pki), Caller.with(first + 1, admin))) {
            try (outsider) {
                assertThat(answerTo("srvr", outsider)).doesNotContain("Mode: ");
            }
        }
        int quorumPorts = 0;
        for (PortBlock block : ports) {
            assertOnlyNodesStay(block.first() + 3, pki, admin, nodes.get(1));
            try {
                assertOnlyNodesStay(block.first() + 2, pki, admin, nodes.get(1));
                quorumPorts++;
            } catch (ConnectException notTheLeader) {
                // Only the leader listens there.
            }
        }
        assertThat(quorumPorts).isPositive();

        try (Plait shop = Pki.connect("plait://" + seeds, pki.issue("shop", "--write shop/"));
                ThreadedLogClient operator =
                        LogClients.connect("plait://" + seeds + "?tls=" + admin, Duration.ofSeconds(30), true)) {
            SharedCounter counter = SharedCounter.open(shop, "shop/counter");
            int[] added = {0};
            pki.revoke("node0", nodes.get(1), nodes.get(2), directory.resolve("shop"), admin);
            // Going on takes a new epoch, and so ZooKeeper's three ports, and the fencing of a writer with few rights.
            Pki.eventually(() -> {
                assertThat(counter.addAndGet(1)).isEqualTo(++added[0]);
                assertThat(operator.status(operator.deadline()).await().nodes())
                        .filteredOn(node -> node.state() == NodeStatus.State.DOWN)
                        .extracting(node -> node.member().address())
                        .containsExactly(ports.get(0).endpoint());
            });
            assertThat(counter.addAndGet(1)).isEqualTo(++added[0]);
            Pki.eventually(() -> {
                try (Caller asking = Caller.with(first + 1, nodes.get(0))) {
                    assertThat(answerTo("srvr", asking)).contains("not currently serving");
                }
            });
        }
        try (idle) {
            assertThat(idle.next())
                    .as("a stranger that says nothing is dropped")
                    .isNull();
        }
    }

    private static String answerTo(String word, Caller caller) throws IOException {
        try {
            caller.socket.getOutputStream().write(word.getBytes(US_ASCII));
            caller.socket.getOutputStream().write("\n".getBytes(US_ASCII));
            return new String(caller.socket.getInputStream().readAllBytes(), US_ASCII);
        } catch (SocketException | SSLException e) {
            return "";
        }
    }

    /** ZooKeeper waits at least a second for the rest of a greeting, unless the connection is refused. */
    private static void assertOnlyNodesStay(int port, Pki pki, Path admin, Path node) throws Exception {
        assertThat(stays(Caller.with(port, node))).isTrue();
        assertThat(stays(Caller.withoutTls(port))).isFalse();
        assertThat(stays(Caller.anonymous(port, pki))).isFalse();
        assertThat(stays(Caller.with(port, admin))).isFalse();
    }

    private static boolean stays(Caller caller) throws IOException {
        try (caller) {
            caller.socket.getOutputStream().write(new byte[5]);
            caller.socket.setSoTimeout(500);
            return caller.socket.getInputStream().read() >= 0;
        } catch (SocketTimeoutException e) {
            return true;
        } catch (SocketException | SSLException e) {
            return false;
        }
    }
}

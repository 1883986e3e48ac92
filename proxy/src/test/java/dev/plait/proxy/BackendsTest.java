package dev.plait.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;

class BackendsTest extends WithProxy {
    @Test
    void eachClientGoesToTheBackendWithTheFewest() throws Exception {
        String b = backend(named('b'));
        start(route(ECDSA, backend(named('a'))).backend(b).backend(backend(named('c'))));
        Map<Character, List<SSLSocket>> open = new TreeMap<>();
        for (int i = 0; i < 6; i++) {
            SSLSocket client = connect();
            open.computeIfAbsent((char) client.getInputStream().read(), name -> new ArrayList<>())
                    .add(client);
        }
        assertThat(open.values()).extracting(List::size).containsExactly(2, 2, 2);
        for (SSLSocket client : open.get('b')) {
            client.close();
        }
        awaitMetric("backend_connections{backend=\"" + b + "\"}", 0);
        proxy.update(proxy.config());
        for (int i = 0; i < 2; i++) {
            assertThat((char) connect().getInputStream().read())
                    .as("the counts outlast an update")
                    .isEqualTo('b');
        }
    }

    @Test
    void deadBackendCostsNoClientWhileAnotherLives() throws Exception {
        String dead = deadBackend();
        start(route(ECDSA, dead).backend(backend(ECHO)));
        for (int i = 0; i < 4; i++) {
            echoes(connect());
        }
        assertThat(metric(up(dead))).isZero();
    }

    @Test
    void withoutBackendEachClientIsClosedUntilItReturns() throws Exception {
        ServerSocket listener = listen(0, ECHO);
        start(route(ECDSA, "localhost:" + listener.getLocalPort()));
        echoes(connect());
        listener.close();
        SSLSocket refused = connect();
        refused.startHandshake();
        awaitEnded("no_backend", 1);
        listen(listener.getLocalPort(), ECHO);
        echoes(connect());
    }

    @Test
    void backendThatNeverAnswersIsGivenUpAndTheUploadKept() throws Exception {
        ServerSocket full = closing(new ServerSocket(0, 1, LOOPBACK));
        // Once the backlog is full, the kernel ignores further attempts.
        for (int i = 0; i < 4; i++) {
            java.nio.channels.SocketChannel filler = closing(java.nio.channels.SocketChannel.open());
            filler.configureBlocking(false);
            filler.connect(full.getLocalSocketAddress());
        }
        String silent = "127.0.0.1:" + full.getLocalPort();
        builder.connectTimeout(Duration.ofSeconds(1));
        start(route(ECDSA, silent)
                .backend(backend(socket ->
                        socket.getOutputStream().write(socket.getInputStream().readAllBytes()))));
        byte[] upload = new byte[8 << 20];
        new Random(1).nextBytes(upload);
        SSLSocket client = connect();
        Future<?> sent = threads.submit(() -> {
            client.getOutputStream().write(upload);
            client.shutdownOutput();
            return null;
        });
        while (metric(up(silent)) == 1) {
            assertThat(bufferedBytes()).isLessThan(640 << 10);
            Thread.sleep(5);
        }
        sent.get();
        assertThat(Arrays.equals(client.getInputStream().readAllBytes(), upload))
                .isTrue();
    }

    @Test
    void healthChecksFindLossAndReturnWithoutAnyClient() throws Exception {
        BlockingQueue<byte[]> probes = new LinkedBlockingQueue<>();
        Service recording = socket -> probes.add(socket.getInputStream().readAllBytes());
        ServerSocket listener = listen(0, recording);
        String address = "127.0.0.1:" + listener.getLocalPort();
        builder.healthInterval(Duration.ofMillis(20));
        start(route(ECDSA, address).proxyProtocol(true));
        assertThat(HexFormat.of().formatHex(probes.take()))
                .as("a LOCAL header")
                .isEqualTo("0d0a0d0a000d0a515549540a20000000");
        listener.close();
        awaitMetric(up(address), 0);
        listen(listener.getLocalPort(), recording);
        awaitMetric(up(address), 1);
    }

    /** A port that is taken, and refuses. */
    private String deadBackend() throws IOException {
        Socket holder = closing(new Socket());
        holder.bind(new InetSocketAddress(LOOPBACK, 0));
        return "127.0.0.1:" + holder.getLocalPort();
    }

    private static String up(String backend) {
        return "backend_up{backend=\"" + backend + "\"}";
    }

    @Test
    void manyBackendsAreAllCheckedOnFewThreads() throws Exception {
        List<ServerSocket> listeners = new ArrayList<>();
        Route.RouteBuilder route = Route.builder().identity(ECDSA);
        for (int i = 0; i < 200; i++) {
            listeners.add(closing(new ServerSocket(0, 50, LOOPBACK)));
            route.backend("127.0.0.1:" + listeners.get(i).getLocalPort());
        }
        builder.healthInterval(Duration.ofMillis(100));
        start(route);
        for (ServerSocket listener : listeners) {
            listener.setSoTimeout(30_000);
            listener.accept().close();
        }
        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> thread.getName().startsWith("plait-proxy-probe"))
                .hasSizeLessThanOrEqualTo(64);
        proxy.close();
    }
}

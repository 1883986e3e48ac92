package dev.plait.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;

/** Backends and a proxy on loopback. After each test, the proxy must have let go of every connection and buffer. */
abstract class WithProxy {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    static final Identity RSA = Pki.rsa("rsa").identity();
    static final Identity ECDSA = Pki.ecdsa("ecdsa").identity();

    private static final long NETTYS_OWN_BYTES;

    static {
        assertThat(ByteBufAllocator.DEFAULT).isSameAs(UnpooledByteBufAllocator.DEFAULT);
        // This class holds some buffers for good.
        var unused = new io.netty.handler.codec.http.HttpResponseEncoder();
        NETTYS_OWN_BYTES = UnpooledByteBufAllocator.DEFAULT.metric().usedDirectMemory();
    }

    interface Service {
        void serve(Socket socket) throws Exception;
    }

    static final Service ECHO = socket -> socket.getInputStream().transferTo(socket.getOutputStream());

    final ExecutorService threads = Executors.newCachedThreadPool();
    final TlsProxy.Builder builder =
            TlsProxy.builder().listen("127.0.0.1:0").threads(2).healthInterval(Duration.ofHours(1));
    private final Deque<AutoCloseable> resources = new ConcurrentLinkedDeque<>();
    /** The collector would close one that a test leaves idle. */
    final Queue<SSLSocket> clients = new ConcurrentLinkedQueue<>();

    TlsProxy proxy;

    @AfterEach
    void closeAll() throws Exception {
        try {
            for (AutoCloseable resource : resources) {
                resource.close();
            }
            if (proxy != null) {
                awaitMetric("connections", 0);
                assertThat(ended("internal_error")).isZero();
            }
        } finally {
            threads.shutdownNow();
            if (proxy != null) {
                proxy.close();
            }
        }
        eventually("buffers are released", () -> bufferedBytes() == 0);
    }

    /** The build selects the unpooled allocator for tests, which counts exactly. */
    static long bufferedBytes() {
        return UnpooledByteBufAllocator.DEFAULT.metric().usedDirectMemory() - NETTYS_OWN_BYTES;
    }

    <T extends AutoCloseable> T closing(T resource) {
        resources.push(resource);
        return resource;
    }

    String backend(Service service) throws IOException {
        return "127.0.0.1:" + listen(0, service).getLocalPort();
    }

    ServerSocket listen(int port, Service service) throws IOException {
        ServerSocket listener = closing(new ServerSocket(port, 1000, LOOPBACK));
        threads.execute(() -> {
            try {
                while (true) {
                    Socket accepted = closing(listener.accept());
                    threads.execute(() -> {
                        try (accepted) {
                            service.serve(accepted);
                        } catch (Exception endedByTheTest) {
                            // The client's side shows whatever matters.
                        }
                    });
                }
            } catch (IOException | RejectedExecutionException closed) {
                // The test is over.
            }
        });
        return listener;
    }

    /** Says one byte, then echoes. */
    static Service named(char name) {
        return socket -> {
            socket.getOutputStream().write(name);
            ECHO.serve(socket);
        };
    }

    static Route.RouteBuilder route(Identity identity, String backend) {
        return Route.builder().identity(identity).backend(backend);
    }

    void start(Route.RouteBuilder... routes) {
        proxy = builder.start(ProxyConfig.of(
                Arrays.stream(routes).map(Route.RouteBuilder::build).toList()));
    }

    static int port(String address) {
        return Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
    }

    Socket plain() throws IOException {
        return plain(proxy);
    }

    Socket plain(TlsProxy to) throws IOException {
        Socket socket = closing(new Socket(LOOPBACK, port(to.address())));
        socket.setSoTimeout(60_000);
        socket.setTcpNoDelay(true);
        return socket;
    }

    SSLSocket connect() throws Exception {
        return connect(Pki.client(null), "TLSv1.3", null);
    }

    SSLSocket connect(SSLContext client, String version, String serverName) throws IOException {
        return over(plain(), client, version, serverName);
    }

    SSLSocket over(Socket socket, SSLContext client, String version, String serverName) throws IOException {
        SSLSocket tls = (SSLSocket) client.getSocketFactory().createSocket(socket, "proxy", 443, true);
        SSLParameters parameters = tls.getSSLParameters();
        parameters.setProtocols(new String[] {version});
        parameters.setServerNames(serverName == null ? List.of() : List.of(new SNIHostName(serverName)));
        tls.setSSLParameters(parameters);
        clients.add(tls);
        return tls;
    }

    static SSLSocket echoes(SSLSocket socket) throws IOException {
        socket.getOutputStream().write("ping".getBytes(UTF_8));
        assertThat(socket.getInputStream().readNBytes(4)).asString(UTF_8).isEqualTo("ping");
        return socket;
    }

    static String peer(SSLSocket socket) throws IOException {
        socket.startHandshake();
        return socket.getSession().getPeerPrincipal().getName();
    }

    String served(String host) {
        try (SSLSocket socket = connect(Pki.client(null), "TLSv1.3", host)) {
            return peer(socket);
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    long metric(String name) {
        String prefix = "plait_proxy_" + name + " ";
        return Long.parseLong(proxy.metrics()
                .lines()
                .filter(line -> line.startsWith(prefix))
                .findFirst()
                .orElseThrow()
                .substring(prefix.length()));
    }

    long ended(String outcome) {
        return metric("connections_ended_total{outcome=\"" + outcome + "\"}");
    }

    void awaitEnded(String outcome, long count) throws InterruptedException {
        awaitMetric("connections_ended_total{outcome=\"" + outcome + "\"}", count);
    }

    void awaitMetric(String name, long value) throws InterruptedException {
        try {
            eventually(name + " is " + value, () -> metric(name) == value);
        } catch (AssertionError e) {
            throw new AssertionError(e.getMessage() + "\n" + proxy.metrics().replaceAll("(?m)^(#.*|.* 0)\n", ""), e);
        }
    }

    static void eventually(String what, BooleanSupplier holds) throws InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
        while (!holds.getAsBoolean()) {
            assertThat(System.nanoTime() - deadline).as(what).isNegative();
            Thread.sleep(5);
        }
    }
}

package dev.plait.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.haproxy.HAProxyMessage;
import io.netty.handler.codec.haproxy.HAProxyMessageDecoder;
import io.netty.handler.codec.haproxy.HAProxySSLTLV;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.KeyPair;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HandshakeTest extends WithProxy {
    private static final String RESUMED = "handshakes_total{kind=\"resumed\"}";

    @ParameterizedTest
    @CsvSource({
        "TLSv1.2,RSA,2048",
        "TLSv1.3,RSA,2048",
        "TLSv1.2,EC,256",
        "TLSv1.3,EC,256",
        "TLSv1.3,EC,384",
        "TLSv1.3,EC,521"
    })
    void sendsTheWholeChainAndResumes(String version, String kind, int bits) throws Exception {
        Pki own = Pki.issue(Pki.ISSUER, "own", kind.equals("RSA") ? Pki.RSA : Pki.generate(kind, bits), false, 30);
        start(route(own.identity(), backend(ECHO)));
        SSLContext client = Pki.client(null);
        SSLSession session = echoes(connect(client, version, null)).getSession();
        assertThat(session.getProtocol()).isEqualTo(version);
        assertThat(session.getPeerCertificates()).containsExactlyElementsOf(own.chain());
        assertThat(metric(RESUMED)).isZero();
        echoes(connect(client, version, null));
        assertThat(metric(RESUMED)).isOne();
    }

    @Test
    void prefersEcdsaAndServesRsaToThoseWhoNeedIt() throws Exception {
        start(route(RSA, backend(ECHO)).identity(ECDSA));
        assertThat(peer(connect())).isEqualTo("CN=ecdsa");
        SSLSocket old = connect(Pki.client(null), "TLSv1.2", null);
        old.setEnabledCipherSuites(new String[] {"TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"});
        assertThat(peer(old)).isEqualTo("CN=rsa");

        SSLSocket weak = connect(Pki.client(null), "TLSv1.2", null);
        weak.setEnabledCipherSuites(
                new String[] {"TLS_RSA_WITH_AES_128_GCM_SHA256", "TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA"});
        assertThatThrownBy(weak::startHandshake).hasMessageContaining("handshake_failure");
    }

    @Test
    void serverNamePicksCertificateAndBackend() throws Exception {
        start(
                route(Pki.ecdsa("exact").identity(), backend(named('e')))
                        .host("WWW.Example.com.")
                        .host("bücher.example"),
                route(Pki.ecdsa("wild").identity(), backend(named('w'))).host("*.example.com"),
                route(Pki.ecdsa("default").identity(), backend(named('d'))));
        for (String[] asked : new String[][] {
            {"www.EXAMPLE.com", "exact"}, {"xn--bcher-kva.example", "exact"}, {"a.example.com", "wild"},
            {"a.b.example.com", "default"}, {"example.com", "default"}, {null, "default"}
        }) {
            SSLSocket socket = connect(Pki.client(null), "TLSv1.3", asked[0]);
            assertThat(peer(socket)).as(asked[0]).isEqualTo("CN=" + asked[1]);
            assertThat((char) socket.getInputStream().read()).isEqualTo(asked[1].charAt(0));
        }
    }

    @Test
    void unknownNameWithoutDefaultRouteIsTold() throws Exception {
        start(route(ECDSA, backend(ECHO)).host("a.example"));
        assertThatThrownBy(connect(Pki.client(null), "TLSv1.3", "b.example")::startHandshake)
                .hasMessageContaining("unrecognized_name");
        awaitEnded("no_route", 1);
    }

    @Test
    void helloMayComeInTinyRecords() throws Exception {
        start(route(ECDSA, backend(ECHO)).host("a.example"));
        byte[] hello = hello("a.example");
        Socket socket = plain();
        for (int at = 5; at < hello.length; at += 3) {
            int length = Math.min(3, hello.length - at);
            socket.getOutputStream().write(new byte[] {22, 3, 3, 0, (byte) length});
            socket.getOutputStream().write(hello, at, length);
        }
        assertThat(socket.getInputStream().readNBytes(6))
                .as("a ServerHello")
                .startsWith(22)
                .endsWith(2);
    }

    @ParameterizedTest
    @CsvSource({"'http/1.1,h2',h2", "http/1.1,http/1.1", "imap,''"})
    void alpnFollowsTheRoutesOrder(String offered, String chosen) throws Exception {
        start(route(ECDSA, backend(ECHO)).protocol("h2").protocol("http/1.1"));
        assertThat(echoes(offering(connect(), offered.split(",", -1))).getApplicationProtocol())
                .isEqualTo(chosen);
    }

    @ParameterizedTest
    @CsvSource({"TLSv1.2,false", "TLSv1.3,false", "TLSv1.2,true", "TLSv1.3,true"})
    void onlyTrustedClientsReachTheBackend(String version, boolean optional) throws Exception {
        AtomicInteger reached = new AtomicInteger();
        start(route(ECDSA, backend(socket -> {
                    reached.incrementAndGet();
                    ECHO.serve(socket);
                }))
                .clientIssuer(Pki.ROOT.certificate())
                .clientCertificateOptional(optional));
        KeyPair keys = Pki.generate("EC", 256);
        List<Pki> refused = new ArrayList<>(List.of(
                Pki.issue(Pki.issue(null, "Root", keys, true, 30), "forged", keys, false, 30),
                Pki.issue(Pki.ISSUER, "expired", keys, false, -1),
                Pki.issue(Pki.ecdsa("no authority"), "below a leaf", keys, false, 30)));
        if (!optional) {
            refused.add(null);
        }
        for (Pki own : refused) {
            assertThatThrownBy(() -> echoes(connect(Pki.client(own), version, null)))
                    .isInstanceOf(IOException.class);
        }
        awaitEnded("handshake_failed", refused.size());
        assertThat(reached).hasValue(0);
        echoes(connect(Pki.client(Pki.rsa("alice")), version, null));
        if (optional) {
            echoes(connect(Pki.client(null), version, null));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void ticketDoesNotOutliveTheRulesForClients(String version) throws Exception {
        Route.RouteBuilder route = route(ECDSA, backend(ECHO));
        start(route);
        SSLContext client = Pki.client(null);
        echoes(connect(client, version, null));
        proxy.update(proxy.config()
                .withRoutes(List.of(route.clientIssuer(Pki.ROOT.certificate()).build())));
        assertThatThrownBy(() -> echoes(connect(client, version, null))).isInstanceOf(IOException.class);
        awaitEnded("handshake_failed", 1);
    }

    @Test
    void proxiesThatShareTicketKeysResumeEachOtherUntilTheKeyRetires() throws Exception {
        start(route(ECDSA, backend(ECHO)));
        TlsProxy other = closing(builder.start(proxy.config()));
        for (int rotations = 1; rotations <= 3; rotations++) {
            SSLContext client = Pki.client(null);
            Socket elsewhere = closing(new Socket(LOOPBACK, port(other.address())) {
                @Override
                public int getPort() {
                    // The client files its sessions by port.
                    return port(proxy.address());
                }
            });
            echoes(over(elsewhere, client, "TLSv1.3", null));
            proxy.update(proxy.config().withNewTicketKey());
            echoes(connect(client, "TLSv1.3", null));
            assertThat(metric(RESUMED)).isEqualTo(Math.min(rotations, 2));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1", "::1"})
    void proxyHeaderDescribesTheClient(String loopback) throws Exception {
        InetAddress address = InetAddress.getByName(loopback);
        org.junit.jupiter.api.Assumptions.assumeTrue(
                NetworkInterface.getByInetAddress(address) != null, "this machine lacks " + loopback);
        BlockingQueue<byte[]> headers = new LinkedBlockingQueue<>();
        builder.listen(loopback.contains(":") ? "[::1]:0" : "127.0.0.1:0");
        start(route(ECDSA, backend(socket -> {
                    ByteBuffer start = ByteBuffer.wrap(socket.getInputStream().readNBytes(16));
                    headers.add(org.bouncycastle.util.Arrays.concatenate(
                            start.array(), socket.getInputStream().readNBytes(start.getShort(14))));
                    ECHO.serve(socket);
                }))
                .proxyProtocol(true)
                .protocol("h2")
                .clientIssuer(Pki.ROOT.certificate()));

        SSLContext client = Pki.client(Pki.ecdsa("Zoë\\, B"));
        for (boolean resumed : new boolean[] {false, true}) {
            Socket socket = closing(new Socket(address, port(proxy.address())));
            echoes(offering(over(socket, client, "TLSv1.3", "a.example"), "h2"));
            EmbeddedChannel decoder = new EmbeddedChannel(new HAProxyMessageDecoder());
            decoder.writeInbound(Unpooled.wrappedBuffer(headers.take()));
            HAProxyMessage header = decoder.readInbound();
            assertThat(InetAddress.getByName(header.sourceAddress())).isEqualTo(address);
            assertThat(List.of(header.sourcePort(), header.destinationPort()))
                    .containsExactly(socket.getLocalPort(), socket.getPort());
            assertThat(header.tlvs())
                    .filteredOn(field -> !(field instanceof HAProxySSLTLV))
                    .extracting(field ->
                            field.typeByteValue() + " " + field.content().toString(UTF_8))
                    .contains("1 h2", "2 a.example", "33 TLSv1.3", "34 Zoë, B");
            HAProxySSLTLV tls = (HAProxySSLTLV) header.tlvs().get(2);
            assertThat(List.of(tls.verify(), (int) tls.client())).containsExactly(0, resumed ? 5 : 7);
        }
    }

    @Test
    void badClientsCostOnlyTheirOwnConnections() throws Exception {
        builder.handshakeTimeout(Duration.ofSeconds(3));
        start(route(ECDSA, backend(ECHO)));
        SSLSocket bystander = echoes(connect());
        byte[] hello = hello(null);
        byte[] noise = new byte[4096];
        new Random(1).nextBytes(noise);
        List<byte[]> refused = List.of(
                "GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8),
                noise,
                new byte[] {22, 3, 1, 0, 4, 1, 127, 0, 0},
                new byte[] {22, 9, 9, 0, 1, 0},
                org.bouncycastle.util.Arrays.concatenate(hello, noise));
        List<byte[]> stalled = List.of(new byte[0], Arrays.copyOf(hello, 40), hello);
        for (List<byte[]> inputs : List.of(refused, stalled)) {
            for (byte[] input : inputs) {
                plain().getOutputStream().write(input);
            }
        }
        plain().close();
        awaitEnded("handshake_abandoned", 1);
        awaitEnded("handshake_failed", refused.size());
        awaitEnded("handshake_timeout", stalled.size());
        assertThat(bufferedBytes()).isZero();
        echoes(bystander);
    }

    @Test
    void clientBeyondTheLimitIsClosedAtOnce() throws Exception {
        builder.maxConnections(2);
        start(route(ECDSA, backend(ECHO)));
        echoes(connect());
        SSLSocket second = echoes(connect());
        assertThat(plain().getInputStream().read()).isEqualTo(-1);
        awaitEnded("too_many_connections", 1);
        second.close();
        awaitMetric("connections", 1);
        echoes(connect());
    }

    private static SSLSocket offering(SSLSocket socket, String... protocols) {
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setApplicationProtocols(protocols);
        socket.setSSLParameters(parameters);
        return socket;
    }

    static byte[] hello(String serverName) throws Exception {
        SSLEngine engine = Pki.client(null).createSSLEngine(serverName, 443);
        engine.setUseClientMode(true);
        ByteBuffer out = ByteBuffer.allocate(1 << 15);
        engine.wrap(ByteBuffer.allocate(0), out);
        return Arrays.copyOf(out.array(), out.position());
    }
}

package dev.plait.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.codec.BatchedRsa;
import dev.plait.codec.JpegCodec;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.proxy.internal.Server;
import dev.plait.proxy.internal.Settings;
import dev.plait.proxy.internal.tls.Offload;
import io.netty.internal.tcnative.ResultCallback;
import java.io.ByteArrayOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real handshakes, signed by the kernel on emulated lanes. */
class OffloadTest extends WithProxy {
    private static final String ON_GPU = "batched_signatures_total";

    private final BatchedRsa rsa = closing(BatchedRsa.emulated());

    @BeforeAll
    static void requireLibrary() {
        if (System.getenv("CI") == null && JpegCodec.missingLibrary().isPresent()) {
            System.err.println("Skipped: " + JpegCodec.missingLibrary().get());
            Assumptions.abort(JpegCodec.missingLibrary().get());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void kernelSignsHandshakesAndSessionsResume(String version) throws Exception {
        builder.offload(rsa).offloadThreshold(1);
        start(route(RSA, backend(ECHO)).clientIssuer(Pki.ROOT.certificate()));
        SSLContext client = Pki.client(Pki.ecdsa("alice"));
        assertThat(echoes(connect(client, version, null)).getSession().getPeerCertificates())
                .containsExactlyElementsOf(RSA.chain());
        echoes(connect(client, version, null));
        assertThat(List.of(metric(ON_GPU), metric("handshakes_total{kind=\"resumed\"}")))
                .containsOnly(1L);
        assertThatThrownBy(() -> echoes(connect(
                        Pki.client(Pki.issue(null, "stranger", Pki.generate("EC", 256), false, 30)), version, null)))
                .isInstanceOf(IOException.class);
    }

    @Test
    void uploadMayArriveWithTheClientsCertificate() throws Exception {
        builder.offload(rsa).offloadThreshold(1);
        start(route(
                        RSA,
                        backend(socket -> socket.getOutputStream()
                                .write(socket.getInputStream().readAllBytes())))
                .clientIssuer(Pki.ROOT.certificate()));
        ByteArrayOutputStream held = new ByteArrayOutputStream();
        // Sends only when it is about to read, so the last flight and the upload go as one.
        Socket socket = closing(new Socket(LOOPBACK, port(proxy.address())) {
            @Override
            public OutputStream getOutputStream() {
                return held;
            }

            @Override
            public InputStream getInputStream() throws IOException {
                OutputStream out = super.getOutputStream();
                return new FilterInputStream(super.getInputStream()) {
                    @Override
                    public int read(byte[] bytes, int offset, int length) throws IOException {
                        if (in.available() == 0) {
                            held.writeTo(out);
                            held.reset();
                        }
                        return in.read(bytes, offset, length);
                    }
                };
            }

            @Override
            public void shutdownOutput() {}
        });
        byte[] upload = new byte[1 << 20];
        new Random(1).nextBytes(upload);
        SSLSocket client = over(socket, Pki.client(Pki.ecdsa("alice")), "TLSv1.3", null);
        client.getOutputStream().write(upload);
        client.shutdownOutput();
        assertThat(Arrays.equals(client.getInputStream().readAllBytes(), upload))
                .isTrue();
    }

    @Test
    void ecdsaIsStillPreferred() throws Exception {
        builder.offload(rsa).offloadThreshold(1);
        start(route(RSA, backend(ECHO)).identity(ECDSA));
        assertThat(peer(connect())).isEqualTo("CN=ecdsa");
        assertThat(metric(ON_GPU)).isZero();
        SSLSocket old = connect(Pki.client(null), "TLSv1.2", null);
        old.setEnabledCipherSuites(new String[] {"TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"});
        assertThat(peer(old)).isEqualTo("CN=rsa");
        assertThat(metric(ON_GPU)).isOne();
    }

    @Test
    void calibratedThresholdKeepsLightLoadOnTheCpuAndSendsBurstsAway() throws Exception {
        builder.offload(rsa).threads(1);
        start(route(RSA, backend(ECHO)));
        for (int i = 0; i < 20; i++) {
            echoes(connect());
        }
        assertThat(metric(ON_GPU)).isZero();

        byte[] hello = HandshakeTest.hello(null);
        while (metric(ON_GPU) == 0) {
            long before = metric("connections");
            List<Socket> burst = new ArrayList<>();
            for (int i = 0; i < 300; i++) {
                burst.add(plain());
            }
            awaitMetric("connections", before + burst.size());
            for (Socket socket : burst) {
                socket.getOutputStream().write(hello);
            }
            for (Socket socket : burst) {
                assertThat(socket.getInputStream().read()).isEqualTo(22);
                socket.close();
            }
            awaitMetric("connections", before);
        }
    }

    @Test
    void crowdBeyondTheEnginesBacklogIsLeftToBoringSsl() {
        Offload.Signer signer = new Offload(rsa::apply, key -> 3, 2, Duration.ofSeconds(1))
                .signerFor(route(RSA, "unused:1").build());
        List<Boolean> paid = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            signer.enter();
            paid.add(signer.pays());
        }
        assertThat(paid).containsExactly(false, true, true, false);
        signer.leave();
        assertThat(signer.pays()).isTrue();
    }

    @Test
    void failedGpuFailsNoHandshakeAndIsRested() throws Exception {
        builder.offload(rsa).offloadThreshold(1);
        start(route(RSA, backend(ECHO)));
        echoes(connect());
        rsa.close();
        echoes(connect());
        echoes(connect());
        assertThat(List.of(metric(ON_GPU), metric("batched_fallbacks_total"))).containsOnly(1L);
    }

    @Test
    void gpuThatHangsFailsNoHandshake() throws Exception {
        Offload offload =
                new Offload((key, block) -> new CompletableFuture<>(), rsa::backlog, 1, Duration.ofMillis(100));
        Duration minute = Duration.ofMinutes(1);
        Server server = new Server(
                new Settings(new Endpoint("127.0.0.1", 0), 1, 10, minute, minute, minute, minute, null, null, offload),
                ProxyConfig.of(List.of(route(RSA, backend(ECHO)).build())));
        closing(() -> server.stop(Duration.ZERO));
        try (Socket leaving = new Socket(LOOPBACK, port(server.address()))) {
            leaving.getOutputStream().write(HandshakeTest.hello(null));
            leaving.setSoLinger(true, 0);
        }
        echoes(over(closing(new Socket(LOOPBACK, port(server.address()))), Pki.client(null), "TLSv1.3", null));
        assertThat(offload.fallbacks()).isPositive();
    }

    @Test
    void failedBatchStartsNoThreadForEachSignature() throws Exception {
        Offload.Signer signer = new Offload(
                        (key, block) -> CompletableFuture.failedFuture(new IOException()),
                        rsa::backlog,
                        1,
                        Duration.ofSeconds(1))
                .signerFor(route(RSA, "unused:1").build());
        Set<Thread> signers = ConcurrentHashMap.newKeySet();
        CountDownLatch signed = new CountDownLatch(50);
        for (long i = signed.getCount(); i > 0; i--) {
            signer.sign(0, 0x0804, new byte[1], new ResultCallback<>() {
                @Override
                public void onSuccess(long ssl, byte[] signature) {
                    signers.add(Thread.currentThread());
                    signed.countDown();
                }

                @Override
                public void onError(long ssl, Throwable cause) {}
            });
        }
        assertThat(signed.await(30, TimeUnit.SECONDS)).isTrue();
        signers.remove(Thread.currentThread());
        assertThat(signers).allMatch(ForkJoinWorkerThread.class::isInstance);
    }

    @Test
    void gpuThatAnswersWronglyIsTriedOnceAndNeverUsed() {
        AtomicInteger trials = new AtomicInteger();
        Offload offload = new Offload(
                (key, block) -> {
                    trials.incrementAndGet();
                    return CompletableFuture.completedFuture(block);
                },
                rsa::backlog,
                null,
                Duration.ofSeconds(1));
        Route route = route(RSA, "unused:1").build();
        assertThat(offload.signerFor(route)).isNull();
        assertThat(offload.signerFor(route)).isNull();
        assertThat(trials).hasValue(1);
    }
}

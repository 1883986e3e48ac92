package dev.plait.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.net.ConnectException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.CRC32C;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RelayTest extends WithProxy {
    private static final int CHUNK = 100_003;
    /** Two directions, each with its backlog and a read, and a read in hand. */
    private static final long BOUND_BYTES = 640 << 10;

    @Test
    void gibibyteEachWayReachesSlowReadersIntact() throws Exception {
        long size = 1L << 30;
        CompletableFuture<Long> uploaded = new CompletableFuture<>();
        start(route(ECDSA, backend(socket -> {
            Future<Long> sent = threads.submit(() -> send(socket, size, 1));
            uploaded.complete(receiveSlowly(socket, size));
            sent.get();
        })));
        SSLSocket client = connect();
        client.startHandshake();
        Future<Long> sent = threads.submit(() -> send(client, size, 2));
        Future<Long> downloaded = threads.submit(() -> receiveSlowly(client, size));
        long mostBuffered = 0;
        while (!downloaded.isDone() || !sent.isDone()) {
            mostBuffered = Math.max(mostBuffered, bufferedBytes());
            Thread.sleep(2);
        }
        assertThat(downloaded.get()).isEqualTo(send(OutputStream.nullOutputStream(), size, 1));
        assertThat(uploaded.get()).isEqualTo(sent.get());
        assertThat(mostBuffered).as("the readers did hold it up").isBetween(64L << 10, BOUND_BYTES);
        awaitEnded("complete", 1);
        assertThat(List.of(metric("bytes_total{from=\"client\"}"), metric("bytes_total{from=\"backend\"}")))
                .containsOnly(size);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void backendAnswersAfterTheClientHasFinished(boolean closeNotify) throws Exception {
        start(route(
                ECDSA,
                backend(socket ->
                        socket.getOutputStream().write(socket.getInputStream().readAllBytes()))));
        byte[] request = new byte[300_000];
        new Random(1).nextBytes(request);
        Socket socket = closing(new Socket(LOOPBACK, port(proxy.address())) {
            @Override
            public void shutdownOutput() throws IOException {
                // Either signal alone must do.
                if (!closeNotify) {
                    super.shutdownOutput();
                }
            }
        });
        SSLSocket client = over(socket, Pki.client(null), "TLSv1.3", null);
        client.getOutputStream().write(request);
        (closeNotify ? client : socket).shutdownOutput();
        assertThat(client.getInputStream().readAllBytes()).isEqualTo(request);
        awaitEnded("complete", 1);
    }

    @Test
    void halfClosedClientMayReadSlowly() throws Exception {
        long size = 70 << 20;
        start(route(ECDSA, backend(socket -> {
            socket.getInputStream().readAllBytes();
            Thread.sleep(100);
            send(socket, size, 1);
        })));
        SSLSocket client = connect();
        client.startHandshake();
        client.shutdownOutput();
        Thread.sleep(300);
        assertThat(receiveSlowly(client, size)).isEqualTo(send(OutputStream.nullOutputStream(), size, 1));
    }

    @Test
    void clientGoesOnAfterTheBackendHasFinished() throws Exception {
        CompletableFuture<byte[]> received = new CompletableFuture<>();
        start(route(ECDSA, backend(socket -> {
            socket.shutdownOutput();
            received.complete(socket.getInputStream().readAllBytes());
        })));
        SSLSocket client = connect();
        assertThat(client.getInputStream().read()).isEqualTo(-1);
        client.getOutputStream().write("late".getBytes(UTF_8));
        client.shutdownOutput();
        assertThat(received.get()).asString(UTF_8).isEqualTo("late");
        awaitEnded("complete", 1);
    }

    /** A close_notify is a record of 24 bytes, and nothing else comes after the answer. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void onlyAnOrderlyEndGetsCloseNotify(boolean orderly) throws Exception {
        start(route(ECDSA, backend(socket -> {
            socket.getOutputStream().write(socket.getInputStream().readNBytes(4));
            socket.getInputStream().read();
            socket.setSoLinger(!orderly, 0);
        })));
        Socket socket = plain();
        echoes(over(socket, Pki.client(null), "TLSv1.3", null))
                .getOutputStream()
                .write(1);
        assertThat(socket.getInputStream().readAllBytes()).hasSize(orderly ? 24 : 0);
        socket.close();
        awaitEnded(orderly ? "complete" : "backend_reset", 1);
    }

    @Test
    void answerSurvivesBackendThatLeavesDuringAnUpload() throws Exception {
        start(route(ECDSA, backend(socket -> {
            socket.getInputStream().read();
            socket.getOutputStream().write("too large".getBytes(UTF_8));
        })));
        SSLSocket client = connect();
        client.getOutputStream().write(new byte[20 << 20]);
        assertThat(client.getInputStream().readNBytes(9)).asString(UTF_8).isEqualTo("too large");
    }

    @Test
    void forgedRecordResetsTheBackend() throws Exception {
        CompletableFuture<Throwable> end = new CompletableFuture<>();
        start(route(ECDSA, backend(socket -> end.complete(catchThrowable(() -> ECHO.serve(socket))))));
        Socket socket = plain();
        SSLSocket client = echoes(over(socket, Pki.client(null), "TLSv1.3", null));
        socket.getOutputStream().write(Arrays.copyOf(new byte[] {23, 3, 3, 0, 40}, 45));
        assertThatThrownBy(() -> client.getInputStream().read()).hasMessageContaining("bad_record_mac");
        assertThat(end.get()).hasMessageContaining("reset");
        awaitEnded("tls_error", 1);
    }

    @Test
    void keysCanBeUpdatedInMidStream() throws Exception {
        start(route(ECDSA, backend(ECHO)));
        SSLSocket client = echoes(connect());
        for (int i = 0; i < 3; i++) {
            client.startHandshake();
            echoes(client);
        }
    }

    @Test
    void clientThatNeverReadsHoldsLittleAndTimesOut() throws Exception {
        builder.idleTimeout(Duration.ofSeconds(2));
        start(route(ECDSA, backend(socket -> send(socket, Long.MAX_VALUE, 1))));
        connect().startHandshake();
        long mostBuffered = 0;
        while (ended("idle_timeout") == 0) {
            mostBuffered = Math.max(mostBuffered, bufferedBytes());
            Thread.sleep(5);
        }
        assertThat(mostBuffered).isBetween(1L, BOUND_BYTES);
    }

    @Test
    void trafficInOneDirectionIsNotIdleness() throws Exception {
        builder.idleTimeout(Duration.ofSeconds(2));
        start(route(ECDSA, backend(socket -> {
            for (int i = 0; i < 25; i++) {
                socket.getOutputStream().write(i);
                Thread.sleep(100);
            }
        })));
        assertThat(connect().getInputStream().readAllBytes()).hasSize(25);
    }

    @Test
    void vanishedClientFreesItsBackend() throws Exception {
        start(route(ECDSA, backend(socket -> send(socket, Long.MAX_VALUE, 1))));
        Socket socket = plain();
        over(socket, Pki.client(null), "TLSv1.3", null).getInputStream().read();
        socket.setSoLinger(true, 0);
        socket.close();
        awaitEnded("client_reset", 1);
    }

    /** epoll reports a reset socket whatever it is asked, and such a one may have nobody reading or writing it. */
    @Test
    void resetAfterHalfCloseDoesNotSpin() throws Exception {
        CountDownLatch finished = new CountDownLatch(1);
        start(route(ECDSA, backend(socket -> {
            ECHO.serve(socket);
            finished.countDown();
            Thread.sleep(60_000);
        })));
        Socket socket = plain();
        echoes(over(socket, Pki.client(null), "TLSv1.3", null)).shutdownOutput();
        finished.await();
        socket.setSoLinger(true, 0);
        socket.close();
        eventually("the event loops rest", () -> {
            long before = loopNanos();
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(300));
            return loopNanos() - before < TimeUnit.MILLISECONDS.toNanos(5);
        });
    }

    @Test
    void drainingFinishesOpenConnectionsAndTakesNoMore() throws Exception {
        start(route(ECDSA, backend(ECHO)));
        SSLSocket open = echoes(connect());
        Future<?> drained = threads.submit(() -> proxy.drain(Duration.ofMinutes(5)));
        eventually("the port closes", this::refusesConnections);
        echoes(open);
        assertThat(drained).isNotDone();
        open.close();
        drained.get();
        assertThat(ended("stopped")).isZero();
    }

    @Test
    void closingEndsADrain() throws Exception {
        start(route(ECDSA, backend(ECHO)));
        echoes(connect());
        Future<?> drained = threads.submit(() -> proxy.drain(Duration.ofDays(1)));
        eventually("the port closes", this::refusesConnections);
        proxy.close();
        drained.get();
        assertThat(ended("stopped")).isPositive();
    }

    private boolean refusesConnections() {
        return catchThrowable(() -> plain().close()) instanceof ConnectException;
    }

    @Test
    void drainingCutsWhatOutstaysIt() throws Exception {
        start(route(ECDSA, backend(ECHO)));
        echoes(connect());
        plain();
        awaitMetric("connections", 2);
        proxy.drain(Duration.ofMillis(50));
        assertThat(ended("stopped")).isEqualTo(2);
    }

    private static long loopNanos() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("plait-proxy-"))
                .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()))
                .sum();
    }

    private static long send(Socket socket, long size, int seed) throws IOException {
        long checksum = send(socket.getOutputStream(), size, seed);
        socket.shutdownOutput();
        return checksum;
    }

    private static long send(OutputStream out, long size, int seed) throws IOException {
        byte[] chunk = new byte[CHUNK];
        new Random(seed).nextBytes(chunk);
        CRC32C checksum = new CRC32C();
        for (long sent = 0; sent < size; sent += CHUNK) {
            int length = (int) Math.min(CHUNK, size - sent);
            ByteBuffer.wrap(chunk).putLong(sent);
            checksum.update(chunk, 0, length);
            out.write(chunk, 0, length);
        }
        return checksum.getValue();
    }

    /** Rests long enough, every 64 MiB, for all buffers on the way to fill. */
    private static long receiveSlowly(Socket socket, long size) throws Exception {
        byte[] chunk = new byte[CHUNK];
        CRC32C checksum = new CRC32C();
        long received = 0;
        for (int length; (length = socket.getInputStream().read(chunk)) >= 0; received += length) {
            checksum.update(chunk, 0, length);
            if (received >> 26 != (received + length) >> 26) {
                Thread.sleep(150);
            }
        }
        return received == size ? checksum.getValue() : -received;
    }
}

package dev.plait.proxy.internal.tls;

import dev.plait.codec.BatchedRsa;
import dev.plait.codec.RsaException;
import dev.plait.codec.RsaPadding;
import dev.plait.proxy.Identity;
import dev.plait.proxy.Route;
import dev.plait.proxy.TicketKey;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.internal.tcnative.AsyncSSLPrivateKeyMethod;
import io.netty.internal.tcnative.ResultCallback;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.interfaces.RSAPrivateCrtKey;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.ToIntFunction;
import javax.crypto.Cipher;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * SSLShader's opportunistic offload, to a GPU or the vector unit. A handshake counts as waiting from its ClientHello to
 * its signature. While fewer wait than one core could sign during a trip to the engine, BoringSSL signs them; from there
 * on the engine is the quicker. When it fails or stalls, the JDK signs what was sent to it, and it gets no more for a while.
 * The JDK is the slowest of the three, so a mere crowd must not look like a stall: BoringSSL signs beyond the backlog.
 */
public final class Offload {
    private static final Logger LOG = LoggerFactory.getLogger(Offload.class);
    private static final long REST_SECONDS = 10;
    private static final int TRIALS = 5;

    /** The threshold after a failed trial. It is remembered, or a GPU that hangs would hold up each route in turn. */
    private static final int NEVER = -1;

    /** {@link BatchedRsa#apply}. */
    public interface Engine {
        CompletableFuture<byte[]> apply(BatchedRsa.Key key, byte[] block);
    }

    private final Engine engine;
    private final ToIntFunction<BatchedRsa.Key> backlog;
    private final long patienceMillis;
    private final @Nullable Integer fixedThreshold;
    private final Map<Integer, Integer> thresholdByBits = new ConcurrentHashMap<>();
    private final AtomicInteger waiting = new AtomicInteger();
    private final LongAdder signed = new LongAdder();
    private final LongAdder fallbacks = new LongAdder();
    private final AtomicLong restUntilNanos = new AtomicLong(System.nanoTime());

    /** Without a threshold, one is calibrated for each size of key. */
    public Offload(
            Engine engine, ToIntFunction<BatchedRsa.Key> backlog, @Nullable Integer threshold, Duration patience) {
        this.engine = engine;
        this.backlog = backlog;
        this.fixedThreshold = threshold;
        this.patienceMillis = patience.toMillis();
    }

    /** The signer for the route's RSA key, if it has one that the kernel takes. May block to calibrate. */
    public @Nullable Signer signerFor(Route route) {
        for (Identity identity : route.identities()) {
            if (identity.key() instanceof RSAPrivateCrtKey key) {
                BatchedRsa.Key prepared = BatchedRsa.Key.of(key).orElse(null);
                if (prepared == null) {
                    LOG.warn("The RSA kernel does not take the key of {}, so BoringSSL signs for it.", identity);
                    return null;
                }
                int threshold = fixedThreshold != null
                        ? fixedThreshold
                        : thresholdByBits.computeIfAbsent(
                                prepared.modulusBits(), bits -> calibrate(identity, prepared));
                return threshold == NEVER ? null : new Signer(key, prepared, threshold);
            }
        }
        return null;
    }

    public long signed() {
        return signed.sum();
    }

    public long fallbacks() {
        return fallbacks.sum();
    }

    private int calibrate(Identity identity, BatchedRsa.Key key) {
        byte[] block = RsaPadding.PKCS1_SHA256.encode(new byte[0], key.modulusBits());
        byte[] expected = onCpu(identity.key(), block);
        long gpuNanos = Long.MAX_VALUE;
        try {
            for (int i = 0; i < TRIALS; i++) {
                long start = System.nanoTime();
                byte[] result = engine.apply(key, block)
                        .orTimeout(5 * patienceMillis, TimeUnit.MILLISECONDS)
                        .join();
                gpuNanos = Math.min(gpuNanos, System.nanoTime() - start);
                if (!Arrays.equals(result, expected)) {
                    throw new RsaException("Its result differs from the CPU's.");
                }
            }
        } catch (CompletionException | RsaException e) {
            LOG.warn(
                    "Batched RSA failed its trial, so BoringSSL signs for keys of {} bits: {}",
                    key.modulusBits(),
                    e.getMessage());
            return NEVER;
        }
        long cpuNanos = cpuNanos(identity);
        int threshold = (int) (gpuNanos / cpuNanos) + 1;
        LOG.info(
                "RSA-{} takes {} us in BoringSSL and {} us in a batch, so batches sign while {} or more handshakes wait.",
                key.modulusBits(),
                cpuNanos / 1000,
                gpuNanos / 1000,
                threshold);
        return threshold;
    }

    /** BoringSSL can be made to sign only by a handshake, so this times its answer to a ClientHello. */
    private static long cpuNanos(Identity identity) {
        Route route = Route.builder().identity(identity).backend("unused:1").build();
        TlsContext context = TlsContext.of(route, List.of(TicketKey.random()), null);
        ByteBuf in = Unpooled.directBuffer();
        ByteBuf out = Unpooled.directBuffer();
        try {
            javax.net.ssl.SSLContext jdk = javax.net.ssl.SSLContext.getInstance("TLS");
            jdk.init(null, new TrustManager[0], null);
            SSLEngine client = jdk.createSSLEngine();
            client.setUseClientMode(true);
            ByteBuffer hello = ByteBuffer.allocate(client.getSession().getPacketBufferSize());
            client.wrap(ByteBuffer.allocate(0), hello);
            in.writeBytes(hello.flip());
            long nanos = Long.MAX_VALUE;
            for (int i = 0; i < TRIALS; i++) {
                TlsSession session = new TlsSession(context, ByteBufAllocator.DEFAULT);
                try {
                    long start = System.nanoTime();
                    session.handshake(in.readerIndex(0), out.clear());
                    nanos = Math.min(nanos, System.nanoTime() - start);
                } finally {
                    session.free();
                }
            }
            return nanos;
        } catch (GeneralSecurityException | SSLException e) {
            throw new IllegalStateException(e);
        } finally {
            in.release();
            out.release();
            context.release();
        }
    }

    private static byte[] onCpu(PrivateKey key, byte[] block) {
        try {
            Cipher raw = Cipher.getInstance("RSA/ECB/NoPadding");
            raw.init(Cipher.ENCRYPT_MODE, key);
            return raw.doFinal(block);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private void onFailure(Throwable cause) {
        fallbacks.increment();
        long now = System.nanoTime();
        if (now - restUntilNanos.getAndSet(now + TimeUnit.SECONDS.toNanos(REST_SECONDS)) >= 0) {
            LOG.warn("Batched RSA failed, so BoringSSL signs for the next {} s: {}", REST_SECONDS, cause.toString());
        }
    }

    /** Signs for one key. */
    public final class Signer implements AsyncSSLPrivateKeyMethod {
        private final PrivateKey key;
        private final BatchedRsa.Key prepared;
        private final int threshold;
        private final int most;

        private Signer(PrivateKey key, BatchedRsa.Key prepared, int threshold) {
            this.key = key;
            this.prepared = prepared;
            this.threshold = threshold;
            this.most = backlog.applyAsInt(prepared);
        }

        /** Counts a handshake as waiting, until it calls {@link #leave}. */
        public void enter() {
            waiting.incrementAndGet();
        }

        public void leave() {
            waiting.decrementAndGet();
        }

        public boolean pays() {
            int count = waiting.get();
            return count >= threshold && count <= most && System.nanoTime() - restUntilNanos.get() >= 0;
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // The callback gets both outcomes.
        public void sign(long ssl, int scheme, byte[] message, ResultCallback<byte[]> callback) {
            RsaPadding padding = Signatures.paddingOf(scheme);
            if (padding == null) {
                callback.onError(ssl, new SSLException("The client accepts only SHA-1 signatures."));
                return;
            }
            byte[] block = padding.encode(message, prepared.modulusBits());
            engine.apply(prepared, block)
                    .orTimeout(patienceMillis, TimeUnit.MILLISECONDS)
                    .thenApply(signature -> {
                        signed.increment();
                        return signature;
                    })
                    .exceptionallyAsync(
                            failure -> {
                                onFailure(failure);
                                return onCpu(key, block);
                            },
                            // Given the pool itself, a JVM with two processors or fewer starts a thread for each task.
                            task -> ForkJoinPool.commonPool().execute(task))
                    .whenComplete((signature, failure) -> {
                        if (failure == null) {
                            callback.onSuccess(ssl, signature);
                        } else {
                            callback.onError(ssl, failure);
                        }
                    });
        }

        @Override
        public void decrypt(long ssl, byte[] input, ResultCallback<byte[]> callback) {
            callback.onError(ssl, new SSLException("No cipher suite of the proxy uses RSA key exchange."));
        }
    }
}

package dev.plait.protocol.internal.netty;

import dev.plait.protocol.internal.seam.Loop;
import dev.plait.protocol.internal.tls.Credentials;
import io.netty.handler.ssl.SslHandler;
import java.net.SocketAddress;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLEngine;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/** What the TLS connections of one loop share. Owned by the loop. */
@Slf4j
final class Tls {
    /** The first byte of a TLS handshake. A frame's is 0. */
    static final int HANDSHAKE_BYTE = 22;

    /** About a second of work. A connection whose handshake finds no place is closed. */
    private static final int MAX_WAITING_HANDSHAKES = 256;

    /** Far fewer than a node takes in all, so that strangers cannot use up its clients' places. */
    private static final int MAX_STRANGERS = 2048;

    private static final long WARNING_NANOS = TimeUnit.SECONDS.toNanos(1);

    final Credentials credentials;
    final Loop loop;

    /** A handshake computes for milliseconds, and after an epoch change all clients come at once. */
    private final ThreadPoolExecutor handshakes;

    /** The accepted links whose other end has not proved who it is, oldest first. */
    private final Set<NettyLink> strangers = new LinkedHashSet<>();

    private long quietUntilNanos;

    Tls(Credentials credentials, Loop loop) {
        this.credentials = credentials;
        this.loop = loop;
        this.quietUntilNanos = System.nanoTime();
        int threads = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
        handshakes = new ThreadPoolExecutor(
                threads, threads, 10, TimeUnit.SECONDS, new ArrayBlockingQueue<>(MAX_WAITING_HANDSHAKES), task -> {
                    Thread thread = new Thread(task, "plait-handshakes");
                    thread.setDaemon(true);
                    return thread;
                });
        handshakes.allowCoreThreadTimeOut(true);
    }

    SslHandler handler(SSLEngine engine) {
        return new SslHandler(engine, handshakes);
    }

    /** The oldest makes room, since refusing the newest would let a few silent ones keep everybody out. */
    void addStranger(NettyLink link) {
        strangers.add(link);
        if (strangers.size() > MAX_STRANGERS) {
            NettyLink oldest = strangers.iterator().next();
            strangers.remove(oldest);
            oldest.lose("it was the oldest of " + MAX_STRANGERS + " connections without a handshake", false);
        }
    }

    void removeStranger(NettyLink link) {
        strangers.remove(link);
    }

    /** At most one line a second, since anybody can cause one. */
    void warnOfRefusal(@Nullable SocketAddress from, String reason) {
        if (System.nanoTime() - quietUntilNanos >= 0) {
            quietUntilNanos = System.nanoTime() + WARNING_NANOS;
            log.warn("Refused a connection from {}. {}", from, reason);
        }
    }

    void close() {
        handshakes.shutdownNow();
    }
}

package dev.plait.proxy.internal;

import dev.plait.proxy.internal.tls.TlsSession;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.concurrent.Future;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A client's connection and the backend's that goes with it: what is known of them, their one timer, and their end.
 * {@link Handshake} drives it first, and then {@link Relay}. The client channel's event loop owns all three.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A close has no failure to act on.
final class Connection {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

    final Server server;
    final SocketChannel client;
    final InetSocketAddress clientAddress;
    final long startNanos = System.nanoTime();

    @Nullable
    String serverName;

    @Nullable
    String routeName;

    TlsSession.@Nullable Details details;

    @Nullable
    Backend backend;

    Outcome outcome = Outcome.COMPLETE;

    @Nullable
    String cause;

    long bytesFromClient;
    long bytesToClient;

    private @Nullable Channel backendChannel;
    private @Nullable Future<?> timer;
    private int openChannels;
    private boolean aborted;

    Connection(Server server, SocketChannel client) {
        this.server = server;
        this.client = client;
        this.clientAddress = client.remoteAddress();
    }

    /** The connection ends when the last of its channels has closed. */
    void watch(Channel channel) {
        if (channel != client) {
            backendChannel = channel;
        }
        openChannels++;
        channel.closeFuture().addListener(closed -> {
            if (--openChannels == 0) {
                cancelTimer();
                server.onEnd(this);
            }
        });
    }

    boolean isOver() {
        return aborted || openChannels == 0;
    }

    /** Replaces the timer. */
    void after(long nanos, Runnable action) {
        cancelTimer();
        if (!isOver()) {
            timer = client.eventLoop().schedule(action, nanos, TimeUnit.NANOSECONDS);
        }
    }

    /** The first trouble is the one that is reported. */
    void note(Outcome trouble, @Nullable String why) {
        if (outcome == Outcome.COMPLETE) {
            outcome = trouble;
            cause = why;
        }
    }

    /** Closes at once. The client gets no close_notify and the backend a reset, so neither takes a part for the whole. */
    void abort(Outcome trouble, @Nullable String why) {
        note(trouble, why);
        aborted = true;
        if (backendChannel != null) {
            if (backendChannel.isActive()) {
                backendChannel.config().setOption(ChannelOption.SO_LINGER, 0);
            }
            backendChannel.close();
        }
        client.close();
    }

    void onBug(Throwable failure) {
        LOG.error("A connection from {} failed.", clientAddress, failure);
        abort(Outcome.INTERNAL_ERROR, failure.toString());
    }

    private void cancelTimer() {
        if (timer != null) {
            timer.cancel(false);
            timer = null;
        }
    }
}

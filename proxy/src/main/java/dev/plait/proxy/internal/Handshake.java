package dev.plait.proxy.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.proxy.internal.tls.Offload;
import dev.plait.proxy.internal.tls.TlsContext;
import dev.plait.proxy.internal.tls.TlsSession;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.AbstractSniHandler;
import io.netty.handler.ssl.SniCompletionEvent;
import io.netty.util.concurrent.Future;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** From the first byte to the end of the TLS handshake. No backend is troubled before that. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
final class Handshake extends ChannelInboundHandlerAdapter {
    private static final int MAX_HELLO_BYTES = 32 << 10;
    /** Reading pauses above this while a signature or a check is awaited. */
    private static final int MAX_UNREAD_BYTES = 64 << 10;

    private static final byte[] UNRECOGNIZED_NAME_ALERT = {21, 3, 3, 0, 2, 2, 112};

    private final Connection connection;
    private final SocketChannel client;
    private ByteBuf unread = Unpooled.EMPTY_BUFFER;
    private Routing.@Nullable Target target;
    private @Nullable TlsSession session;
    /** Set while this handshake counts as waiting for its signature. */
    private Offload.@Nullable Signer counted;

    private boolean busy;
    private boolean inputEnded;

    private Handshake(Connection connection) {
        this.connection = connection;
        this.client = connection.client;
    }

    static void start(Connection connection) {
        Handshake handshake = new Handshake(connection);
        connection.client.pipeline().addLast(handshake.new NameReader(), handshake);
        connection.after(
                connection.server.settings.handshakeTimeout().toNanos(),
                () -> connection.abort(Outcome.HANDSHAKE_TIMEOUT, null));
    }

    /** Holds the input back until it has the whole ClientHello, or sees that this is none. */
    private final class NameReader extends AbstractSniHandler<Boolean> {
        NameReader() {
            super(MAX_HELLO_BYTES, 0);
        }

        @Override
        protected Future<Boolean> lookup(ChannelHandlerContext context, @Nullable String serverName) {
            return context.executor().newSucceededFuture(true);
        }

        @Override
        protected void onLookupComplete(
                ChannelHandlerContext context, @Nullable String serverName, Future<Boolean> unused) {
            context.pipeline().remove(this);
            onHello(serverName);
        }
    }

    private void onHello(@Nullable String serverName) {
        connection.serverName = serverName;
        Routing routing = connection.server.retainRouting();
        Routing.Target found = routing.find(serverName);
        if (found == null) {
            routing.release();
            client.writeAndFlush(Unpooled.wrappedBuffer(UNRECOGNIZED_NAME_ALERT));
            connection.abort(Outcome.NO_ROUTE, null);
            return;
        }
        target = found;
        connection.routeName = found.route().name();
        Offload.Signer signer = found.signer();
        if (signer == null) {
            open(routing, found.direct());
            return;
        }
        // As in SSLShader, input comes first: every ClientHello of this turn is counted before any is answered.
        counted = signer;
        signer.enter();
        busy = true;
        client.eventLoop().execute(() -> {
            open(routing, signer.pays() ? requireNonNull(found.offloaded()) : found.direct());
            resume();
        });
    }

    private void open(Routing routing, TlsContext context) {
        try {
            if (!connection.isOver()) {
                session = new TlsSession(context, client.alloc());
            }
        } finally {
            routing.release();
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        unread = ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(client.alloc(), unread, (ByteBuf) message);
        if (unread.readableBytes() > MAX_UNREAD_BYTES && busy) {
            client.config().setAutoRead(false);
        }
        advance();
    }

    private void startTask() {
        try {
            if (session != null) {
                session.startTask(() -> client.eventLoop().execute(this::resume));
            }
        } catch (RuntimeException | Error e) {
            connection.onBug(e);
        }
    }

    private void resume() {
        busy = false;
        try {
            client.config().setAutoRead(true);
            advance();
        } catch (RuntimeException | Error e) {
            connection.onBug(e);
        }
    }

    private void advance() {
        TlsSession tls = session;
        if (tls == null || busy || connection.isOver()) {
            return;
        }
        ByteBuf out = client.alloc().directBuffer();
        try {
            TlsSession.Progress progress;
            try {
                progress = tls.handshake(unread, out);
            } finally {
                send(out);
            }
            if (progress == TlsSession.Progress.NEEDS_TASK) {
                busy = true;
                // After this turn's other handshakes, so that their signatures arrive as one batch.
                client.eventLoop().execute(this::startTask);
                return;
            }
            stopCounting();
            if (progress == TlsSession.Progress.DONE) {
                handOver(tls);
            } else if (inputEnded) {
                connection.abort(Outcome.HANDSHAKE_ABANDONED, null);
            } else {
                unread.release();
                unread = Unpooled.EMPTY_BUFFER;
            }
        } catch (SSLException e) {
            connection.abort(Outcome.HANDSHAKE_FAILED, e.getMessage());
        }
    }

    private void send(ByteBuf out) {
        if (out.isReadable()) {
            client.writeAndFlush(out, client.voidPromise());
        } else {
            out.release();
        }
    }

    private void handOver(TlsSession tls) throws SSLException {
        if (connection.isOver()) {
            return;
        }
        Routing.Target route = requireNonNull(target);
        if (route.route().proxyProtocol() || connection.server.settings.accessLog() != null) {
            connection.details = tls.details();
        }
        connection.server.metrics.onHandshake(tls.resumed());
        ByteBuf early = unread;
        unread = Unpooled.EMPTY_BUFFER;
        session = null;
        client.pipeline().remove(this);
        Relay.start(connection, tls, route);
        client.pipeline().fireChannelRead(early);
        if (inputEnded) {
            client.pipeline().fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof SniCompletionEvent hello && !hello.isSuccess()) {
            connection.abort(Outcome.HANDSHAKE_FAILED, "MALFORMED_CLIENT_HELLO");
        } else if (event instanceof ChannelInputShutdownEvent) {
            inputEnded = true;
            if (!busy) {
                connection.abort(Outcome.HANDSHAKE_ABANDONED, null);
            }
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (Relay.isSocketFailure(cause)) {
            connection.abort(Outcome.HANDSHAKE_ABANDONED, cause.getMessage());
        } else if (cause instanceof DecoderException) {
            connection.abort(Outcome.HANDSHAKE_FAILED, "MALFORMED_CLIENT_HELLO");
        } else {
            connection.onBug(cause);
        }
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        stopCounting();
        unread.release();
        unread = Unpooled.EMPTY_BUFFER;
        if (session != null) {
            session.free();
            session = null;
        }
    }

    private void stopCounting() {
        if (counted != null) {
            counted.leave();
            counted = null;
        }
    }
}

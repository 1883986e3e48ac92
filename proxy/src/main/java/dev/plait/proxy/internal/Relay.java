package dev.plait.proxy.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.proxy.internal.tls.TlsSession;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.SocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.NotYetConnectedException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Carries an established connection to a backend and back. {@link Side} has the rules for ending it. */
@SuppressWarnings("FutureReturnValueIgnored") // Failures arrive in exceptionCaught.
final class Relay {
    /** Closing a socket with unread input resets it, which can destroy an answer that the client has yet to read. */
    private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final int MAX_BACKENDS_TRIED = 8;

    private final Connection connection;
    private final TlsSession tls;
    private final Routing.Target target;
    private final ClientSide clientSide;
    private final BackendSide backendSide;

    private Relay(Connection connection, TlsSession tls, Routing.Target target) {
        this.connection = connection;
        this.tls = tls;
        this.target = target;
        this.clientSide = new ClientSide(connection);
        this.backendSide = new BackendSide(connection);
    }

    static void start(Connection connection, TlsSession tls, Routing.Target target) {
        Relay relay = new Relay(connection, tls, target);
        connection.client.pipeline().addLast(relay.clientSide);
        relay.checkIdle();
        relay.connect(new ArrayList<>(1), null);
    }

    /** Netty reports ENOTCONN as an unchecked exception. */
    static boolean isSocketFailure(Throwable cause) {
        return cause instanceof IOException || cause instanceof NotYetConnectedException;
    }

    private void checkIdle() {
        long now = System.nanoTime();
        long idle = Math.min(now - clientSide.activeNanos, now - backendSide.activeNanos);
        long left = connection.server.settings.idleTimeout().toNanos() - idle;
        if (left > 0) {
            connection.after(left, this::checkIdle);
        } else {
            connection.abort(Outcome.IDLE_TIMEOUT, null);
        }
    }

    /** Nothing has been sent when a connect fails, so another backend can take the client. */
    private void connect(List<Backend> tried, @Nullable String lastFailure) {
        Backend backend = tried.size() < MAX_BACKENDS_TRIED ? target.pick(tried) : null;
        if (backend == null) {
            connection.abort(Outcome.NO_BACKEND, lastFailure);
            return;
        }
        tried.add(backend);
        connection.backend = backend;
        connect(backend, backend.addresses().iterator(), tried, new UnknownHostException("its name does not resolve"));
    }

    private void connect(
            Backend backend, Iterator<InetSocketAddress> addresses, List<Backend> tried, Throwable lastFailure) {
        if (!addresses.hasNext()) {
            backend.onFailure(lastFailure);
            connect(tried, lastFailure.getMessage());
            return;
        }
        InetSocketAddress address = addresses.next();
        SocketChannel socket;
        try {
            socket = connection.server.newBackendSocket(address);
        } catch (ChannelException e) {
            connection.abort(Outcome.TOO_MANY_CONNECTIONS, e.toString());
            return;
        }
        connection.client.eventLoop().register(socket);
        backend.connections.incrementAndGet();
        socket.closeFuture().addListener(closed -> backend.connections.decrementAndGet());
        connection.watch(socket);
        socket.connect(address).addListener(attempt -> {
            if (connection.isOver()) {
                backendSide.dropHeld();
                socket.close();
            } else if (attempt.isSuccess()) {
                backend.onReached(address);
                backendSide.onConnected(socket);
            } else {
                connect(backend, addresses, tried, attempt.cause());
                socket.close();
            }
        });
    }

    private final class ClientSide extends Side {
        private final Consumer<ByteBuf> toBackend = this::pass;

        ClientSide(Connection connection) {
            super(connection, Outcome.CLIENT_RESET);
            channel = connection.client;
        }

        @Override
        Side other() {
            return backendSide;
        }

        @Override
        void forward(ByteBuf input) throws SSLException {
            try {
                tls.decrypt(input, toBackend);
            } catch (SSLException e) {
                connection.note(Outcome.TLS_ERROR, e.getMessage());
                connection.client.writeAndFlush(tls.alert());
                throw e;
            }
            if (backendSide.channel != null) {
                flushOther(backendSide.channel);
            } else if (backendSide.heldBytes > Server.BACKLOG.high()) {
                setReading(false);
            }
            if (tls.peerClosed()) {
                endInput();
            }
        }

        private void pass(ByteBuf plain) {
            connection.bytesFromClient += plain.readableBytes();
            connection.server.metrics.bytesFromClients.add(plain.readableBytes());
            backendSide.write(plain);
        }

        @Override
        void endOutput(boolean inOrder) {
            shutOutput(connection.client, inOrder ? tls.closeOutput() : Unpooled.EMPTY_BUFFER);
        }

        @Override
        void onUnwantedInput() {
            connection.after(LINGER_NANOS, connection.client::close);
        }

        @Override
        public void handlerRemoved(ChannelHandlerContext context) {
            tls.free();
            if (connection.isOver()) {
                backendSide.dropHeld();
            }
        }
    }

    private final class BackendSide extends Side {
        /** What the client has sent while the backend is being connected. */
        private final List<ByteBuf> held = new ArrayList<>(1);

        private final InetSocketAddress proxyAddress;
        private int heldBytes;
        private boolean endHeld;

        BackendSide(Connection connection) {
            super(connection, Outcome.BACKEND_RESET);
            proxyAddress = target.route().proxyProtocol() ? connection.client.localAddress() : connection.clientAddress;
        }

        @Override
        Side other() {
            return clientSide;
        }

        void write(ByteBuf plain) {
            if (channel != null) {
                channel.write(plain, channel.voidPromise());
            } else {
                heldBytes += Server.memoryOf(plain);
                held.add(plain);
            }
        }

        void onConnected(SocketChannel socket) {
            channel = socket;
            socket.pipeline().addLast(this);
            if (target.route().proxyProtocol()) {
                write(ProxyHeader.write(
                        socket.alloc().directBuffer(),
                        connection.clientAddress,
                        proxyAddress,
                        connection.serverName,
                        requireNonNull(connection.details)));
            }
            held.forEach(this::write);
            held.clear();
            clientSide.setReading(true);
            clientSide.flushOther(socket);
            if (endHeld) {
                endOutput(true);
            }
        }

        void dropHeld() {
            held.forEach(ByteBuf::release);
            held.clear();
        }

        @Override
        void forward(ByteBuf input) throws SSLException {
            connection.bytesToClient += input.readableBytes();
            connection.server.metrics.bytesToClients.add(input.readableBytes());
            connection.client.write(tls.encrypt(input), connection.client.voidPromise());
            flushOther(connection.client);
        }

        /** Plain TCP could say "cut short" only with a reset, which would destroy what the client did send. */
        @Override
        void endOutput(boolean inOrder) {
            if (channel != null) {
                shutOutput(channel, Unpooled.EMPTY_BUFFER);
            } else {
                endHeld = true;
            }
        }

        @Override
        void onUnwantedInput() {
            requireNonNull(channel).close();
        }
    }
}

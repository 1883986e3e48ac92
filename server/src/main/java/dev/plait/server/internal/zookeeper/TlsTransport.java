package dev.plait.server.internal.zookeeper;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.tls.CredentialException;
import dev.plait.protocol.internal.tls.Credentials;
import dev.plait.protocol.internal.tls.Pass;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.net.Socket;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.apache.zookeeper.ClientCnxnSocketNetty;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.QuorumX509Util;
import org.apache.zookeeper.server.NettyServerCnxnFactory;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.jspecify.annotations.Nullable;

/**
 * Mutual TLS on all three ports of the embedded ensemble, for nodes alone, with the node's own credentials.
 *
 * <p>ZooKeeper takes a server's keys only from system properties. Those would be shared by every node in the JVM and by the
 * application's own ZooKeeper clients, and could not tell a node's certificate from a client's. So this reaches for two
 * private fields instead. If a version of ZooKeeper lacks them, the server does not start.
 */
@Slf4j
@RequiredArgsConstructor
final class TlsTransport implements Transport {
    private static final int HANDSHAKE_MILLIS = 2000;
    private static final long STRANGER_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final String CONTEXT_SUPPLIER = "zookeeper.ssl.context.supplier.class";

    private final Credentials credentials;
    private final Set<Connected> connections = ConcurrentHashMap.newKeySet();

    /** Since when each has not been admitted. ZooKeeper times only single reads, and on its client port nothing. */
    private final Map<Closeable, Long> strangers = new ConcurrentHashMap<>();

    private record Connected(Pass pass, BooleanSupplier isOpen, Closeable end) {}

    @Override
    public ServerCnxnFactory equip(QuorumPeer server) throws IOException {
        try {
            server.setSslQuorum(true);
            field(QuorumPeer.class, "x509Util").set(server, new QuorumSockets());
            Constructor<NettyServerCnxnFactory> make = NettyServerCnxnFactory.class.getDeclaredConstructor();
            make.setAccessible(true);
            NettyServerCnxnFactory clients = make.newInstance();
            secure((ServerBootstrap)
                    field(NettyServerCnxnFactory.class, "bootstrap").get(clients));
            return clients;
        } catch (ReflectiveOperationException | LinkageError e) {
            throw new IOException("TLS needs ZooKeeper 3.9.6 and the Netty that plait-server depends on: " + e);
        }
    }

    private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    private void secure(ServerBootstrap port) {
        ChannelHandler zookeeper = port.config().childHandler();
        port.childHandler(new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                SSLEngine engine = credentials.newServingEngine();
                Closeable end = () -> {
                    var unusedFuture = channel.close();
                };
                strangers.put(end, System.nanoTime());
                var unused = channel.closeFuture().addListener(done -> strangers.remove(end));
                channel.pipeline().addLast(new SslHandler(engine), new NodesOnly(engine, end), zookeeper);
            }
        });
    }

    /** Keeps a client's bytes from ZooKeeper until it has been judged. */
    @RequiredArgsConstructor
    private final class NodesOnly extends ChannelInboundHandlerAdapter {
        private final SSLEngine engine;
        private final Closeable end;

        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            try {
                admit(engine.getSession(), context.channel()::isOpen, end);
                strangers.remove(end);
                context.pipeline().remove(this);
                context.fireChannelRead(bytes);
            } catch (IOException e) {
                ReferenceCountUtil.release(bytes);
                var unused = context.close();
            }
        }
    }

    /** For the quorum and election ports. */
    private final class QuorumSockets extends QuorumX509Util {
        @Override
        public SSLSocket createSSLSocket() throws IOException {
            SSLSocket socket = newSocket();
            socket.addHandshakeCompletedListener(done -> {
                try {
                    connections.add(
                            new Connected(credentials.dialed(done.getSession()), () -> !socket.isClosed(), socket));
                } catch (CredentialException e) {
                    end(socket);
                }
            });
            return socket;
        }

        @Override
        public SSLSocket createSSLSocket(Socket accepted, byte[] alreadyRead) throws IOException {
            SSLSocket socket = (SSLSocket) credentials
                    .serving()
                    .getSocketFactory()
                    .createSocket(accepted, new ByteArrayInputStream(alreadyRead), true);
            strangers.put(accepted, System.nanoTime());
            try {
                socket.setSSLParameters(credentials.servingParameters());
                socket.startHandshake();
                admit(socket.getSession(), () -> !socket.isClosed(), socket);
                return socket;
            } catch (IOException e) {
                end(accepted);
                throw e;
            } finally {
                strangers.remove(accepted);
            }
        }

        @Override
        public int getSslHandshakeTimeoutMillis() {
            return HANDSHAKE_MILLIS;
        }
    }

    private void admit(SSLSession session, BooleanSupplier isOpen, Closeable end) throws IOException {
        try {
            Pass pass = credentials.admit(session, null);
            if (!pass.principal().node()) {
                throw new CredentialException("'" + pass.principal().name() + "' is no node.");
            }
            connections.add(new Connected(pass, isOpen, end));
        } catch (CredentialException e) {
            // A node with the same trouble is told so on the node's own port.
            log.debug("ZooKeeper refused a connection. {}", e.getMessage());
            throw new IOException(e.getMessage(), e);
        }
    }

    @Override
    public SSLSocket newSocket() throws IOException {
        SSLSocket socket = (SSLSocket) credentials.dialing().getSocketFactory().createSocket();
        socket.setEnabledProtocols(new String[] {Credentials.PROTOCOL});
        return socket;
    }

    @Override
    public ZKClientConfig clientConfig() {
        ZKClientConfig config = new ZKClientConfig() {
            @Override
            public @Nullable String getProperty(String key) {
                if (key.equals(CONTEXT_SUPPLIER)) {
                    Handover.CONTEXT.set(credentials.dialing());
                    return Handover.class.getName();
                }
                return super.getProperty(key);
            }
        };
        config.setProperty(ZKClientConfig.SECURE_CLIENT, "true");
        config.setProperty(ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, ClientCnxnSocketNetty.class.getName());
        config.setProperty("zookeeper.ssl.enabledProtocols", Credentials.PROTOCOL);
        return config;
    }

    /** ZooKeeper's client makes this from its name alone, on the thread that has just asked for that name. */
    public static final class Handover implements Supplier<SSLContext> {
        private static final ThreadLocal<SSLContext> CONTEXT = new ThreadLocal<>();

        @Override
        public SSLContext get() {
            SSLContext context = requireNonNull(CONTEXT.get());
            CONTEXT.remove();
            return context;
        }
    }

    @Override
    public void review() {
        strangers.forEach((connection, since) -> {
            if (System.nanoTime() - since > STRANGER_NANOS) {
                end(connection);
            }
        });
        connections.removeIf(connection -> !connection.isOpen().getAsBoolean());
        connections.stream()
                .filter(connection -> connection.pass().lapse() != null)
                .forEach(connection -> end(connection.end()));
    }

    private static void end(Closeable connection) {
        try {
            connection.close();
        } catch (IOException e) {
            log.debug("It was broken already", e);
        }
    }
}

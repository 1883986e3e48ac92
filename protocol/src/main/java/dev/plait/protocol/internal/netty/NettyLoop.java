package dev.plait.protocol.internal.netty;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.seam.Link;
import dev.plait.protocol.internal.seam.Network;
import dev.plait.protocol.internal.thread.CrashHandlers;
import dev.plait.protocol.internal.thread.ThreadedLoop;
import dev.plait.protocol.internal.thread.Waits;
import dev.plait.protocol.internal.tls.Credentials;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ServerChannel;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One thread that is both a state machine's loop and its network, so that a message costs no hand-off. */
@SuppressWarnings("FutureReturnValueIgnored") // Tasks report through the crash handlers, and channels by closing.
public final class NettyLoop implements ThreadedLoop, Network {
    private static final int CONNECT_TIMEOUT_MILLIS = 5000;

    private final CrashHandlers crashes = new CrashHandlers();
    private final FrameBudget budget = new FrameBudget();
    private final Backlog backlog = new Backlog();
    private final AtomicReference<@Nullable Thread> thread = new AtomicReference<>();
    private final List<Channel> ports = new CopyOnWriteArrayList<>();
    private final SingleThreadIoEventLoop events;

    private final @Nullable Tls tls;

    public NettyLoop(String name) {
        this(name, null);
    }

    /** With credentials, every connection that it makes or accepts is under TLS. */
    public NettyLoop(String name, @Nullable Credentials credentials) {
        tls = credentials == null ? null : new Tls(credentials, this);
        ThreadFactory factory = task -> {
            Thread made = new FastThreadLocalThread(task, name);
            made.setDaemon(true);
            thread.set(made);
            return made;
        };
        // No group: one would report its end on Netty's global thread, which lingers after close.
        events = new SingleThreadIoEventLoop(
                null, factory, Sockets.ioHandler(() -> new LingeringSelect(this::hasTasks)));
    }

    private boolean hasTasks() {
        return events.pendingTasks() > 0;
    }

    /** Binds a port. Connections wait in the kernel until {@link Port#accept}. */
    public Port bind(Endpoint endpoint) throws IOException {
        InetAddress host = InetAddress.getByName(endpoint.host());
        Port port = new Port();
        ChannelFuture bound = new ServerBootstrap()
                .group(events)
                .channelFactory((ChannelFactory<ServerChannel>) Sockets::newServerChannel)
                .option(ChannelOption.SO_REUSEADDR, true)
                .option(ChannelOption.AUTO_READ, false)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        take(channel, requireNonNull(port.acceptor));
                    }
                })
                .bind(host, endpoint.port())
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException(NettyLink.describe(bound.cause()), bound.cause());
        }
        port.channel = bound.channel();
        ports.add(bound.channel());
        return port;
    }

    private void take(Channel channel, Function<Link, Link.Listener> acceptor) {
        NettyLink link = newLink();
        if (tls == null) {
            channel.pipeline().addLast(link);
            link.listen(acceptor.apply(link));
        } else {
            SecuredLink secured = new SecuredLink(tls, link);
            channel.pipeline().addLast(secured.accepting(channel), link);
            secured.listen(acceptor.apply(secured));
        }
    }

    private NettyLink newLink() {
        return new NettyLink(this, budget, backlog, crashes, tls != null);
    }

    /** A bound port. It closes with its loop. */
    public static final class Port {
        private volatile @Nullable Function<Link, Link.Listener> acceptor;
        private volatile @Nullable Channel channel;

        private Port() {}

        public int number() {
            return ((InetSocketAddress) requireNonNull(channel).localAddress()).getPort();
        }

        /** Begins to hand connections to the acceptor, on the loop. */
        public void accept(Function<Link, Link.Listener> acceptor) {
            this.acceptor = acceptor;
            requireNonNull(channel).config().setAutoRead(true);
        }
    }

    @Override
    public Link connect(Endpoint endpoint, Link.Listener listener) {
        NettyLink link = newLink();
        if (tls != null) {
            SecuredLink secured = new SecuredLink(tls, link);
            secured.listen(listener);
            aside(() -> {
                tls.credentials.reload();
                resolveAndDial(link, endpoint, () -> List.of(secured.dialing(endpoint), link));
            });
            return secured;
        }
        link.listen(listener);
        InetAddress literal = NetUtil.createInetAddressFromIpAddressString(endpoint.host());
        if (literal != null) {
            execute(() -> dial(link, literal, endpoint.port(), List.of(link)));
        } else {
            aside(() -> resolveAndDial(link, endpoint, () -> List.of(link)));
        }
        return link;
    }

    /** Files and the JDK's resolver block, and cannot be interrupted. */
    private static void aside(Runnable work) {
        Thread resolver = new Thread(work, "plait-resolver");
        resolver.setDaemon(true);
        resolver.start();
    }

    private void resolveAndDial(NettyLink link, Endpoint endpoint, Supplier<List<ChannelHandler>> handlers) {
        try {
            InetAddress host = InetAddress.getByName(endpoint.host());
            execute(() -> dial(link, host, endpoint.port(), handlers.get()));
        } catch (UnknownHostException e) {
            execute(() -> link.lose("the host name is unknown", false));
        }
    }

    private void dial(NettyLink link, InetAddress host, int port, List<ChannelHandler> handlers) {
        new Bootstrap()
                .group(events)
                .channelFactory((ChannelFactory<Channel>) Sockets::newChannel)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_TIMEOUT_MILLIS)
                // The address is resolved already, and a resolver would wake Netty's global thread at close.
                .disableResolver()
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        handlers.forEach(channel.pipeline()::addLast);
                    }
                })
                .connect(host, port)
                .addListener(connected -> {
                    if (!connected.isSuccess()) {
                        link.lose(NettyLink.describe(connected.cause()), false);
                    }
                });
    }

    @Override
    public void execute(Runnable task) {
        try {
            events.execute(() -> crashes.run(task));
        } catch (RejectedExecutionException stopped) {
            // A stopped loop drops its tasks.
        }
    }

    @Override
    public void schedule(long delayNanos, Runnable task) {
        try {
            events.schedule(() -> crashes.run(task), delayNanos, TimeUnit.NANOSECONDS);
        } catch (RejectedExecutionException stopped) {
            // A stopped loop drops its tasks.
        }
    }

    @Override
    public void onCrash(Consumer<Throwable> handler) {
        crashes.add(handler);
    }

    @Override
    public void close() {
        // A connection that is accepted while the loop shuts down cannot be registered, and Netty would warn of it.
        CompletableFuture<Boolean> unbound = new CompletableFuture<>();
        if (!ports.isEmpty() && !events.inEventLoop() && !events.isShuttingDown()) {
            execute(() -> {
                ports.forEach(Channel::close);
                unbound.complete(true);
            });
            Waits.await(unbound, JOIN_NANOS);
        }
        events.shutdownGracefully(0, 1, TimeUnit.SECONDS);
        Thread running = thread.get();
        if (running != null) {
            Waits.join(running, JOIN_NANOS);
        }
        if (tls != null) {
            tls.close();
        }
    }
}

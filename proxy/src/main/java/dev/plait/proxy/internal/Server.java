package dev.plait.proxy.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.proxy.ProxyConfig;
import dev.plait.proxy.internal.tls.TlsContext;
import dev.plait.runtime.PlaitException;
import io.netty.buffer.ByteBuf;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MessageSizeEstimator;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.IllegalReferenceCountException;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running proxy. Its event loops own the connections; all that they share is here, and is thread-safe. */
@SuppressWarnings("FutureReturnValueIgnored")
public final class Server {
    /** A side stops reading above the high mark, so a direction holds at most that and one read. */
    static final WriteBufferWaterMark BACKLOG = new WriteBufferWaterMark(32 << 10, 64 << 10);

    private static final int MAX_PROBES = 64;
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);
    private static final RecvByteBufAllocator READS =
            new AdaptiveRecvByteBufAllocator(2048, 4096, 128 << 10).maxMessagesPerRead(16);
    private static final MessageSizeEstimator.Handle MEMORY = message -> memoryOf((ByteBuf) message);

    final Settings settings;
    final Metrics metrics = new Metrics();
    private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
    private final EventLoopGroup loops;
    /** Its queue holds at most one probe for each backend. */
    private final ThreadPoolExecutor probes = new ThreadPoolExecutor(
            MAX_PROBES,
            MAX_PROBES,
            1,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new DefaultThreadFactory("plait-proxy-probe", true));

    private final AtomicLong quietUntilNanos = new AtomicLong(System.nanoTime());
    private final @Nullable AccessLog accessLog;
    private final Channel listener;
    private final @Nullable Channel metricsListener;
    private volatile Routing routing;
    private boolean stopped;

    public Server(Settings settings, ProxyConfig config) {
        TlsContext.requireLibrary();
        this.settings = settings;
        this.routing = new Routing(config, null, settings.offload());
        this.loops = Transport.newLoops(settings.threads());
        AccessLog log = null;
        try {
            this.accessLog = log =
                    settings.accessLog() == null ? null : new AccessLog(settings.accessLog(), metrics.droppedLogLines);
            this.metricsListener = settings.metrics() == null
                    ? null
                    : Transport.listen(loops, settings.metrics(), new MetricsPage(this::metrics));
            this.listener = Transport.listen(loops, settings.listen(), this::onAccept);
        } catch (RuntimeException e) {
            release(log);
            throw e;
        }
        routing.openDoors().forEach(LOG::warn);
        probes.allowCoreThreadTimeOut(true);
        long interval = settings.healthInterval().toNanos();
        loops.scheduleWithFixedDelay(this::probe, interval, interval, TimeUnit.NANOSECONDS);
    }

    public String address() {
        return addressOf(settings.listen(), listener);
    }

    public Optional<String> metricsAddress() {
        return Optional.ofNullable(metricsListener)
                .map(channel -> addressOf(requireNonNull(settings.metrics()), channel));
    }

    public ProxyConfig config() {
        return routing.config;
    }

    public synchronized void update(ProxyConfig config) {
        if (stopped) {
            throw new PlaitException("The proxy has stopped. Start another.");
        }
        Routing old = routing;
        routing = new Routing(config, old, settings.offload());
        old.release();
        Set<String> told = old.openDoors();
        routing.openDoors().stream().filter(door -> !told.contains(door)).forEach(LOG::warn);
    }

    public String metrics() {
        return metrics.render(connections.size(), routing, settings.offload());
    }

    public void onRefusedUpdate() {
        metrics.refusedUpdates.increment();
    }

    public void onStore(boolean up) {
        metrics.storeUp = up;
    }

    public void onFleetAddress(long address) {
        metrics.fleetAddress = address;
    }

    /** Stops accepting, lets connections finish for at most the given time, and cuts those that remain. */
    public void stop(Duration patience) {
        stopAccepting();
        if (!connections.isEmpty() && !patience.isZero()) {
            LOG.info("Waiting up to {} s for {} connections to finish.", patience.toSeconds(), connections.size());
        }
        long start = System.nanoTime();
        while (!connections.isEmpty()
                && patience.compareTo(Duration.ofNanos(System.nanoTime() - start)) > 0
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        }
        cutAll();
    }

    private synchronized void stopAccepting() {
        if (!stopped) {
            stopped = true;
            listener.close().awaitUninterruptibly(5, TimeUnit.SECONDS);
            awaitTasks();
        }
    }

    private synchronized void cutAll() {
        if (!loops.isShuttingDown()) {
            connections.forEach(
                    connection -> connection.client.eventLoop().execute(() -> connection.abort(Outcome.STOPPED, null)));
            awaitTasks();
            release(accessLog);
        }
    }

    /** The caller releases it. */
    Routing retainRouting() {
        while (true) {
            Routing current = routing;
            try {
                current.retain();
                return current;
            } catch (IllegalReferenceCountException replaced) {
                if (current == routing) {
                    throw replaced;
                }
            }
        }
    }

    SocketChannel newBackendSocket(InetSocketAddress to) {
        SocketChannel socket = Transport.newSocket(to);
        configure(socket)
                .setConnectTimeoutMillis((int) settings.connectTimeout().toMillis());
        return socket;
    }

    /** A buffer counts for all that it takes up, however little of it is filled. */
    static int memoryOf(ByteBuf buffer) {
        return buffer.capacity() + 64;
    }

    void onEnd(Connection connection) {
        metrics.onEnd(connection.outcome);
        if (accessLog != null) {
            accessLog.add(connection);
        }
        connections.remove(connection);
    }

    private void onAccept(SocketChannel client) {
        Connection connection = new Connection(this, client);
        connections.add(connection);
        connection.watch(client);
        if (connections.size() <= settings.maxConnections()) {
            configure(client);
            Handshake.start(connection);
            return;
        }
        connection.abort(Outcome.TOO_MANY_CONNECTIONS, null);
        long now = System.nanoTime();
        long quietUntil = quietUntilNanos.get();
        if (now - quietUntil >= 0 && quietUntilNanos.compareAndSet(quietUntil, now + TimeUnit.MINUTES.toNanos(1))) {
            LOG.warn(
                    "Refusing connections beyond {}. Raise the limit (--max-connections), and ulimit -n with it.",
                    settings.maxConnections());
        }
    }

    private static ChannelConfig configure(SocketChannel socket) {
        return socket.config()
                .setAllowHalfClosure(true)
                .setAutoClose(false)
                .setRecvByteBufAllocator(READS)
                .setWriteBufferWaterMark(BACKLOG)
                .setMessageSizeEstimator(() -> MEMORY);
    }

    /** Returns when each loop has done what it has been handed so far. */
    private void awaitTasks() {
        loops.forEach(loop -> loop.submit(() -> {}).awaitUninterruptibly(5, TimeUnit.SECONDS));
    }

    private void probe() {
        routing.backends.values().forEach(backend -> backend.probe(probes, settings.connectTimeout()));
    }

    private void release(@Nullable AccessLog log) {
        loops.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly(10, TimeUnit.SECONDS);
        probes.shutdownNow();
        routing.release();
        if (log != null) {
            log.close();
        }
    }

    private static String addressOf(Endpoint asked, Channel channel) {
        return new Endpoint(asked.host(), ((InetSocketAddress) channel.localAddress()).getPort()).toString();
    }
}

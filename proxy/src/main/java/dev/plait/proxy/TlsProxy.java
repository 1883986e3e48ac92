package dev.plait.proxy;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.plait.codec.BatchedRsa;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.proxy.internal.Reloader;
import dev.plait.proxy.internal.Server;
import dev.plait.proxy.internal.Settings;
import dev.plait.proxy.internal.tls.Offload;
import dev.plait.runtime.PlaitException;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ends TLS 1.2 and 1.3 for clients, and passes the plain bytes to TCP backends. Thread-safe. */
public final class TlsProxy implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TlsProxy.class);

    private final Server server;
    private final ScheduledExecutorService watcher =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("plait-proxy-files", true));

    private final @Nullable Follower follower;

    private TlsProxy(Server server, @Nullable Follower follower) {
        this.server = server;
        this.follower = follower;
    }

    public static Builder builder() {
        return new Builder();
    }

    /** {@code HOST:PORT}, with the port that was taken if 0 was asked for. */
    public String address() {
        return server.address();
    }

    public Optional<String> metricsAddress() {
        return server.metricsAddress();
    }

    /** In Prometheus's text format. */
    public String metrics() {
        return server.metrics();
    }

    public ProxyConfig config() {
        return server.config();
    }

    /**
     * Serves every later ClientHello by this configuration, and leaves open connections as they are. It blocks while it
     * prepares; if it throws, nothing has changed.
     */
    public void update(ProxyConfig config) {
        server.update(config);
    }

    /** Stops accepting, waits at most this long for open connections to finish, and cuts those that remain. */
    public void drain(Duration patience) {
        watcher.shutdownNow();
        if (follower != null) {
            follower.stop();
        }
        server.stop(patience);
        if (follower != null) {
            follower.awaitStop();
        }
    }

    /** Cuts all connections now. */
    @Override
    public void close() {
        drain(Duration.ZERO);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The task lets no exception out.
    private void watch(Reloader reloader) {
        long millis = Reloader.POLL_INTERVAL.toMillis();
        watcher.scheduleWithFixedDelay(
                () -> {
                    try {
                        reloader.poll(server, System.nanoTime());
                    } catch (RuntimeException e) {
                        if (!watcher.isShutdown()) {
                            LOG.error("The proxy keeps its old configuration.", e);
                        }
                    }
                },
                millis,
                millis,
                TimeUnit.MILLISECONDS);
    }

    /** Each setter throws {@link PlaitException} for a value that cannot work. */
    public static final class Builder {
        private static final int SPARE_DESCRIPTORS = 256;
        private static final Duration GPU_PATIENCE = Duration.ofSeconds(2);

        private Endpoint listen = new Endpoint("127.0.0.1", 8443);
        private int threads = Runtime.getRuntime().availableProcessors();
        private int maxConnections = (int) Math.min(100_000, connectionsThatFit());
        private Duration handshakeTimeout = Duration.ofSeconds(10);
        private Duration connectTimeout = Duration.ofSeconds(5);
        private Duration idleTimeout = Duration.ofHours(1);
        private Duration healthInterval = Duration.ofSeconds(2);
        private @Nullable Endpoint metrics;
        private @Nullable Path accessLog;
        private @Nullable BatchedRsa rsa;
        private @Nullable Integer offloadThreshold;

        private Builder() {}

        /** {@code HOST:PORT}; 127.0.0.1:8443 by default. */
        public Builder listen(String address) {
            listen = endpoint(address);
            return this;
        }

        /** One for each processor by default. */
        public Builder threads(int count) {
            threads = within(count, 1024, "threads");
            return this;
        }

        /** A client beyond these is closed at once. By default 100,000, or as many as the limit on open files allows. */
        public Builder maxConnections(int count) {
            maxConnections = within(count, connectionsThatFit(), "connections, by the limit on open files (ulimit -n)");
            return this;
        }

        /** From accepting a client to the end of its handshake; 10 s by default. */
        public Builder handshakeTimeout(Duration time) {
            handshakeTimeout = within(time);
            return this;
        }

        /** For each attempt to reach a backend; 5 s by default. */
        public Builder connectTimeout(Duration time) {
            connectTimeout = within(time);
            return this;
        }

        /** How long no byte may move either way; an hour by default. */
        public Builder idleTimeout(Duration time) {
            idleTimeout = within(time);
            return this;
        }

        /** How often each backend is resolved and tried; 2 s by default. */
        public Builder healthInterval(Duration time) {
            healthInterval = within(time);
            return this;
        }

        /** Serves {@code /metrics} over plain HTTP at {@code HOST:PORT}. */
        public Builder metrics(String address) {
            metrics = endpoint(address);
            return this;
        }

        /** Appends a line of JSON for each connection; {@code -} is standard output. */
        public Builder accessLog(Path file) {
            accessLog = file;
            return this;
        }

        /** Signs with this engine when the load pays for it. Close the engine after the proxy. */
        public Builder offload(BatchedRsa engine) {
            rsa = engine;
            return this;
        }

        /** How many handshakes must wait before they go to the engine. By default this is calibrated. */
        public Builder offloadThreshold(int handshakes) {
            offloadThreshold = within(handshakes, 65_536, "handshakes");
            return this;
        }

        /** Serves until closed. Rotating the ticket key is left to the caller. */
        public TlsProxy start(ProxyConfig config) {
            return new TlsProxy(server(config), null);
        }

        /**
         * Serves a {@link Fleet}'s routes, follows their changes, and shares in rotating its ticket keys. The store at
         * this {@code plait://} URL has to answer within 10 s; from then on the proxy serves with or without it.
         */
        public TlsProxy startInFleet(String url, String fleet, FleetSecret secret) {
            return startInFleet(url, fleet, secret, Follower.Timing.USUAL);
        }

        TlsProxy startInFleet(String url, String fleet, FleetSecret secret, Follower.Timing timing) {
            Follower follower = new Follower(url, fleet, secret, timing, this::server);
            return new TlsProxy(follower.server, follower);
        }

        private Server server(ProxyConfig config) {
            if (rsa == null && offloadThreshold != null) {
                throw new PlaitException(
                        "There is a threshold for offloading, but no GPU to offload to. Drop the threshold.");
            }
            Offload offload =
                    rsa == null ? null : new Offload(rsa::apply, rsa::backlog, offloadThreshold, GPU_PATIENCE);
            return new Server(
                    new Settings(
                            listen,
                            threads,
                            maxConnections,
                            handshakeTimeout,
                            connectTimeout,
                            idleTimeout,
                            healthInterval,
                            metrics,
                            accessLog,
                            offload),
                    config);
        }

        /**
         * Serves these routes, reads one again when its files change, and rotates the ticket key hourly. A change that is
         * unusable is logged, and leaves its route as it was.
         */
        public TlsProxy startWatching(List<RouteSource> sources) {
            Reloader reloader = new Reloader(sources, System.nanoTime());
            TlsProxy proxy = start(ProxyConfig.of(reloader.routes()));
            proxy.watch(reloader);
            return proxy;
        }

        private static long connectionsThatFit() {
            return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                    ? Math.max(1, (unix.getMaxFileDescriptorCount() - SPARE_DESCRIPTORS) / 2)
                    : Integer.MAX_VALUE;
        }

        private static Endpoint endpoint(String address) {
            try {
                return Endpoint.parse(address);
            } catch (IllegalArgumentException e) {
                throw new PlaitException(String.valueOf(e.getMessage()), e);
            }
        }

        private static int within(int count, long most, String what) {
            if (count < 1 || count > most) {
                throw new PlaitException(count + " is out of range. Give 1 to " + most + " " + what + ".");
            }
            return count;
        }

        private static Duration within(Duration time) {
            if (time.compareTo(Duration.ofMillis(1)) < 0 || time.compareTo(Duration.ofDays(24)) > 0) {
                throw new PlaitException("That time is out of range. Give one from 1 ms to 24 days.");
            }
            return time;
        }
    }
}

package dev.plait.proxy;

import dev.plait.objects.MapEvent;
import dev.plait.proxy.internal.Server;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.Watch;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a proxy up with its fleet. No connection ever waits for the store: changes are pushed to the watches' threads,
 * which take turns under this object's lock. Its own thread asks whether the store is there, and rotates ticket keys.
 *
 * <pre>
 * the store is away                     serve on; the watches resume by themselves
 * a watch ends, or the client is spent  serve on, and connect anew (credentials lapsed, or the store was restored)
 * the configuration is unusable         serve the old one whole, until the next change
 * the configuration is gone             the same: an empty store is a mishap, and no order to drop every route
 * </pre>
 */
final class Follower {
    private static final Logger LOG = LoggerFactory.getLogger(Follower.class);

    record Timing(Duration timeout, Duration tick, Duration rotation) {
        static final Timing USUAL = new Timing(Duration.ofSeconds(10), Duration.ofSeconds(1), Duration.ofHours(1));
    }

    final Server server;
    private final String url;
    private final String name;
    private final FleetSecret secret;
    private final Timing timing;
    private final StoredRoutes routes;
    private final Thread thread;
    private volatile boolean stopped;

    /** The thread's own: why the store was last found wanting. */
    private @Nullable String trouble;

    /** Throws unless the fleet's present configuration can be served. */
    Follower(String url, String name, FleetSecret secret, Timing timing, Function<ProxyConfig, Server> start) {
        if (!url.strip().toLowerCase(Locale.ROOT).startsWith("plait:")) {
            throw new PlaitException(
                    "A fleet shares a server. Start one with plait server, and give its plait:// URL.");
        }
        this.url = url;
        this.name = name;
        this.secret = secret;
        this.timing = timing;
        this.routes = new StoredRoutes(secret);
        Session first = new Session();
        try {
            this.server = start.apply(new ProxyConfig(routes.of(first.entries), first.firstKeys));
        } catch (RuntimeException e) {
            first.close();
            throw e;
        }
        server.onStore(true);
        server.onFleetAddress(first.firstAddress);
        this.thread = new Thread(() -> run(first), "plait-proxy-fleet");
        thread.setDaemon(true);
        thread.start();
    }

    /** Does not wait. */
    void stop() {
        stopped = true;
        thread.interrupt();
    }

    void awaitStop() {
        try {
            thread.join(timing.timeout.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    static String printable(@Nullable String text) {
        return String.valueOf(text).replaceAll("\\p{Cc}", "?");
    }

    private void run(Session first) {
        for (Session next = first; next != null || !stopped; next = null) {
            try (Session session = next != null ? next : new Session()) {
                session.follow();
            } catch (RuntimeException e) {
                onTrouble(e);
                pause();
            }
        }
    }

    private void pause() {
        if (!stopped) {
            LockSupport.parkNanos(timing.tick.toNanos());
        }
    }

    private void onTrouble(RuntimeException failure) {
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        server.onStore(false);
        String kind = cause.getClass().getName();
        if (!stopped && !kind.equals(trouble)) {
            LOG.warn(
                    "The proxy serves on, but hears of no changes. {}",
                    printable(cause instanceof PlaitException ? cause.getMessage() : cause.toString()));
        }
        trouble = kind;
    }

    private void onAnswer() {
        server.onStore(true);
        if (trouble != null) {
            LOG.info("The store is back.");
            trouble = null;
        }
    }

    /** One client of the store, with a copy of the fleet's entries that the follower's lock guards. */
    private final class Session implements AutoCloseable {
        private final Plait plait = Plait.builder(url).timeout(timing.timeout).connect();
        private final Fleet fleet;
        private final long firstAddress;
        private final List<TicketKey> firstKeys;
        private Map<String, Stored> entries;
        private @Nullable TicketRing ring;
        private long dueNanos;
        private boolean closed;

        Session() {
            try {
                fleet = Fleet.open(plait, name);
                fleet.checkSecret(secret);
                firstAddress = plait.address();
                entries = plait.snapshotAt(firstAddress, () -> new TreeMap<>(fleet.config));
                TicketRing found = plait.snapshotAt(
                                firstAddress, () -> Optional.ofNullable(fleet.tickets.get(Fleet.RING)))
                        .orElseThrow(
                                () -> new PlaitException("The fleet " + name + " has just been deleted. Try again."));
                firstKeys = found.open(secret);
                ring = found;
            } catch (RuntimeException e) {
                plait.close();
                throw e;
            }
        }

        /** Returns once the follower has stopped, and throws if this client is of no more use. */
        void follow() {
            synchronized (Follower.this) {
                serveRoutes(entries, firstAddress);
                serveRing(ring);
            }
            Watch config = fleet.config.watchAfter(firstAddress, this::onConfig);
            Watch tickets = fleet.tickets.watchAfter(firstAddress, this::onTickets);
            CompletableFuture<Object> ended = CompletableFuture.anyOf(config.ended(), tickets.ended());
            for (; !stopped; pause()) {
                if (ended.isDone()) {
                    ended.join();
                    return;
                }
                try {
                    plait.address();
                    onAnswer();
                    rotateIfDue();
                } catch (UnavailableException e) {
                    // This client knows more of a cluster's nodes than the URL may name.
                    onTrouble(e);
                }
            }
        }

        private void onConfig(MapEvent<String, Stored> event) {
            // A reset reads from the store, which must not hold the lock. Only this watch replaces the entries.
            Map<String, Stored> next;
            synchronized (Follower.this) {
                next = new TreeMap<>(entries);
            }
            event.applyTo(next);
            serveRoutes(next, event.address());
        }

        private void onTickets(MapEvent<String, TicketRing> event) {
            if (event.isReset()) {
                serveRing(event.state().get(Fleet.RING));
            } else if (event.written().containsKey(Fleet.RING)
                    || event.removed().contains(Fleet.RING)) {
                serveRing(event.written().get(Fleet.RING));
            }
        }

        private void serveRoutes(Map<String, Stored> next, long address) {
            synchronized (Follower.this) {
                entries = next;
                if (!next.containsKey(Stored.FORMAT)) {
                    LOG.warn(
                            "The fleet {} has no configuration, so the proxy keeps its {} routes. Add one with plait proxy route put.",
                            name,
                            server.config().routes().size());
                } else if (serve(config -> config.withRoutes(routes.of(next)))) {
                    server.onFleetAddress(address);
                    LOG.info(
                            "Serving the {} routes of the fleet {} as of address {}.",
                            server.config().routes().size(),
                            name,
                            address);
                }
            }
        }

        private void serveRing(@Nullable TicketRing next) {
            synchronized (Follower.this) {
                ring = next;
                dueNanos = System.nanoTime();
                if (next != null) {
                    dueNanos += next.nanosUntilDue(timing.rotation);
                    var unused = serve(config -> new ProxyConfig(config.routes(), next.open(secret)));
                }
            }
        }

        private boolean serve(UnaryOperator<ProxyConfig> change) {
            try {
                if (!closed && !stopped) {
                    server.update(change.apply(server.config()));
                    return true;
                }
            } catch (PlaitException e) {
                if (!stopped) {
                    LOG.error("The proxy keeps its old configuration. {}", printable(e.getMessage()));
                    server.onRefusedUpdate();
                }
            }
            return false;
        }

        /** A failure, as on a full disk, leaves the watches running. */
        private void rotateIfDue() {
            TicketRing due;
            synchronized (Follower.this) {
                if (System.nanoTime() - dueNanos < 0) {
                    return;
                }
                due = ring;
                dueNanos = System.nanoTime() + timing.rotation.toNanos() / 60;
            }
            try {
                if (due == null) {
                    Fleet.open(plait, name).checkSecret(secret);
                } else {
                    fleet.rotate(due, secret);
                }
            } catch (PlaitException e) {
                if (!stopped) {
                    LOG.warn("The ticket keys are due to rotate, and could not. {}", printable(e.getMessage()));
                }
            }
        }

        @Override
        public void close() {
            synchronized (Follower.this) {
                closed = true;
            }
            plait.close();
        }
    }
}

package dev.plait.proxy.internal;

import dev.plait.proxy.ProxyConfig;
import dev.plait.proxy.Route;
import dev.plait.proxy.RouteSource;
import dev.plait.proxy.internal.tls.TlsContext;
import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a proxy's configuration up with its files, and rotates its ticket key. It polls, since watching a directory misses
 * a symbolic link whose target changes, as certbot and Kubernetes arrange it. Each route changes or stays by itself, so
 * one bad file holds back no other renewal. One thread calls {@link #poll}.
 */
public final class Reloader {
    public static final Duration POLL_INTERVAL = Duration.ofMillis(250);

    private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);
    /** A refusal can lapse with no change to the file: its mode is corrected, or its start date comes. */
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(30);

    private static final long TICKET_KEY_NANOS = TimeUnit.HOURS.toNanos(1);

    private final List<Watched> routes;
    private long rotatedNanos;

    /** Reads every route, and throws if one is unusable. */
    public Reloader(List<RouteSource> sources, long nowNanos) {
        this.routes = sources.stream().map(Watched::new).toList();
        this.rotatedNanos = nowNanos;
    }

    public List<Route> routes() {
        return routes.stream().map(watched -> watched.route).toList();
    }

    public void poll(Server server, long nowNanos) {
        boolean changed = false;
        for (Watched watched : routes) {
            changed |= watched.poll(server, nowNanos);
        }
        boolean rotate = nowNanos - rotatedNanos >= TICKET_KEY_NANOS;
        if (changed || rotate) {
            ProxyConfig config = server.config().withRoutes(routes());
            server.update(rotate ? config.withNewTicketKey() : config);
            rotatedNanos = rotate ? nowNanos : rotatedNanos;
        }
    }

    private static final class Watched {
        private final RouteSource source;
        private List<?> lastSeen;
        private List<?> lastRead;
        private Route route;
        private @Nullable String refusal;
        private long readNanos;

        Watched(RouteSource source) {
            this.source = source;
            this.lastSeen = this.lastRead = stamps();
            this.route = source.read().get();
        }

        /** Reads changed files once they have held still for a poll, so that a key and its certificate arrive together. */
        boolean poll(Server server, long nowNanos) {
            List<?> before = lastSeen;
            lastSeen = stamps();
            boolean retry = refusal != null && nowNanos - readNanos >= RETRY_NANOS;
            if (!lastSeen.equals(before) || (lastSeen.equals(lastRead) && !retry)) {
                return false;
            }
            lastRead = lastSeen;
            readNanos = nowNanos;
            try {
                Route next = source.read().get();
                // A refusal by BoringSSL must not fail the other routes' update.
                TlsContext.check(next.identities(), next.clientIssuers());
                route = next;
                refusal = null;
                LOG.info("The route {} now serves {}.", route.name(), route.identities());
                return true;
            } catch (PlaitException e) {
                String message = String.valueOf(e.getMessage()).replaceAll("\\p{Cc}", "?");
                if (!message.equals(refusal)) {
                    LOG.error("The route {} keeps its old files. {}", route.name(), message);
                    server.onRefusedUpdate();
                }
                refusal = message;
                return false;
            }
        }

        private List<?> stamps() {
            return source.files().stream().map(Watched::stamp).toList();
        }

        /** A pipe never counts as changed, since it cannot be read twice. */
        private static Object stamp(Path file) {
            try {
                BasicFileAttributes seen = Files.readAttributes(file, BasicFileAttributes.class);
                return seen.isRegularFile()
                        ? Arrays.asList(seen.fileKey(), seen.size(), seen.lastModifiedTime())
                        : "no regular file";
            } catch (IOException e) {
                return "unreadable";
            }
        }
    }
}

package dev.plait.proxy.internal;

import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.proxy.ProxyConfig;
import dev.plait.proxy.Route;
import dev.plait.proxy.internal.tls.Offload;
import dev.plait.proxy.internal.tls.TlsContext;
import io.netty.util.AbstractReferenceCounted;
import io.netty.util.ReferenceCounted;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A configuration made ready to serve. Immutable; a handshake holds a reference until it has its session. */
final class Routing extends AbstractReferenceCounted {
    /** A route with its contexts: one in which BoringSSL signs, and perhaps one in which the signer does. */
    record Target(
            Route route,
            TlsContext direct,
            Offload.@Nullable Signer signer,
            @Nullable TlsContext offloaded,
            List<Backend> backends,
            AtomicInteger turn) {
        /** The least loaded backend that is up, or else the least loaded at all, since it may have just come back. */
        @Nullable
        Backend pick(Collection<Backend> tried) {
            Backend best = null;
            long bestLoad = Long.MAX_VALUE;
            int start = Math.floorMod(turn.getAndIncrement(), backends.size());
            for (int i = 0; i < backends.size(); i++) {
                Backend backend = backends.get((start + i) % backends.size());
                long load = backend.connections.get() + (backend.isUp() ? 0 : 1L << 32);
                if (load < bestLoad && !tried.contains(backend)) {
                    best = backend;
                    bestLoad = load;
                }
            }
            return best;
        }
    }

    final ProxyConfig config;
    final Map<Backend.Key, Backend> backends = new LinkedHashMap<>();
    private final Map<String, Target> byHost = new HashMap<>();
    private final Map<Route, Target> byRoute = new HashMap<>();
    private final List<TlsContext> contexts = new ArrayList<>();
    private @Nullable Target fallback;

    /**
     * Blocks to resolve new backends. The routes and backends that the old one had keep their state, so a change costs
     * little however many there are, and empties no other route's session cache.
     */
    Routing(ProxyConfig config, @Nullable Routing old, @Nullable Offload offload) {
        this.config = config;
        try {
            for (Route route : config.routes()) {
                Target known = old == null ? null : old.byRoute.get(route);
                Target target =
                        known != null ? keep(known) : make(route, old == null ? Map.of() : old.backends, offload);
                byRoute.put(route, target);
                route.hosts().forEach(host -> byHost.put(host, target));
                if (route.hosts().isEmpty()) {
                    fallback = target;
                }
            }
        } catch (RuntimeException e) {
            deallocate();
            throw e;
        }
        if (old != null && !old.config.ticketKeys().equals(config.ticketKeys())) {
            contexts.forEach(context -> context.setTicketKeys(config.ticketKeys()));
        }
    }

    /** The exact name, then a wildcard for its first label, then the default route. The name is in lower case. */
    @Nullable
    Target find(@Nullable String serverName) {
        if (serverName == null || byHost.isEmpty()) {
            return fallback;
        }
        String name = serverName.endsWith(".") ? serverName.substring(0, serverName.length() - 1) : serverName;
        Target exact = byHost.get(name);
        int dot = name.indexOf('.');
        return exact != null ? exact : dot > 0 ? byHost.getOrDefault("*" + name.substring(dot), fallback) : fallback;
    }

    /** A client chooses its route, so one route without the check opens the backend to all. */
    Set<String> openDoors() {
        Map<String, String> open = new HashMap<>();
        Set<String> warnings = new LinkedHashSet<>();
        for (Route route : config.routes()) {
            if (route.clientIssuers().isEmpty()) {
                route.backends().forEach(backend -> open.putIfAbsent(backend, route.name()));
            }
        }
        for (Route route : config.routes()) {
            for (String backend : route.backends()) {
                if (!route.clientIssuers().isEmpty() && open.containsKey(backend)) {
                    warnings.add("The route " + route.name() + " checks client certificates, but the route "
                            + open.get(backend) + " leads to its backend " + backend + " without.");
                }
            }
        }
        return warnings;
    }

    private Target keep(Target target) {
        target.backends.forEach(backend -> backends.put(backend.key, backend));
        for (TlsContext context : Arrays.asList(target.direct, target.offloaded)) {
            if (context != null) {
                context.retain();
                contexts.add(context);
            }
        }
        return target;
    }

    private Target make(Route route, Map<Backend.Key, Backend> known, @Nullable Offload offload) {
        Offload.Signer signer = offload == null ? null : offload.signerFor(route);
        List<Backend> pool = route.backends().stream()
                .map(backend -> backends.computeIfAbsent(
                        new Backend.Key(Endpoint.parse(backend), route.proxyProtocol()),
                        key -> known.containsKey(key) ? known.get(key) : new Backend(key)))
                .toList();
        return new Target(
                route,
                context(route, null),
                signer,
                signer == null ? null : context(route, signer),
                pool,
                new AtomicInteger());
    }

    private TlsContext context(Route route, Offload.@Nullable Signer signer) {
        TlsContext context = TlsContext.of(route, config.ticketKeys(), signer);
        contexts.add(context);
        return context;
    }

    @Override
    protected void deallocate() {
        contexts.forEach(TlsContext::release);
    }

    @Override
    public ReferenceCounted touch(Object hint) {
        return this;
    }
}

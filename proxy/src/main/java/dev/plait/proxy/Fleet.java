package dev.plait.proxy;

import dev.plait.objects.SharedMap;
import dev.plait.objects.SharedSortedMap;
import dev.plait.proxy.internal.keys.Chains;
import dev.plait.proxy.internal.tls.TlsContext;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import java.security.cert.X509Certificate;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The routes and certificates that a fleet of proxies serves, kept in a store as the maps {@code NAME/config} and
 * {@code NAME/tickets}. Thread-safe. Each method blocks and is one transaction, or joins the thread's; the proxies take
 * a transaction's changes together. A change that they could not serve is refused with {@link PlaitException}.
 *
 * @see TlsProxy.Builder#startInFleet
 */
public final class Fleet {
    /** What the commands call a fleet that is given no name. */
    public static final String DEFAULT_NAME = "proxy";

    static final String RING = "ring";

    private static final int MAX_ENTRIES = 20_000;

    final SharedSortedMap<String, Stored> config;
    final SharedMap<String, TicketRing> tickets;
    private final Plait plait;

    private Fleet(Plait plait, String name) {
        this.plait = plait;
        this.config = SharedSortedMap.open(plait, name + "/config", String.class, Stored.class);
        this.tickets = SharedMap.open(plait, name + "/tickets", String.class, TicketRing.class);
    }

    /** Creates an empty one if there is none. */
    public static Fleet open(Plait plait, String name) {
        return new Fleet(plait, checked(name));
    }

    public static Optional<Fleet> find(Plait plait, String name) {
        return plait.describe(checked(name) + "/config").map(found -> new Fleet(plait, name));
    }

    /** Adds a certificate, or replaces it in every route that names it. It has an RSA identity, an ECDSA one, or both. */
    public void putCertificate(String name, List<Identity> identities, FleetSecret secret) {
        if (!name.matches("[\\w.*-]{1,255}")) {
            throw new PlaitException("'" + name + "' is no name for a certificate. Use letters, digits and . _ - *");
        }
        Route.checkIdentities("The certificate " + name, identities);
        identities.forEach(
                identity -> Chains.check(identity.key(), identity.chain().get(0)));
        TlsContext.check(identities, List.of());
        Stored sealed = Stored.Certificate.seal(identities, secret);
        plait.transact(() -> {
            checkSecret(secret);
            put(Stored.CERTIFICATE + name, sealed);
        });
    }

    /** Returns whether it existed. One that a route names is refused. */
    public boolean deleteCertificate(String name) {
        return plait.transact(() -> {
            for (Stored.Routed route : storedRoutes()) {
                if (route.certificate().equals(name)) {
                    throw new PlaitException("The route " + Route.nameOf(route.hosts()) + " uses the certificate "
                            + name + ". Change or delete the route first.");
                }
            }
            return delete(Stored.CERTIFICATE + name);
        });
    }

    /** Each certificate's chains, in the order of the names. */
    public Map<String, List<List<X509Certificate>>> certificates() {
        Map<String, List<List<X509Certificate>>> found = new LinkedHashMap<>();
        under(Stored.CERTIFICATE).forEach((key, entry) -> {
            if (entry instanceof Stored.Certificate certificate) {
                found.put(key.substring(Stored.CERTIFICATE.length()), certificate.chains());
            }
        });
        return Collections.unmodifiableMap(found);
    }

    /** Adds a route, or replaces the one with the same name. Its other hosts must be in no other route. */
    public void putRoute(FleetRoute route) {
        if (!route.clientIssuers().isEmpty()) {
            TlsContext.check(List.of(), route.clientIssuers());
        }
        Set<String> hosts = Set.copyOf(route.hosts());
        plait.transact(() -> {
            if (!config.containsKey(Stored.CERTIFICATE + route.certificate())) {
                throw new PlaitException("The fleet has no certificate " + route.certificate() + ". Put it first.");
            }
            for (Stored.Routed other : storedRoutes()) {
                String name = Route.nameOf(other.hosts());
                for (String host : other.hosts()) {
                    if (hosts.contains(host) && !name.equals(route.name())) {
                        throw new PlaitException("The route " + name + " serves " + host
                                + ". To replace that route, name " + name + " first; or else take the host out of it.");
                    }
                }
            }
            put(Stored.ROUTE + route.name(), Stored.Routed.of(route));
        });
    }

    /** Takes a route's {@link FleetRoute#name}, and returns whether it existed. Its certificate stays. */
    public boolean deleteRoute(String name) {
        return plait.transact(() -> delete(routeKey(name)));
    }

    public Optional<FleetRoute> route(String name) {
        return config.get(routeKey(name)) instanceof Stored.Routed found
                ? Optional.of(found.route())
                : Optional.empty();
    }

    /** In the order of their names. */
    public List<FleetRoute> routes() {
        return storedRoutes().stream().map(Stored.Routed::route).toList();
    }

    /** The first secret that is shown becomes the fleet's. */
    void checkSecret(FleetSecret secret) {
        plait.transact(() -> {
            TicketRing ring = tickets.get(RING);
            if (ring == null) {
                // The ticket keys may have been deleted, or the configuration alone restored.
                List<Stored.Key> keys = under(Stored.CERTIFICATE).values().stream()
                        .filter(Stored.Certificate.class::isInstance)
                        .flatMap(entry -> ((Stored.Certificate) entry).keys().stream())
                        .toList();
                if (!keys.isEmpty()
                        && keys.stream().allMatch(key -> key.open(secret).isEmpty())) {
                    throw FleetSecret.wrong();
                }
                tickets.set(RING, TicketRing.first(secret));
            } else {
                var unused = ring.open(secret);
            }
        });
    }

    /** Of all the proxies that find this ring due, one rotates it. */
    void rotate(TicketRing due, FleetSecret secret) {
        var unused = tickets.replace(RING, due, due.rotated(secret));
    }

    private void put(String key, Stored entry) {
        checkFormat(key);
        if (!config.containsKey(key) && config.size() > MAX_ENTRIES) {
            throw new PlaitException("The fleet has " + MAX_ENTRIES
                    + " routes and certificates, which is the limit. Delete some, or start another fleet.");
        }
        config.set(key, entry);
    }

    private boolean delete(String key) {
        boolean present = config.containsKey(key);
        if (present) {
            checkFormat(key);
            config.delete(key);
        }
        return present;
    }

    /** Only a route marks the fleet as configured, or a renewal that met an empty store would drop every route. */
    private void checkFormat(String changedKey) {
        Stored.Format.check(
                changedKey.startsWith(Stored.ROUTE)
                        ? config.putIfAbsent(Stored.FORMAT, Stored.Format.CURRENT)
                        : config.get(Stored.FORMAT));
    }

    private List<Stored.Routed> storedRoutes() {
        return under(Stored.ROUTE).values().stream()
                .filter(Stored.Routed.class::isInstance)
                .map(Stored.Routed.class::cast)
                .toList();
    }

    private Map<String, Stored> under(String prefix) {
        return config.subMap(prefix, prefix + '\u007f');
    }

    private static String routeKey(String name) {
        return Stored.ROUTE
                + (name.equalsIgnoreCase(Route.DEFAULT)
                        ? Route.DEFAULT
                        : Route.normalHosts(List.of(name)).get(0));
    }

    private static String checked(String name) {
        if (!name.matches("[\\w./-]{1,200}")) {
            throw new PlaitException("'" + name + "' is no name for a fleet. Use letters, digits and . _ - /");
        }
        return name;
    }
}

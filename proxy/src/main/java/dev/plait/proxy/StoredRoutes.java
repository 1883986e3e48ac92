package dev.plait.proxy;

import dev.plait.proxy.internal.keys.Chains;
import dev.plait.runtime.PlaitException;
import java.security.cert.X509Certificate;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a fleet's entries into routes. What has not changed stays the same object, so the proxy keeps its TLS contexts. */
final class StoredRoutes {
    private static final Logger LOG = LoggerFactory.getLogger(StoredRoutes.class);

    private record Source(Stored.Routed route, Stored.Certificate certificate) {}

    private final FleetSecret secret;
    private Map<Stored.Certificate, List<Identity>> identities = Map.of();
    private Map<Source, Route> routes = Map.of();

    StoredRoutes(FleetSecret secret) {
        this.secret = secret;
    }

    /** Throws if any is unusable, since a part of a transaction must not be served. */
    List<Route> of(Map<String, Stored> entries) {
        Stored.Format.check(entries.get(Stored.FORMAT));
        Map<Stored.Certificate, List<Identity>> opened = new HashMap<>();
        Map<Source, Route> made = new LinkedHashMap<>();
        entries.forEach((key, entry) -> {
            if (entry instanceof Stored.Routed route) {
                try {
                    if (!(entries.get(Stored.CERTIFICATE + route.certificate())
                            instanceof Stored.Certificate certificate)) {
                        throw new PlaitException("There is no such certificate. Put it, or delete the route.");
                    }
                    List<Identity> keys =
                            opened.computeIfAbsent(certificate, unused -> open(route.certificate(), certificate));
                    Source source = new Source(route, certificate);
                    Route known = routes.get(source);
                    made.put(source, known != null ? known : route.route().with(keys));
                } catch (RuntimeException e) {
                    String why = e instanceof PlaitException
                            ? e.getMessage()
                            : "One of them is incomplete (" + e + "). Delete the route, and put both again.";
                    throw new PlaitException(key + ", with the certificate " + route.certificate() + ": " + why, e);
                }
            }
        });
        identities = opened;
        routes = made;
        return List.copyOf(made.values());
    }

    private List<Identity> open(String name, Stored.Certificate certificate) {
        List<Identity> known = identities.get(certificate);
        if (known != null) {
            return known;
        }
        List<Identity> opened = certificate.open(secret);
        for (Identity identity : opened) {
            X509Certificate leaf = identity.chain().get(0);
            if (!Chains.isCurrent(leaf)) {
                LOG.error(
                        "The certificate {} ({}) {}, so clients will refuse it. Renew it, or correct this machine's clock.",
                        Follower.printable(name),
                        Chains.subject(leaf),
                        Chains.lapse(leaf));
            }
        }
        return opened;
    }
}

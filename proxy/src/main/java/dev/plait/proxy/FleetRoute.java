package dev.plait.proxy;

import static java.util.Objects.requireNonNull;

import java.security.cert.X509Certificate;
import java.util.List;
import lombok.Builder;
import lombok.Singular;

/**
 * A {@link Route} as a {@link Fleet} keeps it. Immutable.
 *
 * @param certificate the name of one of the fleet's certificates, which several routes may share
 */
@Builder(toBuilder = true)
public record FleetRoute(
        @Singular List<String> hosts,
        String certificate,
        @Singular List<String> backends,
        @Singular List<String> protocols,
        @Singular List<X509Certificate> clientIssuers,
        boolean clientCertificateOptional,
        boolean proxyProtocol) {
    public FleetRoute {
        requireNonNull(certificate, "certificate");
        hosts = Route.normalHosts(hosts);
        backends = Route.normalBackends(backends);
        protocols = List.copyOf(protocols);
        clientIssuers = List.copyOf(clientIssuers);
        Route.check(hosts, backends, protocols, clientIssuers, clientCertificateOptional);
    }

    /** Its first host, or {@code default}. */
    public String name() {
        return Route.nameOf(hosts);
    }

    Route with(List<Identity> identities) {
        return new Route(
                hosts, identities, backends, protocols, clientIssuers, clientCertificateOptional, proxyProtocol);
    }
}

package dev.plait.proxy;

import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.runtime.PlaitException;
import java.net.IDN;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Locale;
import lombok.Builder;
import lombok.Singular;

/**
 * How to serve the clients that ask for some host names. Immutable.
 *
 * @param hosts names like {@code example.com} or {@code *.example.com}; none for the route that takes all other clients
 * @param identities an RSA identity, an ECDSA one, or both
 * @param backends each {@code HOST:PORT}
 * @param protocols what ALPN offers, the preferred first
 * @param clientIssuers if there are any, a client needs a certificate that leads to one of them
 * @param clientCertificateOptional lets in a client without a certificate, though never one with a bad certificate
 * @param proxyProtocol starts each backend connection with a PROXY protocol v2 header
 */
@Builder(toBuilder = true)
public record Route(
        @Singular List<String> hosts,
        @Singular List<Identity> identities,
        @Singular List<String> backends,
        @Singular List<String> protocols,
        @Singular List<X509Certificate> clientIssuers,
        boolean clientCertificateOptional,
        boolean proxyProtocol) {
    static final String DEFAULT = "default";

    public Route {
        hosts = normalHosts(hosts);
        identities = List.copyOf(identities);
        backends = normalBackends(backends);
        protocols = List.copyOf(protocols);
        clientIssuers = List.copyOf(clientIssuers);
        check(hosts, backends, protocols, clientIssuers, clientCertificateOptional);
        checkIdentities(titleOf(hosts), identities);
    }

    /** What logs and metrics call it: its first host, or {@code default}. */
    public String name() {
        return nameOf(hosts);
    }

    static String nameOf(List<String> hosts) {
        return hosts.isEmpty() ? DEFAULT : hosts.get(0);
    }

    static List<String> normalHosts(List<String> given) {
        return given.stream().map(Route::host).distinct().toList();
    }

    static List<String> normalBackends(List<String> given) {
        return given.stream().map(Route::backend).distinct().toList();
    }

    static void check(
            List<String> hosts,
            List<String> backends,
            List<String> protocols,
            List<X509Certificate> clientIssuers,
            boolean optional) {
        if (hosts.contains(DEFAULT)) {
            throw new PlaitException(
                    "'default' is the name of the route for all other hosts. Give that route no host.");
        } else if (backends.isEmpty()) {
            throw new PlaitException(titleOf(hosts) + " has no backend. Give it one.");
        } else if (optional && clientIssuers.isEmpty()) {
            throw new PlaitException(
                    titleOf(hosts) + " makes client certificates optional but trusts no issuer. Name one.");
        }
        for (String protocol : protocols) {
            if (!protocol.matches("[!-~]{1,255}")) {
                throw new PlaitException("'" + protocol + "' is no ALPN protocol. Write them like h2 or http/1.1.");
            }
        }
    }

    static void checkIdentities(String owner, List<Identity> identities) {
        if (identities.isEmpty()) {
            throw new PlaitException(owner + " has no certificate. Give it one.");
        } else if (identities.stream().map(Identity::isRsa).distinct().count() < identities.size()) {
            throw new PlaitException(
                    owner + " has two keys of one kind: " + identities + ". Give each its own route, by host name.");
        }
    }

    private static String titleOf(List<String> hosts) {
        return hosts.isEmpty() ? "The default route" : "The route for " + hosts.get(0);
    }

    private static String host(String given) {
        try {
            String host = IDN.toASCII(given.strip().replaceFirst("\\.$", "")).toLowerCase(Locale.ROOT);
            if (host.matches("(\\*\\.)?[\\w.-]{1,253}")) {
                return host;
            }
        } catch (IllegalArgumentException ignored) {
            // It gets the same answer as any other bad name.
        }
        throw new PlaitException(
                "'" + given + "' is no host name. Write it like example.com or *.example.com, with no port.");
    }

    private static String backend(String given) {
        try {
            Endpoint endpoint = Endpoint.parse(given);
            if (endpoint.port() == 0) {
                throw new PlaitException("The backend " + endpoint + " has port 0. Give the port that it listens on.");
            }
            return endpoint.toString();
        } catch (IllegalArgumentException e) {
            throw new PlaitException("The backend " + e.getMessage(), e);
        }
    }
}

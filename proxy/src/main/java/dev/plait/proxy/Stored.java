package dev.plait.proxy;

import dev.plait.proxy.internal.keys.Pem;
import dev.plait.runtime.PlaitException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An entry of a fleet's configuration. They share one map, so that a watch tells of a transaction's changes together.
 *
 * <pre>
 * format        Format; written with the first route, so a map without it has never been configured
 * cert/NAME     Certificate
 * route/NAME    Routed
 * </pre>
 */
sealed interface Stored {
    String FORMAT = "format";
    String CERTIFICATE = "cert/";
    String ROUTE = "route/";

    record Format(int version) implements Stored {
        static final Format CURRENT = new Format(1);

        static void check(@Nullable Stored found) {
            if (found != null && !found.equals(CURRENT)) {
                throw new PlaitException("The fleet's configuration has a newer format. Upgrade Plait.");
            }
        }
    }

    /** A chain in PEM, and its key in PKCS #8, sealed so that it opens with that chain alone. */
    record Key(String chain, String sealedKey) {
        Optional<byte[]> open(FleetSecret secret) {
            return secret.open(sealedKey, chain);
        }
    }

    record Certificate(List<Key> keys) implements Stored {
        static Certificate seal(List<Identity> identities, FleetSecret secret) {
            List<Key> keys = new ArrayList<>();
            for (Identity identity : identities) {
                String chain = Pem.ofCertificates(identity.chain());
                keys.add(new Key(chain, secret.seal(identity.key().getEncoded(), chain)));
            }
            return new Certificate(List.copyOf(keys));
        }

        List<List<X509Certificate>> chains() {
            return keys.stream().map(key -> Pem.certificates(key.chain)).toList();
        }

        /** They were checked before they were sealed. Dates are not checked again, so all proxies serve the same. */
        List<Identity> open(FleetSecret secret) {
            List<Identity> identities = new ArrayList<>();
            for (Key key : keys) {
                byte[] encoded = key.open(secret)
                        .orElseThrow(() -> new PlaitException(
                                "Its key does not open with the fleet's secret. Put the certificate again."));
                List<X509Certificate> chain = Pem.certificates(key.chain);
                try {
                    PrivateKey opened = KeyFactory.getInstance(
                                    chain.get(0).getPublicKey().getAlgorithm())
                            .generatePrivate(new PKCS8EncodedKeySpec(encoded));
                    identities.add(new Identity(opened, chain));
                } catch (GeneralSecurityException e) {
                    throw new PlaitException("This JDK cannot read its key (" + e.getMessage() + "). Use another.", e);
                }
            }
            return List.copyOf(identities);
        }
    }

    /** The issuers are in PEM. */
    record Routed(
            List<String> hosts,
            String certificate,
            List<String> backends,
            List<String> protocols,
            String clientIssuers,
            boolean clientCertificateOptional,
            boolean proxyProtocol)
            implements Stored {
        static Routed of(FleetRoute route) {
            return new Routed(
                    route.hosts(),
                    route.certificate(),
                    route.backends(),
                    route.protocols(),
                    Pem.ofCertificates(route.clientIssuers()),
                    route.clientCertificateOptional(),
                    route.proxyProtocol());
        }

        FleetRoute route() {
            return new FleetRoute(
                    hosts,
                    certificate,
                    backends,
                    protocols,
                    Pem.certificates(clientIssuers),
                    clientCertificateOptional,
                    proxyProtocol);
        }
    }
}

package dev.plait.protocol.internal.tls;

import dev.plait.protocol.internal.seam.Principal;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.MessageDigest;
import java.security.cert.CertificateException;
import java.security.cert.X509CRL;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import lombok.RequiredArgsConstructor;

/** Judges certificates by one reading of the authorities and their revocations. Thread-safe. */
final class Trust {
    private static final int MAX_REMEMBERED = 32_768;
    /** What the JDK itself passes under TLS 1.3. */
    private static final String ANY_KEY_EXCHANGE = "UNKNOWN";

    /** What a certificate is shown as. */
    @RequiredArgsConstructor
    enum Use {
        CLIENT("The certificate"),
        TOKEN("The token"),
        SERVER("The node's certificate");

        private final String words;
    }

    /** A digest, since anybody can show a public certificate with any others after it, and need not have a key for that. */
    private record Shown(BigInteger digest, Use use) {}

    private final List<X509Certificate> anchors;

    private final X509ExtendedTrustManager paths;
    private final List<X509CRL> revocations;
    private final String authorities;
    /** Checking a signature takes a millisecond, which a node's loop cannot spend on each connection. */
    private final Map<Shown, Principal> verified = new ConcurrentHashMap<>();

    Trust(List<X509Certificate> anchors, List<X509CRL> revocations) {
        this.anchors = anchors;
        this.revocations = revocations;
        this.authorities = anchors.stream().map(Claims::nameOf).collect(Collectors.joining("' and '", "'", "'"));
        try {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            for (X509Certificate anchor : anchors) {
                store.setCertificateEntry("authority" + store.size(), anchor);
            }
            TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
            factory.init(store);
            paths = (X509ExtendedTrustManager) factory.getTrustManagers()[0];
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("Every JDK has PKCS12 and PKIX.", e);
        }
    }

    Principal verify(List<X509Certificate> chain, Use use) throws CredentialException {
        requireInForce(chain, use);
        Shown shown = new Shown(digestOf(chain), use);
        Principal principal = verified.get(shown);
        if (principal == null) {
            principal = verifyAnew(chain, use);
            if (verified.size() >= MAX_REMEMBERED) {
                verified.clear();
            }
            verified.put(shown, principal);
        }
        return principal;
    }

    private static BigInteger digestOf(List<X509Certificate> chain) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            for (X509Certificate certificate : chain) {
                digest.update(certificate.getEncoded());
            }
            return new BigInteger(digest.digest());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JDK has SHA-256, and a decoded certificate has its encoding.", e);
        }
    }

    boolean hasAuthoritiesOf(Trust other) {
        return anchors.equals(other.anchors);
    }

    static void requireInForce(List<X509Certificate> chain, Use use) throws CredentialException {
        for (X509Certificate certificate : chain) {
            requireInForce(certificate, use);
        }
    }

    private static void requireInForce(X509Certificate certificate, Use use) throws CredentialException {
        Instant now = Instant.now();
        Instant begin = certificate.getNotBefore().toInstant();
        Instant end = certificate.getNotAfter().toInstant();
        if (now.isAfter(end)) {
            throw new CredentialException(
                    label(certificate, use) + " expired at " + end + ". Issue a new one with plait certs issue.");
        } else if (now.isBefore(begin)) {
            throw new CredentialException(
                    label(certificate, use) + " is not valid before " + begin + ". Check the machines' clocks.");
        }
    }

    private Principal verifyAnew(List<X509Certificate> chain, Use use) throws CredentialException {
        X509Certificate own = chain.get(0);
        String label = label(own, use);
        if (use == Use.SERVER && !Claims.isNode(own)) {
            throw new CredentialException(
                    label(own, Use.CLIENT) + " is not a node's. Issue a node's with plait certs issue --node.");
        } else if (Claims.isToken(own) != (use == Use.TOKEN)) {
            throw new CredentialException(label + " was not issued as such. Issue it again with plait certs issue.");
        }
        try {
            if (use == Use.SERVER) {
                paths.checkServerTrusted(chain.toArray(X509Certificate[]::new), ANY_KEY_EXCHANGE);
            } else {
                paths.checkClientTrusted(chain.toArray(X509Certificate[]::new), ANY_KEY_EXCHANGE);
            }
        } catch (CertificateException e) {
            throw new CredentialException(
                    String.valueOf(e.getMessage()).startsWith("PKIX path building failed")
                            ? label + " comes from another authority than " + authorities + ", which "
                                    + (use == Use.SERVER ? "ca.pem here" : "the node's ca.pem")
                                    + " holds. Use files from the store's own authority."
                            : label + " is not accepted (" + e.getMessage() + "). Issue it again.");
        }
        requireUnrevoked(chain, use);
        return Claims.principalOf(own, label);
    }

    void requireUnrevoked(List<X509Certificate> chain, Use use) throws CredentialException {
        if (revocations.stream().anyMatch(list -> chain.stream().anyMatch(list::isRevoked))) {
            throw new CredentialException(label(chain.get(0), use) + " has been revoked. Ask for a new one.");
        }
    }

    /** For a chain that has been verified, and an engine that asks for its peer's host to be checked. */
    void requireHost(X509Certificate[] chain, SSLEngine engine) throws CredentialException {
        try {
            paths.checkServerTrusted(chain, ANY_KEY_EXCHANGE, engine);
        } catch (CertificateException e) {
            throw new CredentialException(
                    label(chain[0], Use.SERVER) + " is for the hosts " + Claims.hostsOf(chain[0]) + ", and not for "
                            + engine.getPeerHost() + ". Use one of those, or issue it with that --host too.");
        }
    }

    private static String label(X509Certificate certificate, Use use) {
        return use.words + " of '" + Claims.nameOf(certificate) + "'";
    }
}

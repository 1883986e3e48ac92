package dev.plait.protocol.internal.tls;

import static java.util.Objects.requireNonNull;

import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509ExtendedTrustManager;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Plugs a key and a {@link Trust} into the JDK's TLS. */
final class Contexts {
    static final String PROTOCOL = "TLSv1.3";

    /** A certificate, those that lead from it to its authority, and its key. */
    record Identity(List<X509Certificate> chain, PrivateKey key) {
        @Override
        public String toString() {
            return Claims.nameOf(chain.get(0));
        }
    }

    private Contexts() {}

    static SSLContext of(Supplier<@Nullable Identity> identity, Supplier<Trust> trust, boolean checksHosts) {
        try {
            SSLContext context = SSLContext.getInstance(PROTOCOL);
            context.init(
                    new KeyManager[] {new Keys(identity)}, new TrustManager[] {new Judge(trust, checksHosts)}, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JDK has " + PROTOCOL + ".", e);
        }
    }

    /** Shows its certificate whichever authorities the other end prefers, so that a wrong one is not taken for none. */
    @RequiredArgsConstructor
    private static final class Keys extends X509ExtendedKeyManager {
        private final Supplier<@Nullable Identity> identity;

        private @Nullable String alias() {
            return identity.get() == null ? null : "own";
        }

        @Override
        public @Nullable String chooseClientAlias(String[] types, java.security.Principal[] issuers, Socket socket) {
            return alias();
        }

        @Override
        public @Nullable String chooseServerAlias(String type, java.security.Principal[] issuers, Socket socket) {
            return alias();
        }

        @Override
        public @Nullable String chooseEngineClientAlias(
                String[] types, java.security.Principal[] issuers, SSLEngine engine) {
            return alias();
        }

        @Override
        public @Nullable String chooseEngineServerAlias(
                String type, java.security.Principal[] issuers, SSLEngine engine) {
            return alias();
        }

        @Override
        public String[] getClientAliases(String type, java.security.Principal[] issuers) {
            return Stream.ofNullable(alias()).toArray(String[]::new);
        }

        @Override
        public String[] getServerAliases(String type, java.security.Principal[] issuers) {
            return getClientAliases(type, issuers);
        }

        @Override
        public X509Certificate[] getCertificateChain(String alias) {
            return requireNonNull(identity.get()).chain().toArray(X509Certificate[]::new);
        }

        @Override
        public PrivateKey getPrivateKey(String alias) {
            return requireNonNull(identity.get()).key();
        }
    }

    /**
     * Refuses a server within the handshake, before anything is sent to it. A client is judged after it, by
     * {@link Credentials#admit}: an alert could not say what is wrong, and a resumed session would not come here at all.
     */
    @RequiredArgsConstructor
    private static final class Judge extends X509ExtendedTrustManager {
        private final Supplier<Trust> trust;
        private final boolean checksHosts;

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String exchange) throws CertificateException {
            var unused = trust.get().verify(List.of(chain), Trust.Use.SERVER);
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String exchange, Socket socket)
                throws CertificateException {
            checkServerTrusted(chain, exchange);
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String exchange, SSLEngine engine)
                throws CertificateException {
            checkServerTrusted(chain, exchange);
            if (checksHosts) {
                trust.get().requireHost(chain, engine);
            }
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String exchange) {
            try {
                // Has the signature checked on the handshake's thread.
                var unused = trust.get().verify(List.of(chain), Trust.Use.CLIENT);
            } catch (CredentialException e) {
                // The admission finds it again.
            }
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String exchange, Socket socket) {
            checkClientTrusted(chain, exchange);
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String exchange, SSLEngine engine) {
            checkClientTrusted(chain, exchange);
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}

package dev.plait.proxy.internal.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.proxy.Identity;
import dev.plait.proxy.Route;
import dev.plait.proxy.TicketKey;
import dev.plait.proxy.internal.keys.Pem;
import dev.plait.runtime.PlaitException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.ssl.OpenSsl;
import io.netty.internal.tcnative.AsyncSSLPrivateKeyMethod;
import io.netty.internal.tcnative.SSL;
import io.netty.internal.tcnative.SSLContext;
import io.netty.internal.tcnative.SSLCredential;
import io.netty.internal.tcnative.SessionTicketKey;
import io.netty.util.AbstractReferenceCounted;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.ReferenceCounted;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** BoringSSL's settings for one route. Each session holds a reference, so it outlives the configuration that made it. */
public final class TlsContext extends AbstractReferenceCounted {
    private static final String TLS_1_2_CIPHERS = "ECDHE+AES128+AESGCM:ECDHE+AES256+AESGCM:ECDHE+CHACHA20";
    private static final String[] GROUPS = {"X25519MLKEM768", "X25519", "P-256", "P-384", "P-521"};
    private static final long SESSION_SECONDS = TimeUnit.HOURS.toSeconds(2);
    /** Only TLS 1.2 clients that take no tickets use the cache. */
    private static final int CACHED_SESSIONS = 4096;

    private final long address;
    private long offloadedChain;

    private TlsContext(long address) {
        this.address = address;
    }

    public static void requireLibrary() {
        if (!OpenSsl.isAvailable()) {
            throw new PlaitException(
                    "BoringSSL did not load (" + OpenSsl.unavailabilityCause()
                            + "). Set io.netty.native.workdir to a writable directory that is not mounted noexec.",
                    OpenSsl.unavailabilityCause());
        }
    }

    /** With a signer, it makes the RSA signatures in place of BoringSSL. The two kinds resume each other's tickets. */
    public static TlsContext of(Route route, List<TicketKey> ticketKeys, @Nullable AsyncSSLPrivateKeyMethod signer) {
        return make(route.identities(), context -> {
            context.negotiate(route);
            context.identify(route.identities(), signer);
            context.trust(route.clientIssuers(), route.clientCertificateOptional());
            context.resume(route);
            context.setTicketKeys(ticketKeys);
        });
    }

    /** Throws if BoringSSL refuses any of these, which it may though the JDK took them. */
    public static void check(List<Identity> identities, List<X509Certificate> clientIssuers) {
        requireLibrary();
        make(identities.isEmpty() ? "the clients' issuers" : identities, context -> {
                    context.identify(identities, null);
                    context.trust(clientIssuers, false);
                })
                .release();
    }

    private interface Setup {
        void apply(TlsContext context) throws Exception; // tcnative throws plain Exceptions.
    }

    private static TlsContext make(Object subject, Setup setup) {
        TlsContext context = null;
        try {
            context = new TlsContext(
                    SSLContext.make(SSL.SSL_PROTOCOL_TLSV1_2 | SSL.SSL_PROTOCOL_TLSV1_3, SSL.SSL_MODE_SERVER));
            setup.apply(context);
            return context;
        } catch (Exception e) {
            ReferenceCountUtil.release(context);
            throw new PlaitException(
                    "BoringSSL refuses " + subject + ": " + e.getMessage() + ". Have the certificate issued again.", e);
        }
    }

    /** A new BoringSSL session. The caller frees it. */
    long newSsl() {
        long ssl = SSL.newSSL(address, true);
        try {
            if (offloadedChain != 0) {
                SSL.setKeyMaterial(ssl, offloadedChain, 0);
            }
            return ssl;
        } catch (Exception e) {
            SSL.freeSSL(ssl);
            throw new IllegalStateException(e);
        }
    }

    private void negotiate(Route route) throws Exception {
        SSLContext.setOptions(
                address,
                SSL.SSL_OP_NO_SSLv3
                        | SSL.SSL_OP_NO_TLSv1
                        | SSL.SSL_OP_NO_TLSv1_1
                        | SSL.SSL_OP_CIPHER_SERVER_PREFERENCE);
        require(SSLContext.setCipherSuite(address, TLS_1_2_CIPHERS, false));
        require(SSLContext.setCurvesList(address, GROUPS));
        if (!route.protocols().isEmpty()) {
            SSLContext.setAlpnProtos(
                    address, route.protocols().toArray(String[]::new), SSL.SSL_SELECTOR_FAILURE_NO_ADVERTISE);
        }
    }

    private void identify(List<Identity> identities, @Nullable AsyncSSLPrivateKeyMethod signer) throws Exception {
        // BoringSSL takes the first credential that suits the client, and ECDSA is the cheaper.
        for (Identity identity : identities.stream()
                .sorted(Comparator.comparing(Identity::isRsa))
                .toList()) {
            try (Bio chain = new Bio(pem(identity.chain()));
                    Bio key = new Bio(Pem.write("PRIVATE KEY", identity.key().getEncoded()))) {
                if (identity.isRsa() && signer != null) {
                    // A key method applies only to a session's own credential, which comes after all others.
                    offloadedChain = SSL.parseX509Chain(chain.address);
                    SSLContext.setUseTasks(address, true);
                    SSLContext.setPrivateKeyMethod(address, signer);
                } else {
                    addCredential(chain, key, identity.isRsa());
                }
            }
        }
    }

    private void addCredential(Bio chainPem, Bio keyPem, boolean rsa) throws Exception {
        long credential = SSLCredential.newX509();
        long chain = 0;
        long key = 0;
        try {
            chain = SSL.parseX509Chain(chainPem.address);
            key = SSL.parsePrivateKey(keyPem.address, null);
            SSLCredential.setCertChain(credential, chain);
            SSLCredential.setPrivateKey(credential, key);
            SSLCredential.setSigningAlgorithmPrefs(credential, rsa ? Signatures.RSA : Signatures.ECDSA);
            SSLContext.addCredential(address, credential);
        } finally {
            SSLCredential.free(credential);
            if (key != 0) {
                SSL.freePrivateKey(key);
            }
            if (chain != 0) {
                SSL.freeX509Chain(chain);
            }
        }
    }

    private void trust(List<X509Certificate> issuers, boolean optional) throws Exception {
        if (!issuers.isEmpty()) {
            try (Bio names = new Bio(pem(issuers))) {
                require(SSLContext.setCACertificateBio(address, names.address));
            }
            SSLContext.setVerify(address, optional ? SSL.SSL_CVERIFY_OPTIONAL : SSL.SSL_CVERIFY_REQUIRED, 10);
            SSLContext.setCertVerifyCallback(address, new ClientTrust(issuers));
        }
    }

    private void resume(Route route) throws GeneralSecurityException {
        // A resumed handshake checks no certificate, so a ticket is good only where the rules for clients are the same.
        MessageDigest rules = MessageDigest.getInstance("SHA-256");
        rules.update((route.hosts() + " " + route.clientCertificateOptional()).getBytes(UTF_8));
        require(SSLContext.setSessionIdContext(address, rules.digest(pem(route.clientIssuers()))));
        SSLContext.setSessionCacheMode(address, SSL.SSL_SESS_CACHE_SERVER);
        SSLContext.setSessionCacheSize(address, CACHED_SESSIONS);
        SSLContext.setSessionCacheTimeout(address, SESSION_SECONDS);
        SSLContext.clearOptions(address, SSL.SSL_OP_NO_TICKET);
    }

    /** Safe while handshakes run, since tcnative keeps the keys under a lock of its own. */
    public void setTicketKeys(List<TicketKey> ticketKeys) {
        SSLContext.setSessionTicketKeys(
                address,
                ticketKeys.stream()
                        .map(TicketKey::bytes)
                        .map(key -> new SessionTicketKey(
                                Arrays.copyOf(key, 16),
                                Arrays.copyOfRange(key, 16, 32),
                                Arrays.copyOfRange(key, 32, 48)))
                        .toArray(SessionTicketKey[]::new));
    }

    @Override
    protected void deallocate() {
        SSLContext.free(address);
        if (offloadedChain != 0) {
            SSL.freeX509Chain(offloadedChain);
        }
    }

    @Override
    public ReferenceCounted touch(Object hint) {
        return this;
    }

    private static byte[] pem(List<X509Certificate> certificates) {
        return Pem.ofCertificates(certificates).getBytes(UTF_8);
    }

    private static void require(boolean accepted) throws GeneralSecurityException {
        if (!accepted) {
            throw new GeneralSecurityException(SSL.getLastError());
        }
    }

    /** Bytes in BoringSSL's memory. */
    private static final class Bio implements AutoCloseable {
        final long address;

        Bio(byte[] bytes) throws Exception {
            address = SSL.newMemBIO();
            ByteBuf direct = Unpooled.directBuffer(bytes.length).writeBytes(bytes);
            SSL.bioWrite(address, TlsSession.addressOf(direct, 0), bytes.length);
            direct.setZero(0, bytes.length).release();
        }

        @Override
        public void close() {
            SSL.freeBIO(address);
        }
    }
}

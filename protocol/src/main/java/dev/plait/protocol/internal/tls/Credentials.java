package dev.plait.protocol.internal.tls;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.seam.Principal;
import dev.plait.protocol.internal.tls.Contexts.Identity;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import lombok.RequiredArgsConstructor;
import lombok.With;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * A directory of credentials, as it was last found to be in order. Thread-safe.
 *
 * <pre>
 * ca.pem              the authorities
 * cert.pem, key.pem   a certificate and its key; a client with a token needs neither
 * token               a client's token, which then counts instead of its certificate
 * revoked.pem         optional: what the authorities have revoked
 * </pre>
 */
@Slf4j
public final class Credentials {
    public static final String AUTHORITY = "ca.pem";
    public static final String CERTIFICATE = "cert.pem";
    public static final String KEY = "key.pem";
    public static final String TOKEN = "token";
    public static final String REVOKED = "revoked.pem";
    public static final String PROTOCOL = Contexts.PROTOCOL;

    @With
    private record Texts(Pem authority, Pem revoked, Pem certificate, Pem key, Pem token) {
        boolean isSameAs(Texts other) {
            return hasTrustOf(other) && hasIdentityOf(other) && token.hasSameText(other.token);
        }

        boolean hasTrustOf(Texts other) {
            return authority.hasSameText(other.authority) && revoked.hasSameText(other.revoked);
        }

        boolean hasIdentityOf(Texts other) {
            return certificate.hasSameText(other.certificate) && key.hasSameText(other.key);
        }
    }

    private interface Rereading {
        Texts of(Texts old) throws CredentialException;
    }

    /** Each has a context of its own for dialing, so that no session is resumed under a certificate that was replaced. */
    @RequiredArgsConstructor
    private static final class Reading {
        final Texts texts;
        final Trust trust;
        final @Nullable Identity identity;
        final @Nullable String token;
        final SSLContext dialing;
    }

    private final Path directory;
    private final boolean node;
    private final @Nullable Path tokenFile;
    private final @Nullable String tokenVariable;
    private final SSLContext serving;
    private volatile Reading current;
    private Set<String> reported = Set.of();

    private Credentials(Path directory, boolean node, @Nullable Path tokenFile, @Nullable String tokenVariable)
            throws CredentialException {
        if (!Files.isDirectory(directory)) {
            throw new CredentialException("There is no directory " + directory.toAbsolutePath()
                    + ". Name the one that plait certs issue wrote.");
        }
        this.directory = directory;
        this.node = node;
        this.tokenFile = tokenFile;
        this.tokenVariable = tokenVariable;
        this.current = parse(read(), null);
        this.serving = Contexts.of(() -> current.identity, this::trust, false);
    }

    public static Credentials ofNode(Path directory) throws CredentialException {
        return new Credentials(directory, true, null, null);
    }

    /** The token may be in another file, or in an environment variable. */
    public static Credentials ofClient(Path directory, @Nullable Path tokenFile, @Nullable String tokenVariable)
            throws CredentialException {
        return new Credentials(directory, false, tokenFile, tokenVariable);
    }

    /**
     * Takes up changed files, which blocks. Of those that are not in order it says so once, and keeps what it has. They hold up
     * no others: a broken key must not delay a revocation, nor a broken list a renewal.
     */
    public synchronized void reload() {
        Set<String> problems = new LinkedHashSet<>();
        for (Rereading part : List.<Rereading>of(this::rereadRevoked, this::rereadAuthority, this::rereadOwn)) {
            try {
                Texts texts = part.of(current.texts);
                if (!texts.isSameAs(current.texts)) {
                    current = parse(texts, current);
                    log.info("Reloaded the credentials in {}", directory);
                }
            } catch (CredentialException e) {
                String problem = String.valueOf(e.getMessage());
                if (problems.add(problem) && !reported.contains(problem)) {
                    log.warn("{} Until then, what was read earlier stays in use.", problem);
                }
            }
        }
        reported = problems;
    }

    private Texts rereadRevoked(Texts old) throws CredentialException {
        Pem revoked = Pem.read(directory.resolve(REVOKED));
        if (old.revoked().exists() && !revoked.exists()) {
            // Many tools remove a file before they write the new one.
            throw new CredentialException(directory.resolve(REVOKED) + " has gone. Put it back.");
        }
        return old.withRevoked(revoked);
    }

    private Texts rereadAuthority(Texts old) throws CredentialException {
        return old.withAuthority(Pem.read(directory.resolve(AUTHORITY)));
    }

    private Texts rereadOwn(Texts old) throws CredentialException {
        return old.withCertificate(Pem.read(directory.resolve(CERTIFICATE)))
                .withKey(Pem.read(directory.resolve(KEY)))
                .withToken(Pem.read(tokenPath()));
    }

    private Texts read() throws CredentialException {
        return new Texts(
                Pem.read(directory.resolve(AUTHORITY)),
                Pem.read(directory.resolve(REVOKED)),
                Pem.read(directory.resolve(CERTIFICATE)),
                Pem.read(directory.resolve(KEY)),
                Pem.read(tokenPath()));
    }

    private Path tokenPath() {
        return tokenFile != null ? tokenFile : directory.resolve(TOKEN);
    }

    private Reading parse(Texts texts, @Nullable Reading old) throws CredentialException {
        Trust trust = old != null && texts.hasTrustOf(old.texts)
                ? old.trust
                : new Trust(texts.authority().certificates(), texts.revoked().revocations());
        String token = node ? null : tokenIn(texts);
        Identity identity = token != null
                ? null
                : old != null && old.identity != null && texts.hasIdentityOf(old.texts)
                        ? old.identity
                        : identityIn(texts, trust);
        // Nodes move, and reach each other and themselves by many names. To them, any node is as good as another.
        boolean checksHosts =
                identity == null || !Claims.isNode(identity.chain().get(0));
        return new Reading(texts, trust, identity, token, Contexts.of(() -> identity, () -> trust, checksHosts));
    }

    private @Nullable String tokenIn(Texts texts) throws CredentialException {
        if (tokenVariable != null) {
            return Tokens.find(
                    Objects.requireNonNullElse(System.getenv(tokenVariable), ""),
                    "The environment variable " + tokenVariable);
        }
        return tokenFile != null || texts.token().exists()
                ? Tokens.find(texts.token().text(), tokenPath().toString())
                : null;
    }

    private Identity identityIn(Texts texts, Trust trust) throws CredentialException {
        List<X509Certificate> chain = texts.certificate().certificates();
        if (node) {
            var unused = trust.verify(chain, Trust.Use.SERVER);
            unused = trust.verify(chain, Trust.Use.CLIENT);
        }
        return new Identity(chain, texts.key().keyOf(chain.get(0)));
    }

    private Trust trust() {
        return current.trust;
    }

    /** A node's own. */
    public X509Certificate certificate() {
        return requireNonNull(current.identity).chain().get(0);
    }

    /** What a client sends first, if it has one. */
    public @Nullable String token() {
        return current.token;
    }

    /** For one connection to a node. Its handshake fails unless the other end is one. */
    public SSLContext dialing() {
        return current.dialing;
    }

    /**
     * For a port, with {@link #servingParameters}. It follows each reload. Its handshakes succeed with <em>anybody</em>:
     * nothing may be served before {@link #admit}.
     */
    public SSLContext serving() {
        return serving;
    }

    public SSLParameters servingParameters() {
        SSLParameters parameters = serving.getDefaultSSLParameters();
        parameters.setProtocols(new String[] {PROTOCOL});
        parameters.setWantClientAuth(true);
        return parameters;
    }

    public SSLEngine newServingEngine() {
        SSLEngine engine = serving.createSSLEngine();
        engine.setUseClientMode(false);
        engine.setSSLParameters(servingParameters());
        return engine;
    }

    public SSLEngine newDialingEngine(Endpoint to) {
        SSLEngine engine = dialing().createSSLEngine(to.host(), to.port());
        engine.setUseClientMode(true);
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setProtocols(new String[] {PROTOCOL});
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        engine.setSSLParameters(parameters);
        return engine;
    }

    /** Judges a client after its handshake, by its token or else by its certificate. */
    public Pass admit(SSLSession session, @Nullable String token) throws CredentialException {
        List<X509Certificate> chain = token != null ? List.of(Tokens.decode(token)) : chainOf(session);
        Trust.Use use = token != null ? Trust.Use.TOKEN : Trust.Use.CLIENT;
        Trust judge = trust();
        return new Pass(this::trust, judge, chain, use, judge.verify(chain, use));
    }

    /** The pass of the node that a handshake from {@link #dialing} has accepted. */
    public Pass dialed(SSLSession session) throws CredentialException {
        List<X509Certificate> chain = chainOf(session);
        // The handshake may have gone by an earlier reading.
        Trust judge = trust();
        judge.requireUnrevoked(chain, Trust.Use.SERVER);
        return new Pass(this::trust, judge, chain, Trust.Use.SERVER, Principal.ofNode(Claims.nameOf(chain.get(0))));
    }

    private static List<X509Certificate> chainOf(SSLSession session) throws CredentialException {
        try {
            return Arrays.stream(session.getPeerCertificates())
                    .map(X509Certificate.class::cast)
                    .toList();
        } catch (SSLPeerUnverifiedException e) {
            throw new CredentialException(
                    "The certificate is missing: neither one nor a token was shown. Get one with plait certs issue.");
        }
    }
}

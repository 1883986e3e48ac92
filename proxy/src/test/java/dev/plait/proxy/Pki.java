package dev.plait.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.proxy.internal.keys.Pem;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.stream.Collectors;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509KeyManager;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A certificate with its key, and the issuers above it. */
record Pki(KeyPair keys, List<X509Certificate> chain) {
    static final KeyPair RSA = generate("RSA", 2048);
    static final Pki ROOT = issue(null, "Root", generate("EC", 256), true, 30);
    static final Pki UPPER = issue(ROOT, "Upper", generate("EC", 256), true, 30);
    static final Pki ISSUER = issue(UPPER, "Issuer", generate("EC", 256), true, 30);

    static Pki rsa(String name) {
        return issue(ISSUER, name, RSA, false, 30);
    }

    static Pki ecdsa(String name) {
        return issue(ISSUER, name, generate("EC", 256), false, 30);
    }

    static KeyPair generate(String kind, int bits) {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance(kind);
            generator.initialize(bits);
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new AssertionError(e);
        }
    }

    /** Valid for the 60 days that end in {@code daysLeft}. The chain leaves the root out. */
    static Pki issue(Pki issuer, String name, KeyPair keys, boolean authority, int daysLeft) {
        try {
            Instant end = Instant.now().plus(Duration.ofDays(daysLeft));
            X500Name subject = new X500Name("CN=" + name);
            X509v3CertificateBuilder builder = new JcaX509v3CertificateBuilder(
                            issuer == null
                                    ? subject
                                    : X500Name.getInstance(issuer.certificate()
                                            .getSubjectX500Principal()
                                            .getEncoded()),
                            BigInteger.valueOf(System.nanoTime()),
                            Date.from(end.minus(Duration.ofDays(60))),
                            Date.from(end),
                            subject,
                            keys.getPublic())
                    .addExtension(Extension.basicConstraints, true, new BasicConstraints(authority));
            PrivateKey signer = (issuer == null ? keys : issuer.keys).getPrivate();
            List<X509Certificate> chain = new ArrayList<>();
            chain.add(new JcaX509CertificateConverter()
                    .getCertificate(builder.build(new JcaContentSignerBuilder("SHA256withECDSA").build(signer))));
            if (issuer != null && !issuer.equals(ROOT)) {
                chain.addAll(issuer.chain);
            }
            return new Pki(keys, chain);
        } catch (IOException | GeneralSecurityException | OperatorCreationException e) {
            throw new AssertionError(e);
        }
    }

    X509Certificate certificate() {
        return chain.get(0);
    }

    Identity identity() {
        return Identity.of(keys.getPrivate(), chain);
    }

    String keyPem() {
        return new String(Pem.write("PRIVATE KEY", keys.getPrivate().getEncoded()), UTF_8);
    }

    String chainPem() {
        return chain.stream().map(Pki::pem).collect(Collectors.joining());
    }

    static String pem(X509Certificate certificate) {
        try {
            return new String(Pem.write("CERTIFICATE", certificate.getEncoded()), UTF_8);
        } catch (CertificateException e) {
            throw new AssertionError(e);
        }
    }

    /** A client that trusts the root, remembers its own sessions, and shows this certificate whoever is asked for. */
    static SSLContext client(Pki own) throws Exception {
        KeyStore trusted = KeyStore.getInstance("JKS");
        trusted.load(null, null);
        trusted.setCertificateEntry("root", ROOT.certificate());
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(trusted);
        KeyManager keys = (KeyManager) java.lang.reflect.Proxy.newProxyInstance(
                Pki.class.getClassLoader(),
                new Class<?>[] {X509KeyManager.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "getCertificateChain" -> own.chain.toArray(X509Certificate[]::new);
                    case "getPrivateKey" -> own.keys.getPrivate();
                    case "chooseClientAlias" -> "own";
                    default -> null;
                });
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(own == null ? null : new KeyManager[] {keys}, trust.getTrustManagers(), null);
        return context;
    }
}

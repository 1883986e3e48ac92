package dev.plait.proxy.internal.keys;

import dev.plait.proxy.Identity;
import dev.plait.runtime.PlaitException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.security.interfaces.ECPublicKey;
import java.security.interfaces.RSAPrivateKey;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.bouncycastle.asn1.sec.SECObjectIdentifiers;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.jcajce.provider.asymmetric.util.EC5Util;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Matches keys with certificates, and puts each chain in order. */
public final class Chains {
    private static final Logger LOG = LoggerFactory.getLogger(Chains.class);

    private Chains() {}

    /** One identity for each distinct key in the files. */
    public static List<Identity> assemble(List<KeyFile> files) {
        Map<X509Certificate, Path> certificates = new LinkedHashMap<>();
        Map<PrivateKey, Path> keys = new LinkedHashMap<>();
        for (KeyFile file : files) {
            file.certificates.forEach(certificate -> certificates.putIfAbsent(certificate, file.path));
            file.keys.forEach(key -> keys.putIfAbsent(key, file.path));
        }
        if (keys.isEmpty() || certificates.isEmpty()) {
            throw new PlaitException("There is no " + (keys.isEmpty() ? "private key" : "certificate") + " in "
                    + names(files.stream().map(file -> file.path).toList()) + ". Add the file that has it.");
        }
        // A file may keep an old certificate beside its renewal.
        List<X509Certificate> bestFirst = certificates.keySet().stream()
                .sorted(Comparator.comparing(Chains::isCurrent)
                        .thenComparing(X509Certificate::getNotAfter)
                        .reversed())
                .toList();
        Map<X509Certificate, Identity> byLeaf = new LinkedHashMap<>();
        keys.forEach((key, keyFile) -> {
            X509Certificate leaf = bestFirst.stream()
                    .filter(each -> matches(key, each))
                    .findFirst()
                    .orElseThrow(
                            () -> new PlaitException("The key in " + keyFile + " does not match the certificate in "
                                    + names(certificates.values()) + " ("
                                    + subject(certificates.keySet().iterator().next())
                                    + "). Give the key that the certificate was issued for."));
            try {
                byLeaf.putIfAbsent(leaf, Identity.of(key, chainFrom(leaf, bestFirst)));
            } catch (PlaitException e) {
                throw new PlaitException(certificates.get(leaf) + ": " + e.getMessage(), e);
            }
        });
        certificates.forEach((certificate, path) -> {
            if (byLeaf.values().stream().noneMatch(identity -> identity.chain().contains(certificate))) {
                LOG.warn("{}: the certificate {} is in no key's chain, and is not sent.", path, subject(certificate));
            } else if (!isCurrent(certificate)) {
                LOG.warn(
                        "{}: the issuer {} {}. Clients may refuse the chain.",
                        path,
                        subject(certificate),
                        lapse(certificate));
            }
        });
        return List.copyOf(byLeaf.values());
    }

    /** Throws unless clients can accept this certificate from the holder of this key. */
    public static void check(PrivateKey key, X509Certificate leaf) {
        String name = "The certificate " + subject(leaf);
        PublicKey offered = leaf.getPublicKey();
        boolean strong = offered instanceof RSAPublicKey rsa
                ? rsa.getModulus().bitLength() >= 2040
                : offered instanceof ECPublicKey
                        && List.of(
                                        SECObjectIdentifiers.secp256r1,
                                        SECObjectIdentifiers.secp384r1,
                                        SECObjectIdentifiers.secp521r1)
                                .contains(SubjectPublicKeyInfo.getInstance(offered.getEncoded())
                                        .getAlgorithm()
                                        .getParameters());
        if (!strong) {
            throw new PlaitException(name
                    + " has a key that TLS clients refuse. Use RSA of 2048 bits or more, or P-256, P-384 or P-521.");
        }
        if (!matches(key, leaf) || !signs(key, offered)) {
            throw new PlaitException(name + " does not match the key. Give the key that it was issued for.");
        }
        if (!isCurrent(leaf)) {
            throw new PlaitException(name + " " + lapse(leaf) + ". Renew it, or correct this machine's clock.");
        }
    }

    /** The subject, made safe for a terminal or a log. */
    public static String subject(X509Certificate certificate) {
        return "'" + certificate.getSubjectX500Principal().getName().replaceAll("\\p{Cc}", "?") + "'";
    }

    private static List<X509Certificate> chainFrom(X509Certificate leaf, List<X509Certificate> candidates) {
        List<X509Certificate> chain = new ArrayList<>();
        for (X509Certificate next = leaf; next != null; ) {
            X509Certificate last = next;
            chain.add(last);
            // A cross-signed copy of a root leads further than the root, which clients have or lack anyway.
            next = candidates.stream()
                    .filter(each -> !chain.contains(each) && issued(each, last))
                    .min(Comparator.comparing((X509Certificate each) -> !isCurrent(each))
                            .thenComparing(each -> issued(each, each)))
                    .filter(each -> !issued(last, last))
                    .orElse(null);
        }
        return chain;
    }

    private static boolean issued(X509Certificate issuer, X509Certificate certificate) {
        if (!issuer.getSubjectX500Principal().equals(certificate.getIssuerX500Principal())) {
            return false;
        }
        try {
            certificate.verify(issuer.getPublicKey());
            return true;
        } catch (NoSuchAlgorithmException e) {
            return true;
        } catch (GeneralSecurityException e) {
            return false;
        }
    }

    private static boolean matches(PrivateKey key, X509Certificate certificate) {
        PublicKey offered = certificate.getPublicKey();
        if (key instanceof RSAPrivateKey secret) {
            return offered instanceof RSAPublicKey rsa && rsa.getModulus().equals(secret.getModulus());
        }
        if (key instanceof java.security.interfaces.ECPrivateKey secret && offered instanceof ECPublicKey ec) {
            return EC5Util.convertPoint(secret.getParams(), secret.getParams().getGenerator())
                    .multiply(secret.getS())
                    .normalize()
                    .getAffineXCoord()
                    .toBigInteger()
                    .equals(ec.getW().getAffineX());
        }
        return false;
    }

    /** Finds a key that is damaged within. */
    private static boolean signs(PrivateKey key, PublicKey offered) {
        try {
            Signature signature =
                    Signature.getInstance(key instanceof RSAPrivateKey ? "SHA256withRSA" : "SHA256withECDSA");
            signature.initSign(key);
            byte[] signed = signature.sign();
            signature.initVerify(offered);
            return signature.verify(signed);
        } catch (GeneralSecurityException e) {
            return false;
        }
    }

    public static boolean isCurrent(X509Certificate certificate) {
        Instant now = Instant.now();
        return !now.isBefore(certificate.getNotBefore().toInstant())
                && !now.isAfter(certificate.getNotAfter().toInstant());
    }

    /** How a certificate that is not current falls short. */
    public static String lapse(X509Certificate certificate) {
        Instant start = certificate.getNotBefore().toInstant();
        return Instant.now().isBefore(start)
                ? "is not valid until " + start
                : "expired on " + certificate.getNotAfter().toInstant();
    }

    private static String names(Collection<Path> paths) {
        return paths.stream().distinct().map(Path::toString).collect(Collectors.joining(" or "));
    }
}

package dev.plait.protocol.internal.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509CRL;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The text of one PEM file. Whatever lies around its blocks is ignored, so any BOM, line ending or comment works. */
public final class Pem {
    public static final String CERTIFICATE = "CERTIFICATE";
    public static final String KEY = "PRIVATE KEY";
    public static final String REVOCATIONS = "X509 CRL";

    private static final int MAX_BYTES = 4 << 20;
    private static final String DAMAGED = " is damaged or cut short. Copy it again.";

    private final Path file;
    private final @Nullable String text;

    private Pem(Path file, @Nullable String text) {
        this.file = file;
        this.text = text;
    }

    /** A file that is missing fails only once something is wanted of it. */
    public static Pem read(Path file) throws CredentialException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new CredentialException(file + " has more than 4 MiB, which is the limit. Check the path.");
            }
            // Without its NULs, ASCII in UTF-16 is ASCII.
            return new Pem(file, new String(bytes, ISO_8859_1).replace("\0", ""));
        } catch (NoSuchFileException e) {
            return new Pem(file, null);
        } catch (IOException e) {
            throw new CredentialException("Cannot read " + file + " (" + e + "). Check the path and its permissions.");
        }
    }

    public static String encode(String label, byte[] content) {
        return "-----BEGIN " + label + "-----\n"
                + Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content) + "\n-----END " + label
                + "-----\n";
    }

    boolean exists() {
        return text != null;
    }

    boolean hasSameText(Pem other) {
        return Objects.equals(text, other.text);
    }

    String text() throws CredentialException {
        if (text == null) {
            throw new CredentialException(file + " is missing. Check the path, or make it with plait certs.");
        }
        return text;
    }

    /** One or more. */
    public List<X509Certificate> certificates() throws CredentialException {
        List<X509Certificate> certificates = new ArrayList<>();
        for (byte[] block : blocks(CERTIFICATE)) {
            try {
                certificates.add(certificate(block));
            } catch (CertificateException e) {
                throw new CredentialException(file + DAMAGED);
            }
        }
        return List.copyOf(certificates);
    }

    static X509Certificate certificate(byte[] encoded) throws CertificateException {
        return (X509Certificate)
                CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(encoded));
    }

    /** None if the file is missing. */
    public List<X509CRL> revocations() throws CredentialException {
        List<X509CRL> lists = new ArrayList<>();
        for (byte[] block : exists() ? blocks(REVOCATIONS) : List.<byte[]>of()) {
            try {
                lists.add(
                        (X509CRL) CertificateFactory.getInstance("X.509").generateCRL(new ByteArrayInputStream(block)));
            } catch (GeneralSecurityException e) {
                throw new CredentialException(file + DAMAGED);
            }
        }
        return lists;
    }

    /** The private key, which has to be the certificate's. */
    public PrivateKey keyOf(X509Certificate certificate) throws CredentialException {
        if (Pattern.compile("BEGIN (RSA|EC|ENCRYPTED) PRIVATE KEY")
                .matcher(text())
                .find()) {
            throw new CredentialException(file + " is encrypted, or not in PKCS #8 form. Convert it with"
                    + " openssl pkcs8 -topk8 -nocrypt.");
        }
        PKCS8EncodedKeySpec encoded = new PKCS8EncodedKeySpec(blocks(KEY).get(0));
        String algorithm = certificate.getPublicKey().getAlgorithm();
        try {
            PrivateKey key = KeyFactory.getInstance(algorithm).generatePrivate(encoded);
            Signature proof = Signature.getInstance(
                    switch (algorithm) {
                        case "EC" -> "SHA256withECDSA";
                        case "RSA" -> "SHA256withRSA";
                        default -> algorithm;
                    });
            proof.initSign(key);
            byte[] signature = proof.sign();
            proof.initVerify(certificate.getPublicKey());
            if (proof.verify(signature)) {
                return key;
            }
        } catch (GeneralSecurityException e) {
            // A key of another kind is the same mistake.
        }
        throw new CredentialException(file + " is not the key of the certificate beside it. Copy both again.");
    }

    private List<byte[]> blocks(String label) throws CredentialException {
        Matcher block = Pattern.compile("-----BEGIN " + label + "-----([^-]*+)(-----END " + label + "-----)?")
                .matcher(text());
        List<byte[]> blocks = new ArrayList<>();
        while (block.find()) {
            if (block.group(2) == null) {
                throw new CredentialException(file + DAMAGED);
            }
            try {
                blocks.add(Base64.getMimeDecoder().decode(block.group(1)));
            } catch (IllegalArgumentException e) {
                throw new CredentialException(file + DAMAGED);
            }
        }
        if (blocks.isEmpty()) {
            throw new CredentialException(file + " has no line 'BEGIN " + label + "'. It must be in PEM form.");
        }
        return blocks;
    }
}

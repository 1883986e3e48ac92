package dev.plait.proxy.internal.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.runtime.PlaitException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1InputStream;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.RSAPrivateKey;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.bc.BcPEMDecryptorProvider;
import org.bouncycastle.operator.DefaultAlgorithmNameFinder;
import org.bouncycastle.operator.InputDecryptorProvider;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.pkcs.PKCS12PfxPdu;
import org.bouncycastle.pkcs.PKCS12SafeBag;
import org.bouncycastle.pkcs.PKCS12SafeBagFactory;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.bouncycastle.pkcs.jcajce.JcePKCSPBEInputDecryptorProviderBuilder;
import org.jspecify.annotations.Nullable;

/** The certificates and private keys in one file. What a file is comes from its content, never from its name. */
public final class KeyFile {
    private static final int MAX_BYTES = 4 << 20;
    private static final int JKS_MAGIC = 0xfeedfeed;

    final Path path;
    final List<X509Certificate> certificates = new ArrayList<>();
    final List<PrivateKey> keys = new ArrayList<>();
    private final Set<String> otherBlocks = new TreeSet<>();
    private final char @Nullable [] password;

    private KeyFile(Path path, char @Nullable [] password) {
        this.path = path;
        this.password = password;
    }

    /** Never returns a file with nothing in it. */
    public static KeyFile read(Path path, char @Nullable [] password) {
        byte[] bytes = bytesOf(path);
        KeyFile file = new KeyFile(path, password);
        try {
            file.parse(bytes);
        } catch (PlaitException e) {
            throw e;
        } catch (IOException | GeneralSecurityException | RuntimeException e) {
            throw new PlaitException(path + " is damaged (" + e.getMessage() + "). Copy or export it again.", e);
        }
        if (file.certificates.isEmpty() && file.keys.isEmpty()) {
            String found = bytes.length == 0
                    ? " is empty"
                    : " holds no certificate or private key"
                            + (file.otherBlocks.isEmpty() ? "" : ", only " + String.join(" and ", file.otherBlocks));
            throw new PlaitException(path + found + ". Give a PEM, DER, PKCS#7, PKCS#12 or JKS file that has them.");
        }
        return file;
    }

    /** The first line of a file. */
    public static char[] password(Path path) {
        return text(path).lines().findFirst().orElse("").toCharArray();
    }

    public static String text(Path path) {
        return Pem.text(bytesOf(path));
    }

    public List<X509Certificate> certificates() {
        return List.copyOf(certificates);
    }

    private static byte[] bytesOf(Path path) {
        try (InputStream in = Files.newInputStream(path)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new PlaitException(
                        path + " is over 4 MiB, which no file of keys or certificates is. Check the name.");
            }
            return bytes;
        } catch (NoSuchFileException e) {
            throw new PlaitException(path + " does not exist. Check the name.", e);
        } catch (AccessDeniedException e) {
            throw new PlaitException(path + " may not be read by this user. Check its owner and mode.", e);
        } catch (IOException e) {
            throw new PlaitException(path + " cannot be read (" + e.getMessage() + "). Name a readable file.", e);
        }
    }

    private void parse(byte[] bytes) throws IOException, GeneralSecurityException {
        if (bytes.length > 4 && ByteBuffer.wrap(bytes).getInt() == JKS_MAGIC) {
            addStore(KeyStore.getInstance("JKS"), bytes);
            return;
        }
        List<Pem.Block> blocks = Pem.blocks(bytes);
        if (blocks.isEmpty() && bytes.length > 0 && bytes[0] == 0x30) {
            addDer(bytes);
        }
        for (Pem.Block block : blocks) {
            if (!block.label().matches(".*CERTIFICATE|(RSA |EC |ENCRYPTED )?PRIVATE KEY|PKCS ?#?(7|12)|")) {
                otherBlocks.add(block.label());
            } else if (block.cipher() == null) {
                addDer(block.der());
            } else {
                decrypt(secret -> {
                    // Bouncy Castle takes one byte of each character here, and OpenSSL takes UTF-8.
                    char[] utf8 =
                            new String(new String(secret).getBytes(UTF_8), StandardCharsets.ISO_8859_1).toCharArray();
                    addDer(new BcPEMDecryptorProvider(utf8).get(block.cipher()).decrypt(block.der(), block.iv()));
                });
            }
        }
    }

    /** Goes by the first fields of the structure, since people relabel PEM blocks. */
    private void addDer(byte[] der) throws IOException, GeneralSecurityException {
        ASN1Sequence fields;
        try (ASN1InputStream in = new ASN1InputStream(der)) {
            fields = ASN1Sequence.getInstance(in.readObject());
        }
        ASN1Encodable first = fields.getObjectAt(0);
        ASN1Encodable second = fields.getObjectAt(1);
        if (first instanceof ASN1Integer version) {
            if (version.hasValue(3)) {
                addPkcs12(der);
            } else if (second instanceof ASN1Integer) {
                addKey(new PrivateKeyInfo(
                        new AlgorithmIdentifier(PKCSObjectIdentifiers.rsaEncryption, DERNull.INSTANCE),
                        RSAPrivateKey.getInstance(fields)));
            } else if (second instanceof ASN1OctetString) {
                ECPrivateKey key = ECPrivateKey.getInstance(fields);
                addKey(new PrivateKeyInfo(
                        new AlgorithmIdentifier(X9ObjectIdentifiers.id_ecPublicKey, key.getParametersObject()), key));
            } else {
                addKey(PrivateKeyInfo.getInstance(fields));
            }
        } else if (second instanceof ASN1OctetString) {
            decrypt(secret -> addKey(new PKCS8EncryptedPrivateKeyInfo(der)
                    .decryptPrivateKeyInfo(new JcePKCSPBEInputDecryptorProviderBuilder()
                            .setProvider(Ciphers.PROVIDER)
                            .build(secret))));
        } else {
            // A certificate or a PKCS#7 bundle. OpenSSL's trusted certificates have more after it.
            addCertificates(CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(fields.getEncoded())));
        }
    }

    private void addKey(PrivateKeyInfo key) throws IOException, GeneralSecurityException {
        ASN1ObjectIdentifier kind = key.getPrivateKeyAlgorithm().getAlgorithm();
        boolean rsa = kind.equals(PKCSObjectIdentifiers.rsaEncryption);
        if (!rsa && !kind.equals(X9ObjectIdentifiers.id_ecPublicKey)) {
            throw new PlaitException(path + " holds a key of the kind "
                    + new DefaultAlgorithmNameFinder().getAlgorithmName(kind) + ". Use an RSA or ECDSA key.");
        }
        if (!rsa && !(key.getPrivateKeyAlgorithm().getParameters() instanceof ASN1ObjectIdentifier)) {
            throw new PlaitException(
                    path
                            + " holds a key whose curve is not given by name, as TLS needs it. Convert it with openssl ec -param_enc named_curve.");
        }
        keys.add(KeyFactory.getInstance(rsa ? "RSA" : "EC").generatePrivate(new PKCS8EncodedKeySpec(key.getEncoded())));
    }

    private void addCertificates(Collection<? extends Certificate> found) {
        found.forEach(certificate -> certificates.add((X509Certificate) certificate));
    }

    private void addPkcs12(byte[] der) {
        decrypt(secret -> {
            PKCS12PfxPdu store = new PKCS12PfxPdu(der);
            InputDecryptorProvider decryptor = new JcePKCSPBEInputDecryptorProviderBuilder()
                    .setProvider(Ciphers.PROVIDER)
                    .build(secret);
            for (org.bouncycastle.asn1.pkcs.ContentInfo part : store.getContentInfos()) {
                boolean encrypted = part.getContentType().equals(PKCSObjectIdentifiers.encryptedData);
                for (PKCS12SafeBag bag : (encrypted
                                ? new PKCS12SafeBagFactory(part, decryptor)
                                : new PKCS12SafeBagFactory(part))
                        .getSafeBags()) {
                    Object value = bag.getBagValue();
                    if (value instanceof X509CertificateHolder certificate) {
                        addDer(certificate.getEncoded());
                    } else if (value instanceof PKCS8EncryptedPrivateKeyInfo key) {
                        addKey(key.decryptPrivateKeyInfo(decryptor));
                    } else if (value instanceof PrivateKeyInfo key) {
                        addKey(key);
                    }
                }
            }
        });
    }

    private void addStore(KeyStore store, byte[] bytes) {
        decrypt(secret -> {
            store.load(new ByteArrayInputStream(bytes), password);
            for (String alias : Collections.list(store.aliases())) {
                if (store.isKeyEntry(alias)) {
                    addKey(PrivateKeyInfo.getInstance(
                            store.getKey(alias, secret).getEncoded()));
                    addCertificates(List.of(store.getCertificateChain(alias)));
                } else {
                    addCertificates(List.of(store.getCertificate(alias)));
                }
            }
        });
    }

    private interface Decryption {
        void run(char[] secret) throws IOException, GeneralSecurityException, PKCSException, OperatorCreationException;
    }

    /**
     * A wrong password shows only as nonsense, anywhere in what follows. Many stores have an empty one, which programs
     * spell in two ways: as nothing, or as its terminator.
     */
    private void decrypt(Decryption decryption) {
        Exception failure = null;
        for (char[] secret : Arrays.asList(password, new char[1], new char[0])) {
            try {
                if (secret != null) {
                    decryption.run(secret);
                    return;
                }
            } catch (PlaitException e) {
                throw e;
            } catch (IOException
                    | GeneralSecurityException
                    | PKCSException
                    | OperatorCreationException
                    | RuntimeException e) {
                failure = failure == null ? e : failure;
            }
        }
        throw new PlaitException(
                password == null
                        ? path + " is encrypted. Give its password (--password-file, or PLAIT_KEY_PASSWORD)."
                        : path
                                + " does not open with the password given. Check the password, or export the file again.",
                failure);
    }

    /** Slow to make, so only an encrypted file pays for it. */
    private static final class Ciphers {
        static final Provider PROVIDER = new BouncyCastleProvider();
    }
}

package dev.plait.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.seam.Principal;
import dev.plait.protocol.internal.tls.Claims;
import dev.plait.protocol.internal.tls.CredentialException;
import dev.plait.protocol.internal.tls.Credentials;
import dev.plait.protocol.internal.tls.Pem;
import dev.plait.protocol.internal.tls.Tokens;
import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.X509CRL;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v2CRLBuilder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CRLHolder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v2CRLBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;
import org.jspecify.annotations.Nullable;

/**
 * A certificate authority in a directory, locked while it is open. Its keys are ECDSA on P-256.
 *
 * <pre>
 * ca.pem, ca-key.pem   its certificate and key
 * issued               a line for the format, and then one for each {@link Issued}
 * revoked.pem          a CRL
 * </pre>
 */
@SuppressWarnings("JavaUtilDate") // Bouncy Castle takes dates.
final class Authority implements AutoCloseable {
    private static final String KEY = "ca-key.pem";
    private static final String ISSUED = "issued";
    private static final String FORMAT = "plait-issued 1";
    /** A token has to fit a connection's first frame. */
    private static final int MAX_CERTIFICATE_BYTES = 5000;
    /** For machines whose clocks are behind. */
    private static final Duration BACKDATING = Duration.ofMinutes(5);

    private static final SecureRandom RANDOM = new SecureRandom();

    private final Path directory;
    private final X509Certificate own;
    private final PrivateKey key;
    private final FileChannel register;

    /** What is remembered of a certificate or token. None of it is secret. */
    record Issued(String serial, String name, String kind, Instant expires) {}

    private Authority(Path directory, X509Certificate own, PrivateKey key, FileChannel register) {
        this.directory = directory;
        this.own = own;
        this.key = key;
        this.register = register;
    }

    static void create(Path directory, Duration valid) throws IOException, GeneralSecurityException {
        if (Files.exists(directory.resolve(KEY)) || Files.exists(directory.resolve(Credentials.AUTHORITY))) {
            throw new PlaitException(directory + " already holds an authority or credentials. Name a new directory.");
        }
        KeyPair pair = newKeys();
        X500Name name = nameOf("Plait authority " + HexFormat.of().toHexDigits(RANDOM.nextInt()));
        X509v3CertificateBuilder certificate = draft(
                        name, newSerial(), Instant.now().plus(valid), name, pair)
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
                .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign | KeyUsage.cRLSign));
        byte[] encoded = certificate.build(signer(pair.getPrivate())).getEncoded();
        write(directory.resolve(ISSUED), FORMAT + "\n");
        write(directory.resolve(KEY), Pem.encode(Pem.KEY, pair.getPrivate().getEncoded()));
        write(directory.resolve(Credentials.AUTHORITY), Pem.encode(Pem.CERTIFICATE, encoded));
    }

    static Authority open(Path directory) throws IOException, GeneralSecurityException {
        if (!Files.exists(directory.resolve(KEY))) {
            throw new PlaitException(directory + " has no " + KEY + ". Name the directory that plait certs init made.");
        }
        X509Certificate own = Pem.read(directory.resolve(Credentials.AUTHORITY))
                .certificates()
                .get(0);
        PrivateKey key = Pem.read(directory.resolve(KEY)).keyOf(own);
        FileChannel register =
                FileChannel.open(directory.resolve(ISSUED), StandardOpenOption.READ, StandardOpenOption.WRITE);
        if (register.tryLock() == null) {
            register.close();
            throw new PlaitException("Another command is using " + directory + ". Try again when it has ended.");
        }
        return new Authority(directory, own, key, register);
    }

    /** Writes a directory of {@link Credentials}, in place of any that it held. They end with the authority at the latest. */
    Issued issue(Principal principal, List<String> hosts, boolean token, Duration valid, Path out)
            throws IOException, GeneralSecurityException {
        Instant end = Collections.min(
                        List.of(Instant.now().plus(valid), own.getNotAfter().toInstant()))
                .truncatedTo(ChronoUnit.SECONDS);
        if (own.getNotAfter().toInstant().isBefore(Instant.now())) {
            throw new PlaitException("The authority expired at " + end + ". Make a new one with plait certs init.");
        }
        KeyPair pair = newKeys();
        BigInteger serial = newSerial();
        X500Name issuer = X500Name.getInstance(own.getSubjectX500Principal().getEncoded());
        KeyPurposeId[] purposes = principal.node()
                ? new KeyPurposeId[] {KeyPurposeId.id_kp_clientAuth, KeyPurposeId.id_kp_serverAuth}
                : new KeyPurposeId[] {KeyPurposeId.id_kp_clientAuth};
        byte[] certificate = draft(issuer, serial, end, nameOf(principal.name()), pair)
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
                .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
                .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purposes))
                .addExtension(
                        Extension.authorityKeyIdentifier,
                        false,
                        new JcaX509ExtensionUtils().createAuthorityKeyIdentifier(own.getPublicKey()))
                .addExtension(Extension.subjectAlternativeName, false, claims(principal, hosts, token))
                .build(signer(key))
                .getEncoded();
        if (certificate.length > MAX_CERTIFICATE_BYTES) {
            throw new PlaitException("With these prefixes and hosts it takes " + certificate.length
                    + " bytes, and the limit is " + MAX_CERTIFICATE_BYTES + ". Give fewer.");
        }
        Issued issued = new Issued(
                serial.toString(16), principal.name(), principal.node() ? "node" : token ? "token" : "client", end);
        // First, so that nothing exists that could not be revoked.
        record(issued);
        deliver(out, certificate, token ? null : pair.getPrivate());
        return issued;
    }

    private static GeneralNames claims(Principal principal, List<String> hosts, boolean token) {
        Stream<GeneralName> uris = Stream.concat(
                        Claims.urisOf(principal).stream(), token ? Stream.of(Claims.TOKEN) : Stream.of())
                .map(uri -> new GeneralName(GeneralName.uniformResourceIdentifier, uri));
        Stream<GeneralName> places = hosts.stream()
                .map(host ->
                        new GeneralName(IPAddress.isValid(host) ? GeneralName.iPAddress : GeneralName.dNSName, host));
        return new GeneralNames(Stream.concat(uris, places).toArray(GeneralName[]::new));
    }

    /** Without a key it is a token. */
    private void deliver(Path out, byte[] certificate, @Nullable PrivateKey its)
            throws IOException, GeneralSecurityException {
        deliverAuthorities(out.resolve(Credentials.AUTHORITY));
        deliverRevocations(out.resolve(Credentials.REVOKED));
        if (its == null) {
            write(out.resolve(Credentials.TOKEN), Tokens.encode(certificate) + "\n");
            Files.deleteIfExists(out.resolve(Credentials.CERTIFICATE));
            Files.deleteIfExists(out.resolve(Credentials.KEY));
        } else {
            write(out.resolve(Credentials.KEY), Pem.encode(Pem.KEY, its.getEncoded()));
            write(out.resolve(Credentials.CERTIFICATE), Pem.encode(Pem.CERTIFICATE, certificate));
            Files.deleteIfExists(out.resolve(Credentials.TOKEN));
        }
    }

    /** A file that has this authority beside another stays, since a store that moves between the two needs both. */
    private void deliverAuthorities(Path file) throws IOException, GeneralSecurityException {
        Path source = directory.resolve(Credentials.AUTHORITY);
        if (!authoritiesIn(file).containsAll(Pem.read(source).certificates())) {
            write(file, Files.readString(source));
        }
    }

    private static List<X509Certificate> authoritiesIn(Path file) {
        try {
            return Pem.read(file).certificates();
        } catch (CredentialException missingOrDamaged) {
            return List.of();
        }
    }

    /** What other authorities have revoked stays revoked. */
    private void deliverRevocations(Path file) throws IOException, GeneralSecurityException {
        List<X509CRL> lists = new ArrayList<>(revocations());
        if (lists.isEmpty()) {
            return;
        }
        List<X500Principal> issuers =
                lists.stream().map(X509CRL::getIssuerX500Principal).toList();
        Pem.read(file).revocations().stream()
                .filter(list -> !issuers.contains(list.getIssuerX500Principal()))
                .forEach(lists::add);
        StringBuilder text = new StringBuilder();
        for (X509CRL list : lists) {
            text.append(Pem.encode(Pem.REVOCATIONS, list.getEncoded()));
        }
        write(file, text.toString());
    }

    private void record(Issued issued) throws IOException {
        String line = String.join(
                        "\t",
                        issued.serial(),
                        issued.name(),
                        issued.kind(),
                        issued.expires().toString()) + "\n";
        Channels.newOutputStream(register.position(register.size())).write(line.getBytes(UTF_8));
        register.force(true);
    }

    List<Issued> issued() throws IOException {
        List<String> lines = new String(
                        Channels.newInputStream(register.position(0)).readAllBytes(), UTF_8)
                .lines()
                .filter(line -> !line.isBlank())
                .toList();
        try {
            if (lines.get(0).endsWith(FORMAT)) {
                return lines.stream()
                        .skip(1)
                        .map(line -> line.strip().split("\\s+", 4))
                        .map(cells -> new Issued(
                                new BigInteger(cells[0], 16).toString(16), cells[1], cells[2], Instant.parse(cells[3])))
                        .toList();
            }
        } catch (IndexOutOfBoundsException | NumberFormatException | DateTimeException e) {
            // It is reported below.
        }
        throw new PlaitException(
                directory.resolve(ISSUED) + " is damaged, or of a newer format. Restore it from a copy.");
    }

    Predicate<Issued> revoked() throws GeneralSecurityException {
        List<X509CRL> lists = revocations();
        return one ->
                lists.stream().anyMatch(list -> list.getRevokedCertificate(new BigInteger(one.serial(), 16)) != null);
    }

    private List<X509CRL> revocations() throws GeneralSecurityException {
        return Pem.read(directory.resolve(Credentials.REVOKED)).revocations();
    }

    /** Returns the file that the nodes need. */
    Path revoke(List<Issued> ended) throws IOException, GeneralSecurityException {
        X509v2CRLBuilder list = new JcaX509v2CRLBuilder(own, new Date()).setNextUpdate(own.getNotAfter());
        for (X509CRL earlier : revocations()) {
            list.addCRL(new JcaX509CRLHolder(earlier));
        }
        ended.stream()
                .filter(revoked().negate())
                .forEach(one -> list.addCRLEntry(new BigInteger(one.serial(), 16), new Date(), CRLReason.unspecified));
        Path file = directory.resolve(Credentials.REVOKED);
        write(file, Pem.encode(Pem.REVOCATIONS, list.build(signer(key)).getEncoded()));
        return file;
    }

    private static X509v3CertificateBuilder draft(
            X500Name issuer, BigInteger serial, Instant end, X500Name subject, KeyPair pair)
            throws IOException, GeneralSecurityException {
        return new JcaX509v3CertificateBuilder(
                        issuer,
                        serial,
                        Date.from(Instant.now().minus(BACKDATING)),
                        Date.from(end),
                        subject,
                        pair.getPublic())
                .addExtension(
                        Extension.subjectKeyIdentifier,
                        false,
                        new JcaX509ExtensionUtils().createSubjectKeyIdentifier(pair.getPublic()));
    }

    private static X500Name nameOf(String name) {
        return new X500NameBuilder().addRDN(BCStyle.CN, name).build();
    }

    private static BigInteger newSerial() {
        return new BigInteger(94, RANDOM).setBit(94);
    }

    private static KeyPair newKeys() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(new ECGenParameterSpec("secp256r1"), RANDOM);
        return generator.generateKeyPair();
    }

    private static ContentSigner signer(PrivateKey key) throws GeneralSecurityException {
        try {
            return new JcaContentSignerBuilder("SHA256withECDSA").build(key);
        } catch (OperatorCreationException e) {
            throw new GeneralSecurityException(
                    KEY + " is not an ECDSA key. Use an authority from plait certs init.", e);
        }
    }

    /** A running node sees the file whole or not at all. Like any temporary file, it is for its owner alone. */
    private static void write(Path file, String text) throws IOException {
        Path parent =
                Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
        Path partial = Files.createTempFile(parent, ".plait-", ".partial");
        try {
            Files.writeString(partial, text, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    @Override
    public void close() throws IOException {
        register.close();
    }
}

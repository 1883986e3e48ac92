package dev.plait.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.proxy.internal.keys.KeyFile;
import dev.plait.proxy.internal.tls.TlsContext;
import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** OpenSSL makes the files, as it does for most people. */
class KeyFilesTest {
    private static final String PASSWORD = "pässword 1";
    private static final Map<String, Pki> OWN = Map.of("rsa", Pki.rsa("rsa"), "ec", Pki.ecdsa("ec"));

    @TempDir
    Path directory;

    @BeforeEach
    void writeOriginals() throws IOException {
        for (var own : OWN.entrySet()) {
            write(own.getKey() + ".key", own.getValue().keyPem());
            write(own.getKey() + ".crt", own.getValue().chainPem());
        }
        write("password", PASSWORD + "\n");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "rsa | rsa -traditional",
                "rsa | rsa -traditional -outform DER",
                "ec | ec",
                "ec | ec -outform DER",
                "ec | ec -conv_form compressed",
                "rsa | pkey -text",
                "rsa | pkcs8 -topk8 -nocrypt -outform DER",
                "ec | pkcs8 -topk8 -nocrypt -outform DER",
                "rsa | rsa -traditional -aes256 -passout file:password",
                "ec | ec -des3 -passout file:password",
                "rsa | pkcs8 -topk8 -passout file:password",
                "ec | pkcs8 -topk8 -outform DER -passout file:password",
                "ec | pkcs8 -topk8 -scrypt -passout file:password",
                "rsa | pkcs8 -topk8 -v1 PBE-SHA1-3DES -passout file:password",
                "rsa | pkcs8 -topk8 -v2 des3 -v2prf hmacWithSHA1 -passout file:password"
            })
    void readsKeyInEveryEncoding(String kind, String command) throws Exception {
        openssl(command + " -in " + kind + ".key -out made");
        assertIs(kind, read(PASSWORD, kind + ".crt", "made"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "rsa | -passout file:password",
                "ec | -passout file:password",
                "rsa | -legacy -passout file:password",
                "ec | -passout pass:",
                "ec | -legacy -passout pass:",
                "rsa | -keypbe NONE -certpbe NONE -nomac -passout pass:"
            })
    void readsPkcs12(String kind, String options) throws Exception {
        openssl("pkcs12 -export -in " + kind + ".crt -inkey " + kind + ".key -out made " + options);
        assertIs(kind, read(PASSWORD, "made"));
        if (options.endsWith("pass:")) {
            assertIs(kind, read(null, "made"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"JKS", "PKCS12"})
    void readsJavasKeyStores(String type) throws Exception {
        KeyStore store = KeyStore.getInstance(type);
        store.load(null, null);
        store.setKeyEntry(
                "own",
                Pki.RSA.getPrivate(),
                "changeit".toCharArray(),
                OWN.get("rsa").chain().toArray(X509Certificate[]::new));
        try (OutputStream out = Files.newOutputStream(directory.resolve("made"))) {
            store.store(out, "changeit".toCharArray());
        }
        assertIs("rsa", read("changeit", "made"));
        refused("made is encrypted", null, "made");
        refused("made does not open with the password", "wrong", "made");
    }

    @Test
    void readsCertificatesInEveryEncoding() throws Exception {
        write("issuers", Pki.ISSUER.chainPem());
        for (String command : List.of(
                "x509 -in ec.crt -outform DER",
                "x509 -in ec.crt -text",
                "x509 -in ec.crt -trustout -addtrust serverAuth",
                "crl2pkcs7 -nocrl -certfile ec.crt",
                "crl2pkcs7 -nocrl -certfile ec.crt -outform DER")) {
            openssl(command + " -out made");
            assertIs("ec", read(null, "issuers", "ec.key", "made"));
        }
    }

    @Test
    void readsTextAsPeopleSaveIt() throws Exception {
        openssl("ec -aes128 -passout file:password -in ec.key -out made");
        String key = Files.readString(directory.resolve("made"));
        List<X509Certificate> chain = OWN.get("ec").chain();
        Pki lapsed = Pki.issue(Pki.ISSUER, "ec", OWN.get("ec").keys(), false, -1);
        String text = OWN.get("ec").chainPem() + key;
        for (String variant : List.of(
                text.replace("\n", "\r\n"),
                text.replace("\n", "\r"),
                "\uFEFF" + text,
                text.replace("\n", " \t\n\n"),
                text.replace("\n", " "),
                text.replace("-\n-", "--"),
                text.indent(4),
                "{\"pem\": \"" + text.replace("\n", "\\n") + "\"}",
                "Bag Attributes\n  friendlyName: é\n" + text + "-- \nsent from my phone",
                "0 is how DER starts\n" + text,
                "-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n" + text,
                text + text,
                Pki.pem(chain.get(2)) + key + Pki.pem(chain.get(0)) + Pki.pem(chain.get(1)),
                Pki.pem(lapsed.certificate()) + Pki.pem(Pki.ecdsa("unrelated").certificate()) + text)) {
            write("made", variant);
            assertIs("ec", read(PASSWORD, "made"));
        }
        Files.writeString(directory.resolve("made"), "\uFEFF" + text, StandardCharsets.UTF_16LE);
        write("password", "\uFEFF" + PASSWORD + "\r\n");
        assertIs("ec", read(new String(KeyFile.password(directory.resolve("password"))), "made"));
    }

    @Test
    void pairsSeveralKeysWithTheirChains() {
        assertThat(read(null, "ec.key", "rsa.crt", "rsa.key", "ec.crt"))
                .extracting(Identity::chain)
                .containsExactly(OWN.get("ec").chain(), OWN.get("rsa").chain());
    }

    @Test
    void namesWhatIsWrong() throws Exception {
        refused("ec.key does not match the certificate in .*rsa.crt \\('CN=rsa'\\)", null, "rsa.crt", "ec.key");
        write("made", Pki.ecdsa("other").keyPem());
        refused("made does not match", null, "ec.crt", "made");
        refused("no private key in .*ec.crt", null, "ec.crt");
        refused("no certificate in .*ec.key", null, "ec.key");
        refused("missing does not exist", null, "missing");
        refused("cannot be read", null, ".");

        write("made", Pki.issue(Pki.ISSUER, "o\033ld", Pki.RSA, false, -1).chainPem());
        refused("made: The certificate 'CN=o\\?ld' expired on 2", null, "made", "rsa.key");
        write("made", Pki.issue(Pki.ISSUER, "early", Pki.RSA, false, 61).chainPem());
        refused("is not valid until", null, "made", "rsa.key");
        Pki weak = Pki.issue(Pki.ISSUER, "weak", Pki.generate("RSA", 1024), false, 30);
        write("made", weak.chainPem() + weak.keyPem());
        refused("Use RSA of 2048 bits or more", null, "made");

        Map<String, String> texts = Map.of(
                "",
                "made is empty",
                "hello",
                "holds no certificate or private key",
                OWN.get("ec").chainPem().substring(0, 700),
                "lacks its BEGIN or END line",
                OWN.get("ec").keyPem().replace("M", "!"),
                "is damaged",
                "x".repeat(5 << 20),
                "over 4 MiB");
        for (var text : texts.entrySet()) {
            write("made", text.getKey());
            refused(text.getValue(), null, "made");
        }
        Map<String, String> commands = Map.of(
                "req -new -subj /CN=x -key rsa.key",
                "only CERTIFICATE REQUEST",
                "pkey -pubout -in rsa.key",
                "only PUBLIC KEY",
                "genpkey -algorithm ed25519",
                "Use an RSA or ECDSA key",
                "ec -param_enc explicit -in ec.key",
                "-param_enc named_curve");
        for (var command : commands.entrySet()) {
            openssl(command.getKey() + " -out made");
            refused(command.getValue(), null, "made");
        }
        for (String command : List.of(
                "pkcs8 -topk8 -in ec.key", "ec -aes128 -in ec.key", "pkcs12 -export -in ec.crt -inkey ec.key")) {
            openssl(command + " -passout file:password -out made");
            refused("made is encrypted", null, "ec.crt", "made");
            refused("made does not open with the password", "wrong", "ec.crt", "made");
        }
    }

    private void refused(String pattern, String password, String... files) {
        assertThatThrownBy(() -> read(password, files))
                .isInstanceOf(PlaitException.class)
                .hasMessageMatching(".*" + pattern + ".*");
    }

    /** BoringSSL must take it too. */
    private static void assertIs(String kind, List<Identity> identities) {
        assertThat(identities)
                .singleElement()
                .extracting(Identity::chain)
                .isEqualTo(OWN.get(kind).chain());
        TlsContext.requireLibrary();
        TlsContext.of(
                        Route.builder()
                                .identities(identities)
                                .backend("127.0.0.1:1")
                                .build(),
                        List.of(TicketKey.random()),
                        null)
                .release();
    }

    private List<Identity> read(String password, String... files) {
        return Identity.read(
                Arrays.stream(files).map(directory::resolve).toList(),
                password == null ? null : password.toCharArray());
    }

    private void write(String name, String text) throws IOException {
        Files.writeString(directory.resolve(name), text);
    }

    private void openssl(String arguments) throws Exception {
        Process process = new ProcessBuilder("sh", "-c", "openssl " + arguments)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() == 127 && System.getenv("CI") == null) {
            System.err.println("Skipped: install openssl");
            Assumptions.abort("install openssl");
        }
        assertThat(process.exitValue()).as(output).isZero();
    }
}

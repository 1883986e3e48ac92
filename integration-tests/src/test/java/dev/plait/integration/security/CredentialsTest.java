package dev.plait.integration.security;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.integration.process.Programs;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.GetStatus;
import dev.plait.protocol.internal.message.Message.Refused;
import dev.plait.protocol.internal.message.Message.StatusReply;
import dev.plait.protocol.internal.message.Message.Token;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.tls.Credentials;
import dev.plait.protocol.internal.tls.Pem;
import dev.plait.protocol.internal.tls.Tokens;
import dev.plait.runtime.DeniedException;
import dev.plait.runtime.Plait;
import dev.plait.server.PlaitServer;
import dev.plait.server.internal.Addresses;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Credentials that are wrong, change or end. */
class CredentialsTest {
    @TempDir
    Path directory;

    private Pki pki;
    private PlaitServer server;

    @BeforeEach
    void start() {
        pki = new Pki(directory);
        server = pki.server().start();
    }

    @AfterEach
    void stop() {
        server.close();
    }

    private Plait connect(Path credentials) {
        return Pki.connect(server.url(), credentials);
    }

    private void assertDenied(Path credentials, String... why) {
        assertThatThrownBy(() -> connect(credentials))
                .isInstanceOf(DeniedException.class)
                .hasMessageContainingAll(why);
    }

    private static void copy(Path from, Path to, String... files) throws IOException {
        for (String file : files) {
            Files.copy(from.resolve(file), to.resolve(file), StandardCopyOption.REPLACE_EXISTING);
        }
    }

    @Test
    void wrongOrMissingOnesSayWhich() throws Exception {
        Pki foreign = new Pki(directory.resolve("foreign"));
        Path good = pki.issue("good", "--read a");
        for (String kind : List.of("certificate", "token")) {
            Path wrong = foreign.issue(kind, kind.equals("token") ? "--admin * --token" : "--admin *");
            assertDenied(wrong, "The node's certificate of 'node' comes from another authority");
            copy(good, wrong, "ca.pem");
            assertDenied(wrong, "The " + kind + " of '" + kind + "' comes from another authority");
        }
        assertThatThrownBy(() -> Plait.connect(server.url()))
                .isInstanceOf(DeniedException.class)
                .hasMessageContainingAll("is missing", "?tls=DIR");
        assertThatThrownBy(() -> Pki.connect(server.url().replace("127.0.0.1", "localhost"), good))
                .hasMessageContaining("is for the hosts [127.0.0.1], and not for localhost");
        try (PlaitServer plain = PlaitServer.builder()
                .data(directory.resolve("plain"))
                .listen("127.0.0.1:0")
                .sync(false)
                .start()) {
            assertThatThrownBy(() -> Pki.connect(plain.url(), good))
                    .isInstanceOf(DeniedException.class)
                    .hasMessageContaining("does not speak TLS");
        }
        assertThatThrownBy(() -> pki.server().tls(good).start()).hasMessageContaining("is not a node's");

        assertDenied(directory.resolve("nowhere"), "There is no directory");
        copy(directory.resolve("node"), good, "key.pem");
        assertDenied(good, "key.pem is not the key of the certificate");
        Files.writeString(
                good.resolve("cert.pem"),
                Files.readString(good.resolve("cert.pem")).substring(0, 200));
        assertDenied(good, "cert.pem is damaged or cut short");
        Files.delete(good.resolve("cert.pem"));
        assertDenied(good, "cert.pem is missing");
    }

    @Test
    void publicCertificateIsNoTokenAndAChangedTokenIsNone() throws Exception {
        Path client = pki.issue("admin", "--admin *");
        Files.writeString(
                client.resolve("token"),
                Tokens.encode(Pem.read(client.resolve("cert.pem"))
                        .certificates()
                        .get(0)
                        .getEncoded()));
        assertDenied(client, "was not issued as such");

        Path holder = pki.issue("holder", "--read aaaa --token");
        String token = Files.readString(holder.resolve("token")).strip();
        String bytes = new String(Base64.getUrlDecoder().decode(token.substring(7)), StandardCharsets.ISO_8859_1);
        Files.writeString(
                holder.resolve("token"),
                Tokens.encode(bytes.replace("read:aaaa", "read:bank").getBytes(StandardCharsets.ISO_8859_1)));
        assertDenied(holder, "The token of 'holder' is not accepted");
        Files.writeString(holder.resolve("token"), token.substring(0, 300));
        assertDenied(holder, "damaged or cut short");
    }

    @Test
    void filesWorkAsEditorsSaveThem() throws Exception {
        Path client = pki.issue("client", "--write grüße+100%/*");
        Path odd = Files.createDirectory(directory.resolve("a b&c+d%41"));
        for (String file : List.of("ca.pem", "cert.pem", "key.pem")) {
            String text =
                    "\uFEFF# mine\r\n" + Files.readString(client.resolve(file)).replace("\n", " \r\n");
            Files.writeString(odd.resolve(file), text, file.equals("key.pem") ? UTF_16LE : UTF_8);
        }
        try (Plait plait = connect(odd)) {
            assertThat(plait.log().append("grüße+100%/x", new byte[1])).isPositive();
        }
        String token =
                Files.readString(pki.issue("holder", "--write t/ --token").resolve("token"));
        Path file = Files.writeString(directory.resolve("pasted"), "\uFEFF " + token.replaceAll(".{70}", "$0\r\n"));
        try (Plait plait = Plait.builder(server.url()).tls(odd).tokenFile(file).connect()) {
            assertThat(plait.log().append("t/x", new byte[1])).isPositive();
        }
    }

    @Test
    void expiryEndsAnOpenConnectionAndARenewalBringsItBack() throws Throwable {
        try (Caller peer = greeted(pki.issue("peer", "--node --host 127.0.0.1 --valid 5s"));
                Plait byCertificate = connect(pki.issue("a", "--write a --valid 5s"));
                Plait byToken = connect(pki.issue("b", "--write a --valid 5s --token"))) {
            Path oldNode = pki.issue("old", "--node --host 127.0.0.1 --valid 1s");
            for (Plait plait : List.of(byCertificate, byToken)) {
                Pki.eventually(() -> assertThatThrownBy(plait::address)
                        .isInstanceOf(DeniedException.class)
                        .hasMessageContaining("expired at"));
            }
            assertThatThrownBy(() -> pki.server().tls(oldNode).start()).hasMessageContaining("of 'old' expired at");

            pki.issue("a", "--write a");
            pki.issue("b", "--write a --token");
            for (Plait plait : List.of(byCertificate, byToken)) {
                Pki.eventually(() -> plait.log().append("a", new byte[1]));
            }
            assertThat(byToken.log().read("a", 0, 10)).hasSize(2);

            // A node's connection outlasts its expiry, and then somebody else's revocation too.
            pki.revoke("b", directory.resolve("node"));
            Pki.eventually(() -> assertThatThrownBy(byToken::address).hasMessageContaining("has been revoked"));
            Thread.sleep(1200);
            assertThat(peer.ask(new GetStatus(1))).isInstanceOf(StatusReply.class);
        }
    }

    private Caller greeted(Path credentials) throws Exception {
        Caller caller = Caller.with(Caller.portOf(server), credentials);
        assertThat(caller.greet()).isInstanceOf(Message.Welcome.class);
        return caller;
    }

    @Test
    void brokenFileHoldsUpNoOtherAndARemovedListStillCounts() throws Throwable {
        Path node = directory.resolve("node");
        Path kept = pki.issue("kept", "--read a");
        Path gone = pki.issue("gone", "--read a");
        Files.writeString(node.resolve("key.pem"), "half a renewal");
        pki.revoke("gone", node);
        Pki.eventually(() -> assertDenied(gone, "has been revoked"));

        Files.delete(node.resolve("revoked.pem"));
        copy(pki.issue("renewed", "--node --host localhost,127.0.0.1"), node, "key.pem", "cert.pem");
        Pki.eventually(() -> Pki.connect(server.url().replace("127.0.0.1", "localhost"), kept)
                .close());
        assertDenied(gone, "has been revoked");
    }

    @Test
    void revocationDuringAHandshakeCounts() throws Exception {
        Path client = pki.issue("client", "--read a");
        Credentials own = Credentials.ofClient(client, null, null);
        try (Caller caller = greeted(client)) {
            pki.revoke("node", client);
            own.reload();
            assertThatThrownBy(() -> own.dialed(((SSLSocket) caller.socket).getSession()))
                    .hasMessageContaining("has been revoked");
        }
    }

    @Test
    void renewalUnderANewAuthorityKeepsTheOldOneAndItsRevocations() throws Throwable {
        Path node = directory.resolve("node");
        Path kept = pki.issue("kept", "--read a");
        Path gone = pki.issue("gone", "--read a");
        pki.revoke("gone", node);
        Pki next = new Pki(directory.resolve("next"));
        Path lost = next.issue("lost", "--read a");
        next.revoke("lost");
        String both = Files.readString(node.resolve("ca.pem")) + Files.readString(lost.resolve("ca.pem"));
        for (Path one : List.of(node, kept, gone, lost)) {
            Files.writeString(one.resolve("ca.pem"), both);
        }

        Programs.Result renewal = Pki.run(
                "certs",
                "issue",
                "node",
                "--force",
                "--node",
                "--host=localhost,127.0.0.1",
                "--ca=" + next.root().resolve("ca"),
                "--out=" + node);

        assertThat(renewal.status()).as(renewal.err()).isZero();
        Pki.eventually(() -> Pki.connect(server.url().replace("127.0.0.1", "localhost"), kept)
                .close());
        for (Path revoked : List.of(gone, lost)) {
            Pki.eventually(() -> assertDenied(revoked, "has been revoked"));
        }
    }

    @Test
    void oldestSilentConnectionMakesRoomAndClientsStay() throws Exception {
        Path client = pki.issue("client", "--read a");
        List<Caller> silent = new ArrayList<>();
        try (Caller known = greeted(client)) {
            while (silent.size() <= 2048) {
                silent.add(Caller.withoutTls(Caller.portOf(server)));
            }
            // One that has run out of time would get a goodbye first.
            assertThat(silent.get(0).socket.getInputStream().read()).isEqualTo(-1);
            assertThat(known.ask(new GetStatus(1))).isInstanceOf(StatusReply.class);
            greeted(client).close();
        } finally {
            for (Caller caller : silent) {
                caller.close();
            }
        }
    }

    @Test
    void nodeTakesUpRevocationsAndANewCertificateButNoBrokenFile() throws Throwable {
        Path node = directory.resolve("node");
        Path kept = pki.issue("kept", "--read a");
        try (Plait bystander = connect(kept);
                Plait first = connect(pki.issue("first", "--read a"));
                Plait second = connect(pki.issue("second", "--read a --token"))) {
            pki.revoke("first", node);
            pki.revoke("second", node);
            for (Plait plait : List.of(first, second)) {
                Pki.eventually(() -> assertThatThrownBy(plait::address).hasMessageContaining("has been revoked"));
            }
            Credentials own = Credentials.ofNode(node);
            var before = own.certificate();
            copy(kept, node, "key.pem", "cert.pem");
            own.reload();
            assertThat(own.certificate()).isEqualTo(before);

            pki.issue("node", "--node --host localhost,127.0.0.1");
            Pki.eventually(() -> Pki.connect(server.url().replace("127.0.0.1", "localhost"), kept)
                    .close());
            assertDenied(directory.resolve("first"), "has been revoked");
            assertThat(bystander.log().tail("a")).isZero();
        }
    }

    @Test
    void secretsAreNeverShown() throws Exception {
        Path holder = pki.issue("holder", "--read a --token");
        String token = Files.readString(holder.resolve("token")).strip();
        assertThat(new Token(token).toString()).doesNotContain(token.substring(7, 40));
        for (String url : List.of(
                "plait://h:1?tls=d&token=" + token,
                "plait://h:1?tls=d&token-file=" + token,
                "plait://me:" + token + "@h:1",
                "plait://h:1/" + token,
                token,
                "plait://h:1?password=hunter2",
                "plait://me:hunter2@h:1")) {
            assertThatThrownBy(() -> Plait.connect(url))
                    .hasMessageContaining("is not a Plait URL")
                    .message()
                    .doesNotContain(token.substring(7, 40), "hunter2");
        }
        assertThatThrownBy(() -> Plait.connect(server.url() + "?token-env=A")).hasMessageContaining("only under TLS");
        assertThatThrownBy(() -> Plait.connect(server.url() + "?tls=" + holder + "&token-env=PATH"))
                .hasMessageContaining("PATH holds no token");
        assertThat(Files.readString(directory.resolve("ca/issued")))
                .contains("holder")
                .doesNotContain(token.substring(7, 40));
        if (directory.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            for (String secret : List.of("ca/ca-key.pem", "node/key.pem", "holder/token")) {
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory.resolve(secret))))
                        .isEqualTo("rw-------");
            }
        }
    }

    @Test
    void commandsRefuseMistakes() {
        String issue = "certs issue x --ca=CA --out=OUT ";
        Map.of(
                        "certs init --ca=CA",
                        "already holds",
                        "certs revoke nobody --ca=CA",
                        "plait certs list",
                        "certs list --ca=OUT",
                        "plait certs init",
                        "certs issue x --ca=CA --out=CA --read a",
                        "must not be the authority's",
                        "certs issue x --ca=CA --out=NODE --read a",
                        "--force",
                        issue,
                        "Give it rights",
                        issue + "--node",
                        "--host",
                        issue + "--node --host a:7400",
                        "without a port",
                        issue + "--admin=",
                        "is no prefix",
                        issue + "--read " + "a".repeat(6000),
                        "the limit is 5000")
                .forEach((command, why) -> {
                    Programs.Result result = Pki.run(Stream.of(command.split(" "))
                            .map(word -> word.replace("=CA", "=" + directory.resolve("ca"))
                                    .replace("=OUT", "=" + directory.resolve("out"))
                                    .replace("=NODE", "=" + directory.resolve("node")))
                            .toArray(String[]::new));
                    assertThat(result.status()).isPositive();
                    assertThat(result.err().lines().findFirst().orElseThrow()).contains(why);
                });
        assertThat(directory.resolve("out")).doesNotExist();
    }

    /** The decision alone, since a test listens on loopback. */
    @Test
    void beyondLoopbackTakesTlsOrInsecure() {
        for (String address : List.of("0.0.0.0:7400", "[::]:7400", "192.0.2.1:7400")) {
            Endpoint listen = Endpoint.parse(address);
            assertThatThrownBy(() -> Addresses.requireProtection(listen, false, false))
                    .hasMessageContainingAll("--tls", "--insecure");
            assertThatCode(() -> Addresses.requireProtection(listen, true, false))
                    .doesNotThrowAnyException();
            assertThatCode(() -> Addresses.requireProtection(listen, false, true))
                    .doesNotThrowAnyException();
        }
        assertThatCode(() -> Addresses.requireProtection(Endpoint.parse("[::1]:1"), false, false))
                .doesNotThrowAnyException();
        assertThatThrownBy(() -> pki.server().insecure(true).start()).hasMessageContaining("Leave out either");
    }

    @Test
    void largeFrameIsRefusedUntilTheClientIsKnown() throws Exception {
        try (Caller caller = Caller.anonymous(Caller.portOf(server), pki)) {
            caller.send(new Token("none"));
            caller.socket
                    .getOutputStream()
                    .write(ByteBuffer.allocate(4).putInt(1 << 20).array());
            caller.socket.setSoTimeout(8_000);
            assertThat(caller.next()).isNull();
        }
    }

    @Test
    void principalOverItsRateIsRefusedAtOnceAndOthersAreNot() throws Exception {
        server.close();
        server = pki.server().maxRequestRate(5).start();
        Path busy = pki.issue("busy", "--read a");
        try (Caller caller = Caller.with(Caller.portOf(server), busy);
                Caller other = Caller.with(Caller.portOf(server), pki.issue("other", "--read a"))) {
            caller.greet();
            other.greet();
            caller.send(LongStream.range(0, 100).mapToObj(GetStatus::new).toArray(Message[]::new));
            List<Message> replies = new ArrayList<>();
            while (replies.size() < 100) {
                replies.add(caller.next());
            }
            assertThat(replies.subList(0, 5)).allMatch(StatusReply.class::isInstance);
            assertThat(replies)
                    .filteredOn(Refused.class::isInstance)
                    .hasSizeGreaterThan(50)
                    .allMatch(reply -> ((Refused) reply).reason().contains("limit of 5 requests a second"));
            assertThat(other.ask(new GetStatus(1))).isInstanceOf(StatusReply.class);
        }
        try (Plait patient = connect(busy)) {
            assertThat(patient.log().tail("a")).isZero();
        }
    }
}

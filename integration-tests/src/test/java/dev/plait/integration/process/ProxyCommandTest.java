package dev.plait.integration.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.plait.cli.Main;
import dev.plait.cli.internal.Commands;
import dev.plait.codec.JpegCodec;
import dev.plait.server.PlaitServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code plait proxy} as a process, with the clients that people have. */
class ProxyCommandTest {
    @TempDir
    Path directory;

    private final List<AutoCloseable> resources = new ArrayList<>();
    private Process proxy;
    private String port;

    @BeforeEach
    void makeCertificates() throws Exception {
        Programs.require(
                shell("command -v openssl && command -v curl && command -v h2load")
                                .status()
                        == 0,
                "install openssl, curl and h2load (nghttp2-client)");
        certificate("a", "rsa:2048");
        certificate("b", "ec -pkeyopt ec_paramgen_curve:P-256");
    }

    @AfterEach
    void stop() throws Exception {
        for (AutoCloseable resource : resources) {
            resource.close();
        }
    }

    @Test
    void servesRoutesToOrdinaryClientsReloadsAndDrains() throws Exception {
        certificate("client", "ec -pkeyopt ec_paramgen_curve:P-256");
        succeeds(
                "echo 's3cret' >password && openssl pkcs12 -export -in b.crt -inkey b.key -out b.p12 -passout file:password");
        start(
                Programs.THIS_JDK,
                "--cert a.crt --key a.key --backend " + web("first")
                        + " --alpn http/1.1 --access-log access.log --metrics 127.0.0.1:0"
                        + " --host b.test --cert b.p12 --password-file password --backend " + web("second")
                        + " --host private.test,other.test --client-ca client.crt");

        assertThat(succeeds(curl("a", "--cacert a.crt"))).isEqualTo("first");
        assertThat(succeeds(curl("b", "--cacert b.crt --tls-max 1.2"))).isEqualTo("second");
        assertThat(shell(curl("other", "-k")).status()).isNotZero();
        assertThat(succeeds(curl("private", "-k --cert client.crt --key client.key")))
                .isEqualTo("first");

        String sClient =
                "printf 'GET / HTTP/1.0\\r\\n\\r\\n' | openssl s_client -ign_eof -alpn h2,http/1.1 -connect 127.0.0.1:"
                        + port;
        assertThat(succeeds(sClient + " -sess_out session"))
                .contains("New, TLSv1.3", "ALPN protocol: http/1.1", "first");
        assertThat(succeeds(sClient + " -sess_in session")).contains("Reused, TLSv1.3", "first");
        succeeds(sClient + " -tls1_2 -no_ticket -sess_out session");
        assertThat(succeeds(sClient + " -tls1_2 -no_ticket -sess_in session")).contains("Reused, TLSv1.2");
        assertThat(shell(sClient + " -tls1_1 -cipher DEFAULT@SECLEVEL=0").err()).contains("alert protocol version");
        assertThat(succeeds("h2load --h1 -n 200 -c 20 https://127.0.0.1:" + port))
                .contains("200 succeeded, 0 failed");

        String cached = sClient + " -tls1_2 -no_ticket -servername b.test";
        succeeds(cached + " -sess_out session");
        certificate("a", "ec -pkeyopt ec_paramgen_curve:P-384");
        await(curl("a", "--cacert a.crt"));
        assertThat(succeeds(cached + " -sess_in session"))
                .as("another route's cache is kept")
                .contains("Reused, TLSv1.2");

        Process open = new ProcessBuilder("openssl", "s_client", "-quiet", "-connect", "127.0.0.1:" + port).start();
        resources.add(open::destroyForcibly);
        assertThat(open.errorReader(UTF_8).lines().anyMatch(line -> line.contains("a.test")))
                .as("connected")
                .isTrue();
        proxy.toHandle().destroy();
        succeeds("for i in $(seq 300); do " + curl("a", "-k") + "; [ $? = 7 ] && exit; sleep 0.1; done; exit 1");
        open.outputWriter(UTF_8).append("GET / HTTP/1.0\r\n\r\n").flush();
        assertThat(open.getInputStream().readAllBytes()).asString(UTF_8).endsWith("first");
        assertThat(proxy.waitFor()).isZero();
        assertThat(Files.readString(directory.resolve("access.log")))
                .contains("\"route\":\"private.test\"", "\"client_subject\":\"CN=client.test\"");
    }

    @Test
    void opensslAcceptsTheKernelsSignaturesOnTheOtherJdk() throws Exception {
        Programs.require(
                JpegCodec.missingLibrary().isEmpty(), JpegCodec.missingLibrary().orElse("the native library"));
        String metrics = start(
                Programs.otherJdk(),
                "--cert a.crt --key a.key --gpu emulated --gpu-threshold 1 --metrics 127.0.0.1:0 --backend "
                        + web("first"));
        List<String> schemes =
                List.of("RSA+SHA256", "RSA+SHA384", "RSA+SHA512", "RSA-PSS+SHA256", "RSA-PSS+SHA384", "RSA-PSS+SHA512");
        for (String scheme : schemes) {
            assertThat(succeeds("printf 'GET / HTTP/1.0\\r\\n\\r\\n' | openssl s_client -quiet -tls1_2 -sigalgs "
                            + scheme + " -connect 127.0.0.1:" + port))
                    .endsWith("first");
        }
        assertThat(succeeds("curl -sS --noproxy '*' " + metrics))
                .contains("plait_proxy_batched_signatures_total " + schemes.size());
    }

    @Test
    void mistakesAreNamedWithoutStackTrace() throws Exception {
        String taken = web("taken");
        String sound = "--cert a.crt --key a.key --backend 127.0.0.1:1 ";
        Map<String, String> mistakes = Map.of(
                "--cert a.crt --key a.key",
                "2 Give --backend",
                sound + "--idle-timeout soon",
                "2 not a length of time",
                sound + "--client-auth required",
                "2 needs --client-ca",
                sound + "--client-ca a.key",
                "1 holds only a key",
                sound + "--listen " + taken,
                "1 Cannot listen on " + taken,
                "--cert a.crt --key b.key --backend 127.0.0.1:1",
                "1 b.key does not match");
        for (var mistake : mistakes.entrySet()) {
            Programs.Result result = Programs.plait(directory, ("proxy " + mistake.getKey()).split(" "));
            assertThat(result.err()).contains(mistake.getValue().substring(2)).doesNotContain("\tat ");
            assertThat(result.status() + " " + result.out())
                    .isEqualTo(mistake.getValue().substring(0, 2));
        }
    }

    @Test
    void followsWhatTheFleetsCommandsStore() throws Exception {
        PlaitServer store = PlaitServer.builder()
                .data(directory.resolve("data"))
                .listen("127.0.0.1:0")
                .sync(false)
                .start();
        resources.add(store);
        succeeds("openssl rand -base64 32 >cert");
        String url = " --url " + store.url();
        String first = web("first");
        start(Programs.THIS_JDK, "--secret-file cert --metrics 127.0.0.1:0" + url);

        assertThat(command("route put a.test,www.a.test --cert ./a.crt --key ./a.key --secret-file ./cert --backend "
                        + first + url))
                .isEqualTo("0 a.test,www.a.test\ta.test\t" + first + "\t-\n");
        await(curl("a", "--cacert a.crt"));
        assertThat(command("cert put b --cert ./b.crt --key ./b.key --secret-file ./cert" + url))
                .contains("0 b\tecdsa", "No route uses");
        assertThat(command("route put default --stored-cert b --client-ca ./a.crt --backend " + first + url))
                .startsWith("0 default\tb");
        assertThat(command("route put default --backend " + first + url)).contains("1 ", "checks client certificates");
        assertThat(command("route put default --client-auth none --alpn http/1.1 --backend " + web("second") + url))
                .startsWith("0 ");
        await(curl("b", "--cacert b.crt") + " | grep second");

        assertThat(command("route list --json" + url).lines())
                .hasSize(2)
                .last()
                .asString()
                .contains("\"alpn\": [\"http/1.1\"]");
        assertThat(command("cert delete b" + url)).contains("1 ", "route default uses");
        assertThat(command("route delete default" + url) + command("cert delete b" + url))
                .isEqualTo("0 0 ");
        assertThat(command("route delete www.a.test" + url)).contains("1 ", "first host");
        assertThat(command("cert list" + url)).startsWith("0 a.test\trsa").hasLineCount(1);
        assertThat(command("cert list --fleet other" + url)).contains("1 ", "no fleet other");
        assertThat(command("--fleet other cert list" + url)).startsWith("2 Put --fleet after");
        assertThat(command("--backend " + first + url)).startsWith("2 --backend does not go with --url");

        store.close();
        assertThat(succeeds(curl("a", "--cacert a.crt"))).isEqualTo("first");
        proxy.toHandle().destroy();
        assertThat(proxy.waitFor()).isZero();
    }

    /** Runs in this process, and returns the status and all that was printed. */
    private String command(String line) {
        StringWriter said = new StringWriter();
        int status = Commands.of(Main.class)
                .setOut(new PrintWriter(said))
                .setErr(new PrintWriter(said))
                .execute(Stream.of(("proxy " + line).split(" "))
                        .map(word ->
                                word.startsWith("./") ? directory.resolve(word).toString() : word)
                        .toArray(String[]::new));
        return status + " " + said;
    }

    private void await(String script) throws Exception {
        succeeds("for i in $(seq 300); do " + script + " && exit; sleep 0.1; done; exit 1");
    }

    /** Returns the URL of the metrics. */
    private String start(Path jdk, String options) throws IOException {
        List<String> command = Programs.java(
                jdk, "--enable-native-access=ALL-UNNAMED", "dev.plait.cli.Main", "proxy", "--listen", "127.0.0.1:0");
        command.addAll(List.of(options.split(" ")));
        proxy = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        resources.add(proxy::destroyForcibly);
        String ready = proxy.inputReader(UTF_8).readLine();
        assertThat(ready).startsWith("ready 127.0.0.1:");
        String[] words = ready.split("[ :]", 4);
        port = words[2];
        return words[3];
    }

    private String web(String answer) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, answer.length());
            exchange.getResponseBody().write(answer.getBytes(UTF_8));
            exchange.close();
        });
        server.start();
        resources.add(() -> server.stop(0));
        return "127.0.0.1:" + server.getAddress().getPort();
    }

    private String curl(String name, String options) {
        return "curl -sS --noproxy '*' --resolve %s.test:%s:127.0.0.1 https://%s.test:%s/ %s"
                .formatted(name, port, name, port, options);
    }

    private void certificate(String name, String key) throws Exception {
        succeeds("openssl req -x509 -nodes -subj /CN=NAME.test -keyout NAME.key -out NAME.crt -newkey "
                        .replace("NAME", name)
                + key);
    }

    private String succeeds(String script) throws Exception {
        Programs.Result result = shell(script);
        assertThat(result.status()).as(script + "\n" + result.err()).isZero();
        return result.out();
    }

    private Programs.Result shell(String script) throws Exception {
        return Programs.run(directory, List.of("sh", "-c", script));
    }
}

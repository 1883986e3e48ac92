package dev.plait.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ObservingTest extends WithProxy {
    @TempDir
    Path directory;

    @Test
    void accessLogTellsEachConnectionAndFollowsRotation() throws Exception {
        Path log = directory.resolve("access.log");
        String backend = backend(ECHO);
        builder.accessLog(log);
        start(route(ECDSA, backend).clientIssuer(Pki.ROOT.certificate()));
        echoes(connect(Pki.client(Pki.ecdsa("alice")), "TLSv1.2", "a.example")).close();
        eventually("a line", () -> log.toFile().length() > 0);
        Path rotated = Files.move(log, directory.resolve("access.log.1"));

        plain().getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));
        awaitEnded("handshake_failed", 1);
        String hello = new String(HandshakeTest.hello("a.example"), StandardCharsets.ISO_8859_1);
        try (Socket odd = plain()) {
            odd.getOutputStream()
                    .write(hello.replace("a.example", "\n\"\033[2j\\}x").getBytes(StandardCharsets.ISO_8859_1));
            odd.getInputStream().read();
        }
        awaitMetric("connections", 0);
        proxy.close();

        Map<String, String> first = fields(Files.readString(rotated));
        assertThat(Stream.of("sni", "route", "tls", "client_subject", "backend", "bytes_in", "bytes_out", "outcome")
                        .map(first::get))
                .containsExactly("a.example", "default", "TLSv1.2", "CN=alice", backend, "4", "4", "complete");
        List<String> later = Files.readAllLines(log);
        assertThat(later).hasSize(2).allMatch(line -> line.matches("[ -~]+"));
        assertThat(later.get(0)).contains("\"cause\":\"HTTP_REQUEST\"");
        assertThat(fields(later.get(1)).get("sni")).isEqualTo("\n\"\033[2j\\}x");
    }

    @Test
    void metricsAreServedBesideStalledScraper() throws Exception {
        builder.metrics("127.0.0.1:0");
        start(route(ECDSA, backend(ECHO)).host("*.example"));
        echoes(connect(Pki.client(null), "TLSv1.3", "a.example"));
        int port = port(proxy.metricsAddress().orElseThrow());
        closing(new Socket(LOOPBACK, port)).getOutputStream().write('G');
        Socket scraper = closing(new Socket(LOOPBACK, port));
        scraper.getOutputStream().write("GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n".getBytes(UTF_8));
        assertThat(scraper.getInputStream().readAllBytes())
                .asString(UTF_8)
                .startsWith("HTTP/1.1 200")
                .contains(
                        "\nplait_proxy_connections 1\n",
                        "# TYPE plait_proxy_bytes_total counter\n",
                        "plait_proxy_certificate_expiry_seconds{route=\"*.example\",key=\"ecdsa\"} "
                                + ECDSA.chain().get(0).getNotAfter().toInstant().getEpochSecond());
    }

    private static Map<String, String> fields(String line) throws IOException {
        Map<String, String> fields = new HashMap<>();
        try (JsonParser json = new JsonFactory().createParser(line)) {
            json.nextToken();
            for (String name; (name = json.nextFieldName()) != null; ) {
                json.nextToken();
                fields.put(name, json.getText());
            }
        }
        return fields;
    }
}

package dev.plait.integration.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.cli.internal.AdminPort;
import dev.plait.integration.process.Programs;
import dev.plait.objects.SharedCounter;
import dev.plait.objects.SharedList;
import dev.plait.objects.SharedMap;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.tls.Credentials;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.Transaction;
import dev.plait.server.PlaitServer;
import dev.plait.server.internal.PortBlock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AdminPortTest extends WithServer {
    private static final Endpoint ANY_PORT = new Endpoint("127.0.0.1", 0);
    private static final String MARKUP = "<b id='planted'>\"\\\u202e</b>";

    private AdminPort admin;
    private HttpClient http = HttpClient.newHttpClient();

    @BeforeEach
    void open() throws IOException {
        admin = new AdminPort(server, ANY_PORT);
    }

    @AfterEach
    void close() {
        admin.close();
    }

    private HttpResponse<String> get(String path, String... header) throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(admin.url() + path));
        return http.send(
                (header.length > 0 ? request.headers(header) : request).build(), HttpResponse.BodyHandlers.ofString());
    }

    private SharedMap<String, String> fill() {
        SharedMap<String, String> map = SharedMap.open(plait, MARKUP, String.class, String.class);
        map.set("key", MARKUP);
        try (Transaction loser = plait.begin()) {
            map.set("key", map.get("key") + "!");
            CompletableFuture.runAsync(() -> map.set("key", MARKUP), task -> new Thread(task).start())
                    .join();
            assertThatThrownBy(loser::commit).isInstanceOf(ConflictException.class);
        }
        cli.lines("snapshot create", "before " + MARKUP);
        return map;
    }

    @Test
    void metricsCountWhatClientsDoAndNameWhatIsInTheWay() throws Exception {
        fill();
        SharedList<String> list = SharedList.open(plait, "unread", String.class);
        String metrics = get("metrics").body();
        assertThat(metrics)
                .contains(
                        "plait_ready 1.0",
                        "plait_aborts_total{cause=\"changed\"} 1.0",
                        "plait_mark " + plait.address() + ".0")
                .containsPattern(
                        "plait_conflicts_recent\\{key=\"\\p{XDigit}+\",object=\"<b id='planted'>\\\\\".*\"} 1.0")
                .containsPattern("plait_trim_held_seconds\\{by=\"before <b")
                .containsPattern("plait_requests_seconds_bucket\\{kind=\"call\",le=\"10.0\"} [1-9]")
                .contains("jvm_memory_used_bytes", "process_files_open_files");

        // A list that only grows is as small as its history, and so is never checkpointed.
        IntStream.range(0, 70).forEach(i -> list.add("x".repeat(100_000)));
        for (int tries = 0;
                !get("metrics").body().contains("plait_trim_uncheckpointed_bytes{object=\"unread\"}");
                tries++) {
            assertThat(tries).isLessThan(300);
            Thread.sleep(100);
        }
        String page = Files.readString(Programs.CHECKOUT.resolve("docs/operations.md"));
        assertThat(Pattern.compile("# TYPE plait_(\\w+)")
                        .matcher(get("metrics").body())
                        .results())
                .allMatch(name -> page.contains("`" + name.group(1).replaceFirst("_max$", "") + "`"), "documented");
    }

    @Test
    void aNodeThatWaitsForItsClusterIsHealthyButNotReady() throws Exception {
        assertThat(get("ready").statusCode()).isEqualTo(200);
        admin.close();
        try (PortBlock own = PortBlock.take();
                PortBlock absent = PortBlock.take();
                PlaitServer waiting = PlaitServer.builder()
                        .data(directory.resolve("waiting"))
                        .listen("127.0.0.1:" + own.first())
                        .seeds("127.0.0.1:" + own.first(), "127.0.0.1:" + absent.first())
                        .launch()) {
            admin = new AdminPort(waiting, ANY_PORT);
            assertThat(get("health").statusCode()).isEqualTo(200);
            assertThat(get("ready").statusCode()).isEqualTo(503);
            assertThat(get("ready").body()).contains(":" + absent.first());
            assertThat(get("metrics").body()).contains("plait_ready 0.0");
            assertThat(get("api/status").body()).contains("\"waiting\"");
        }
    }

    @Test
    void pagesGoOnWhereTheLastEndedAndBadRequestsAreTold() throws Exception {
        SharedMap<Integer, String> map = SharedMap.open(plait, "map", Integer.class, String.class);
        for (int i = 0; i < 120; i++) {
            map.set(i, "x".repeat(20_000));
            SharedCounter.open(plait, "counter" + i);
        }
        assertThat(rows("objects?prefix=", "name")).hasSize(121).doesNotHaveDuplicates();
        assertThat(rows("entries?name=map", "key")).hasSize(120).doesNotHaveDuplicates();
        assertThat(rows("history?name=map", "address")).hasSize(121).doesNotHaveDuplicates();
        assertThat(get("api/entries?name=map").body()).hasSizeLessThan(120_000).contains("20002 characters");

        assertThat(get("api/history?name=none").statusCode()).isEqualTo(404);
        assertThat(get("api/history?name=map&from=x").statusCode()).isEqualTo(400);
        assertThat(get("%2e%2e/AdminPages.class").statusCode()).isEqualTo(404);
        assertThat(raw("POST /api/objects HTTP/1.0")).contains(" 405 ");
        assertThat(raw("GET /api/objects HTTP/1.0\r\nHost: elsewhere.example"))
                .contains(" 403 ")
                .doesNotContain("counter");
    }

    private List<String> rows(String query, String field) throws Exception {
        List<String> found = new ArrayList<>();
        for (String from = ""; !from.equals("null"); ) {
            String page = get("api/" + query + "&from=" + URLEncoder.encode(from, UTF_8))
                    .body();
            Pattern.compile("\"" + field + "\": ([^,]*)")
                    .matcher(page)
                    .results()
                    .forEach(one -> found.add(one.group(1)));
            from = page.replaceFirst(".*\"next\": \"?([^\",}]*).*", "$1");
        }
        return found;
    }

    private String raw(String request) throws IOException {
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(admin.url()).getPort())) {
            socket.getOutputStream().write((request + "\r\n\r\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    @Test
    void underTlsOnlyThoseWhoMayReadEverythingSeeMoreThanTheProbes() throws Exception {
        assertThat(Cli.run("certs", "init", "--ca=" + directory.resolve("ca")).status())
                .isZero();
        Path node = issue("node", "--node", "--host=127.0.0.1");
        Path reader = issue("reader", "--token", "--read=*");
        String token = Files.readString(reader.resolve("token")).strip();
        admin.close();
        try (PlaitServer secured = PlaitServer.builder()
                .data(directory.resolve("secured"))
                .listen("127.0.0.1:0")
                .tls(node)
                .start()) {
            admin = new AdminPort(secured, ANY_PORT);
            showCertificateOf(reader);
            assertThat(get("ready").statusCode()).isEqualTo(200);
            for (String path : List.of("", "metrics", "api/status", "api/objects")) {
                assertThat(get(path).statusCode()).isEqualTo(401);
                assertThat(get(path, "Authorization", "Bearer " + token.substring(1))
                                .statusCode())
                        .isEqualTo(401);
                assertThat(get(path, "Authorization", "Bearer " + token).statusCode())
                        .isEqualTo(200);
            }
            String pair = Base64.getEncoder().encodeToString(("anyone:" + token).getBytes(UTF_8));
            assertThat(get("metrics", "Authorization", "Basic " + pair).statusCode())
                    .isEqualTo(200);
            showCertificateOf(issue("shop", "--admin=shop/"));
            assertThat(get("metrics").statusCode()).isEqualTo(403);
            showCertificateOf(issue("ops", "--read=*"));
            assertThat(get("metrics").statusCode()).isEqualTo(200);
        }
    }

    private void showCertificateOf(Path credentials) throws Exception {
        http = HttpClient.newBuilder()
                .sslContext(Credentials.ofClient(credentials, null, null).dialing())
                .build();
    }

    private Path issue(String name, String... options) {
        List<String> line = new ArrayList<>(
                List.of("certs", "issue", name, "--ca=" + directory.resolve("ca"), "--out=" + directory.resolve(name)));
        line.addAll(List.of(options));
        Programs.Result result = Cli.run(line.toArray(String[]::new));
        assertThat(result.status()).as(result.err()).isZero();
        return directory.resolve(name);
    }

    @Test
    void inABrowserStoredMarkupStaysText() throws Exception {
        Programs.require(Files.isExecutable(Path.of("/usr/bin/chromium")), "install chromium");
        fill();
        String shown = "&lt;b id='planted'&gt;\"\\\\u202e&lt;/b&gt;";
        Programs.Result browser = Programs.run(
                directory,
                List.of(
                        "/usr/bin/chromium",
                        "--headless",
                        "--no-sandbox",
                        "--disable-gpu",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                        "--user-data-dir=" + directory.resolve("browser"),
                        "--virtual-time-budget=3500",
                        "--dump-dom",
                        admin.url() + "#objects/"
                                + URLEncoder.encode(MARKUP, UTF_8).replace("+", "%20")));

        assertThat(browser.out())
                .as(browser.err())
                .contains("class=\"badge serving\"")
                .doesNotContain("<b ", "\u202e");
        assertThat(browser.out()).containsPattern("<polyline[^>]* points=\"\\d+,[\\d.]+ \\d");
        for (String table : List.of("objects", "hot", "held")) {
            assertThat(part(browser.out(), table)).contains(shown);
        }
        assertThat(part(browser.out(), "entries")).contains("\"key\"", "&lt;b id='planted'&gt;");
        assertThat(part(browser.out(), "history"))
                .contains("create type=", "put key=\"key\" value=\"&lt;b id='planted'&gt;");
    }

    private static String part(String page, String id) {
        int start = page.indexOf("<tbody id=\"" + id + "\">");
        return page.substring(start, page.indexOf("</tbody>", start));
    }
}

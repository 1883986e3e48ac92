package dev.plait.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsExchange;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import dev.plait.cli.internal.AdminPages.Page;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.seam.Principal;
import dev.plait.protocol.internal.tls.CredentialException;
import dev.plait.protocol.internal.tls.Credentials;
import dev.plait.server.PlaitServer;
import dev.plait.server.internal.Addresses;
import dev.plait.server.internal.Backstage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/** A node's HTTP port. It decides who may ask; {@link AdminPages} has the answers. */
@Slf4j
public final class AdminPort implements AutoCloseable {
    /** Above the node's own port and ZooKeeper's three. */
    static final int OFFSET = 4;

    /** Each connection may have a thread, so that a slow one never keeps a probe waiting. */
    private static final int MAX_CONNECTIONS = 64;

    private static final Pattern ADDRESS = Pattern.compile("[\\d.]+|\\[.*]|localhost");

    private final HttpServer http;
    private final ExecutorService threads;
    private final AdminPages pages;
    private final @Nullable Credentials credentials;
    private final Endpoint listen;
    private final Set<String> ownNames;

    /** Returns once it listens. */
    public AdminPort(PlaitServer server, Endpoint listen) throws IOException {
        // The JDK's server takes its limits only in this way.
        System.setProperty("jdk.httpserver.maxConnections", String.valueOf(MAX_CONNECTIONS));
        System.setProperty("sun.net.httpserver.maxReqTime", "10");
        System.setProperty("sun.net.httpserver.maxRspTime", "60");
        System.setProperty("sun.net.httpserver.nodelay", "true");
        Backstage backstage = Backstage.of(server);
        InetSocketAddress address = new InetSocketAddress(InetAddress.getByName(listen.host()), listen.port());
        this.credentials = backstage.credentials();
        this.http = credentials == null ? HttpServer.create(address, 0) : secured(address, credentials);
        this.listen = new Endpoint(listen.host(), http.getAddress().getPort());
        this.ownNames = Stream.of(listen, Addresses.parse(server.url().substring("plait://".length())))
                .map(one -> one.host().toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
        this.pages = new AdminPages(backstage.node());
        this.threads = Executors.newCachedThreadPool(task -> {
            Thread thread = new Thread(task, "plait-admin");
            thread.setDaemon(true);
            return thread;
        });
        http.setExecutor(threads);
        http.createContext("/", this::serve);
        http.start();
    }

    private static HttpServer secured(InetSocketAddress address, Credentials credentials) throws IOException {
        HttpsServer https = HttpsServer.create(address, 0);
        https.setHttpsConfigurator(new HttpsConfigurator(credentials.serving()) {
            @Override
            public void configure(HttpsParameters parameters) {
                parameters.setSSLParameters(credentials.servingParameters());
            }
        });
        return https;
    }

    public String url() {
        return (credentials == null ? "http://" : "https://") + listen + "/";
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            Page page = answer(exchange);
            var headers = exchange.getResponseHeaders();
            headers.set("Content-Type", page.type());
            headers.set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'; base-uri 'none'");
            headers.set("X-Content-Type-Options", "nosniff");
            headers.set("Cache-Control", "no-store");
            boolean head = exchange.getRequestMethod().equals("HEAD");
            exchange.sendResponseHeaders(page.status(), head ? -1 : page.body().length);
            if (!head) {
                exchange.getResponseBody().write(page.body());
            }
        }
    }

    private Page answer(HttpExchange exchange) {
        if (!List.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
            exchange.getResponseHeaders().set("Allow", "GET, HEAD");
            return Page.text(405, "This port only reads. Use GET.");
        }
        String path = Objects.requireNonNullElse(exchange.getRequestURI().getPath(), "");
        Page refusal = credentials == null ? checkHost(exchange) : checkRights((HttpsExchange) exchange, credentials);
        // Probes can seldom show a certificate or choose the name that they use, and learn only yes or no.
        if (path.equals("/health") || path.equals("/ready")) {
            Page probe = path.equals("/health") ? pages.health() : pages.readiness();
            exchange.getResponseHeaders().remove("WWW-Authenticate");
            return refusal == null || probe.status() == 200 ? probe : Page.text(probe.status(), "no");
        }
        return refusal != null
                ? refusal
                : pages.get(path, exchange.getRequestURI().getRawQuery());
    }

    /** A web page elsewhere could point its own name at this address, and so have the operator's browser read the data. */
    private @Nullable Page checkHost(HttpExchange exchange) {
        String host = Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst("Host"), "localhost")
                .toLowerCase(Locale.ROOT)
                .replaceFirst(":\\d*$", "");
        return ADDRESS.matcher(host).matches() || ownNames.contains(host)
                ? null
                : Page.text(
                        403, "Without TLS, use this node's IP address, or the name that it listens on or advertises.");
    }

    private static @Nullable Page checkRights(HttpsExchange exchange, Credentials credentials) {
        try {
            Principal principal = credentials
                    .admit(exchange.getSSLSession(), tokenOf(exchange))
                    .principal();
            return principal.grants().stream().anyMatch(grant -> grant.prefix().isEmpty())
                    ? null
                    : Page.text(403, "'" + principal.name() + "' may not read every name. Issue it with --read '*'.");
        } catch (CredentialException e) {
            exchange.getResponseHeaders()
                    .set("WWW-Authenticate", "Basic realm=\"Any user name, and a token as the password\"");
            return Page.text(401, String.valueOf(e.getMessage()));
        }
    }

    private static @Nullable String tokenOf(HttpExchange exchange) throws CredentialException {
        String header = exchange.getRequestHeaders().getFirst("Authorization");
        if (header == null) {
            return null;
        }
        String secret = header.substring(header.indexOf(' ') + 1).strip();
        if (!header.regionMatches(true, 0, "Basic ", 0, 6)) {
            return secret;
        }
        try {
            String pair = new String(Base64.getDecoder().decode(secret), UTF_8);
            return pair.substring(pair.indexOf(':') + 1).strip();
        } catch (IllegalArgumentException e) {
            throw new CredentialException("The Authorization header is not in Base64.");
        }
    }

    @Override
    public void close() {
        http.stop(0);
        threads.shutdownNow();
        pages.close();
    }
}

package dev.plait.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.message.NodeStatus;
import dev.plait.runtime.NoSuchObjectException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.engine.Engine;
import dev.plait.runtime.internal.view.Background;
import dev.plait.runtime.internal.view.ViewSettings;
import dev.plait.server.internal.RunningNode;
import dev.plait.server.internal.node.Vitals;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/** What a node's HTTP port serves: probes, metrics, and the console with its data. Thread-safe. */
@Slf4j
final class AdminPages implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final int MAX_OF_A_KIND = 6;
    private static final long VIEW_BYTES = 16 << 20;
    private static final Pattern ASSET = Pattern.compile("/([a-z]+\\.(html|css|js|svg))");
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

    @SuppressWarnings("ArrayRecordComponent")
    record Page(int status, String type, byte[] body) {
        static Page of(int status, String type, String body) {
            return new Page(status, type + "; charset=utf-8", body.getBytes(UTF_8));
        }

        static Page text(int status, String line) {
            return of(status, "text/plain", Commands.printable(line) + "\n");
        }

        static Page json(Map<String, ?> facts) {
            return of(200, "application/json", Commands.json(facts));
        }
    }

    private final RunningNode node;
    private final NodeMetrics metrics;
    private final Semaphore browsing = new Semaphore(MAX_OF_A_KIND);
    private final Semaphore scraping = new Semaphore(MAX_OF_A_KIND);
    private @Nullable Engine store;

    AdminPages(RunningNode node) {
        this.node = node;
        this.metrics = new NodeMetrics(node, () -> store().access());
    }

    private synchronized Engine store() {
        if (store == null) {
            store = new Engine(
                    node.connect(TIMEOUT),
                    new Codecs(Map.of()),
                    new ViewSettings(
                            Clock.systemUTC(),
                            VIEW_BYTES,
                            ViewSettings.CHECKPOINT_BYTES,
                            new Background(),
                            stream -> false,
                            null));
        }
        return store;
    }

    /** Whether a restart would be of no use: the node's thread answers, and its disk has not failed. */
    Page health() {
        return probe(vitals -> null);
    }

    /** Whether it serves and has copied all that it missed, so that the next node may be stopped. */
    Page readiness() {
        return probe(vitals -> vitals.problem() != null
                ? vitals.problem()
                : vitals.toCopy() > 0 ? "it has " + vitals.toCopy() + " addresses to copy" : null);
    }

    private Page probe(Function<Vitals, @Nullable String> problemOf) {
        try {
            node.throwFailure();
            String problem = problemOf.apply(node.vitals());
            return problem == null ? Page.text(200, "ok") : Page.text(503, problem);
        } catch (PlaitException e) {
            return Page.text(503, String.valueOf(e.getMessage()));
        }
    }

    Page get(String path, @Nullable String rawQuery) {
        try {
            Map<String, String> query = parse(rawQuery);
            String name = query.getOrDefault("name", "");
            String from = query.getOrDefault("from", "");
            return switch (path) {
                case "/metrics" -> limited(scraping, () -> Page.of(200, "text/plain; version=0.0.4", metrics.scrape()));
                case "/api/status" -> Page.json(statusOf(node.vitals()));
                case "/api/objects" -> browse(browser -> browser.objects(query.getOrDefault("prefix", ""), from));
                case "/api/entries" -> browse(browser -> browser.entries(name, from));
                case "/api/history" ->
                    browse(browser -> browser.history(name, from.isEmpty() ? 0 : Math.max(0, Long.parseLong(from))));
                default -> asset(path.equals("/") ? "/index.html" : path);
            };
        } catch (IllegalArgumentException e) {
            return Page.text(400, "The query is malformed: " + e.getMessage());
        } catch (PlaitException e) {
            int status = e instanceof UnavailableException ? 503 : e instanceof NoSuchObjectException ? 404 : 400;
            return Page.text(status, String.valueOf(e.getMessage()));
        } catch (RuntimeException e) {
            log.warn("A request to the HTTP port failed", e);
            return Page.text(500, "The request failed. The node's log has the cause.");
        }
    }

    private static Map<String, String> parse(@Nullable String rawQuery) {
        Map<String, String> query = new HashMap<>();
        for (String pair : Objects.requireNonNullElse(rawQuery, "").split("&", -1)) {
            String[] halves = pair.split("=", 2);
            query.put(halves[0], halves.length < 2 ? "" : URLDecoder.decode(halves[1], UTF_8));
        }
        return query;
    }

    private Page browse(Function<StoreBrowser, Map<String, ?>> question) {
        return limited(browsing, () -> Page.json(question.apply(new StoreBrowser(store()))));
    }

    /** Answers that wait for the store must leave connections for the probes. */
    private static Page limited(Semaphore places, Supplier<Page> answer) {
        if (!places.tryAcquire()) {
            return Page.text(429, "The node is answering " + MAX_OF_A_KIND + " such questions already. Try again.");
        }
        try {
            return answer.get();
        } finally {
            places.release();
        }
    }

    private static Map<String, Object> statusOf(Vitals vitals) {
        Map<String, Object> facts = new LinkedHashMap<>();
        NodeStatus status = vitals.status();
        if (status != null) {
            facts.putAll(StatusCommand.factsOf(status));
            facts.put("quotaBytes", vitals.quotaBytes());
            facts.put("coldBytes", vitals.coldBytes());
            facts.put("damagedEntries", vitals.damagedEntries());
            facts.put(
                    "nodes",
                    status.nodes().stream()
                            .filter(one -> one.member().standing() != Member.Standing.REMOVED)
                            .map(AdminPages::withShards)
                            .toList());
        }
        if (vitals.problem() != null) {
            facts.put("state", "waiting");
            facts.put("reason", "This node does not serve: " + vitals.problem());
        }
        return facts;
    }

    private static Map<String, Object> withShards(NodeStatus.MemberStatus node) {
        List<Boolean> owned = IntStream.range(0, Shards.COUNT)
                .mapToObj(shard -> Shards.contains(node.shards(), shard))
                .toList();
        Map<String, Object> facts = StatusCommand.factsOf(node);
        facts.put("ownStripes", owned.subList(0, Shards.STRIPES));
        facts.put("ownPartitions", owned.subList(Shards.STRIPES, Shards.COUNT));
        return facts;
    }

    private static Page asset(String path) {
        Matcher name = ASSET.matcher(path);
        try (InputStream in =
                name.matches() ? AdminPages.class.getResourceAsStream("console/" + name.group(1)) : null) {
            return in == null
                    ? Page.text(404, "There is no such page. Try /, /health, /ready or /metrics.")
                    : Page.of(200, requireNonNull(TYPES.get(name.group(2))), new String(in.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized void close() {
        if (store != null) {
            store.close();
        }
    }
}

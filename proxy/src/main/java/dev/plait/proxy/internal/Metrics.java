package dev.plait.proxy.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.proxy.Route;
import dev.plait.proxy.internal.tls.Offload;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Counters, and their page in Prometheus's text format. Thread-safe. */
final class Metrics {
    final LongAdder bytesFromClients = new LongAdder();
    final LongAdder bytesToClients = new LongAdder();
    final LongAdder droppedLogLines = new LongAdder();
    final LongAdder refusedUpdates = new LongAdder();
    /** Negative outside a fleet. */
    volatile long fleetAddress = -1;

    volatile boolean storeUp;
    private final LongAdder fullHandshakes = new LongAdder();
    private final LongAdder resumedHandshakes = new LongAdder();
    private final Map<Outcome, LongAdder> ended = new EnumMap<>(Outcome.class);

    Metrics() {
        Arrays.stream(Outcome.values()).forEach(outcome -> ended.put(outcome, new LongAdder()));
    }

    void onHandshake(boolean resumed) {
        (resumed ? resumedHandshakes : fullHandshakes).increment();
    }

    void onEnd(Outcome outcome) {
        requireNonNull(ended.get(outcome)).increment();
    }

    /** Host names and endpoints have no character that a label would need escaped. */
    String render(int connections, Routing routing, @Nullable Offload offload) {
        Page page = new Page();
        page.family("connections", "Client connections that are open.").add("", connections);
        page.family("connections_ended_total", "Client connections that have ended.");
        ended.forEach((outcome, count) -> page.add("outcome=\"" + outcome.label() + '"', count.sum()));
        page.family("handshakes_total", "Completed handshakes.")
                .add("kind=\"full\"", fullHandshakes.sum())
                .add("kind=\"resumed\"", resumedHandshakes.sum());
        page.family("bytes_total", "Plain bytes passed on.")
                .add("from=\"client\"", bytesFromClients.sum())
                .add("from=\"backend\"", bytesToClients.sum());

        Map<String, List<Backend>> backends = routing.backends.values().stream()
                .collect(Collectors.groupingBy(
                        backend -> "backend=\"" + backend + '"', TreeMap::new, Collectors.toList()));
        page.family("backend_up", "Whether the last connect succeeded.");
        backends.forEach((label, same) -> page.add(label, same.stream().allMatch(Backend::isUp) ? 1 : 0));
        page.family("backend_connections", "Connections to the backend that are open.");
        backends.forEach((label, same) -> page.add(
                label, same.stream().mapToLong(each -> each.connections.get()).sum()));

        page.family("certificate_expiry_seconds", "When the certificate expires, in Unix time.");
        for (Route route : routing.config.routes()) {
            route.identities()
                    .forEach(identity -> page.add(
                            "route=\"" + route.name() + "\",key=\"" + (identity.isRsa() ? "rsa" : "ecdsa") + '"',
                            identity.chain().get(0).getNotAfter().toInstant().getEpochSecond()));
        }
        if (fleetAddress >= 0) {
            page.family("store_up", "Whether the proxy hears of its fleet's changes.")
                    .add("", storeUp ? 1 : 0);
            page.family("fleet_address", "The address in the log as of which the routes are served.")
                    .add("", fleetAddress);
        }
        page.family("refused_updates_total", "Changes of configuration that could not be used.")
                .add("", refusedUpdates.sum());
        page.family("batched_signatures_total", "Signatures that the GPU or the vector unit made.")
                .add("", offload == null ? 0 : offload.signed());
        page.family("batched_fallbacks_total", "Signatures that failed in a batch, and that the JDK made.")
                .add("", offload == null ? 0 : offload.fallbacks());
        page.family("access_log_dropped_total", "Lines that the access log lost.")
                .add("", droppedLogLines.sum());
        return page.text.toString();
    }

    private static final class Page {
        private final StringBuilder text = new StringBuilder();
        private String name = "";

        Page family(String suffix, String help) {
            name = "plait_proxy_" + suffix;
            text.append("# HELP " + name + " " + help + "\n# TYPE " + name
                    + (suffix.endsWith("_total") ? " counter\n" : " gauge\n"));
            return this;
        }

        Page add(String labels, long value) {
            text.append(name + (labels.isEmpty() ? "" : "{" + labels + "}") + " " + value + "\n");
            return this;
        }
    }
}

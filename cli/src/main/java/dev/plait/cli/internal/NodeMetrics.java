package dev.plait.cli.internal;

import dev.plait.logunit.internal.store.Pace;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.message.NodeStatus;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.life.SnapshotTable;
import dev.plait.runtime.internal.life.TrimHolds;
import dev.plait.server.internal.RunningNode;
import dev.plait.server.internal.node.Vitals;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.MultiGauge.Row;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/** All of a node's meters, as Prometheus reads them. */
@Slf4j
final class NodeMetrics {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Traffic traffic = new Traffic(registry);
    private final RunningNode node;
    private final Supplier<LogAccess> store;

    /** Guarded by this, as is a whole scrape. */
    private final Map<String, MultiGauge> gauges = new HashMap<>();

    private volatile @Nullable Vitals last;

    NodeMetrics(RunningNode node, Supplier<LogAccess> store) {
        this.node = node;
        this.store = store;
        node.observe(traffic);
        List.of(
                        new JvmMemoryMetrics(),
                        new JvmThreadMetrics(),
                        new ProcessorMetrics(),
                        new FileDescriptorMetrics(),
                        new UptimeMetrics())
                .forEach(binder -> binder.bindTo(registry));
        counter("plait.scrub.passes", "Finished checks of the whole log", Tags.empty(), Vitals::scrubPasses);
        for (Pace.Task task : Pace.Task.values()) {
            counter(
                    "plait.upkeep.seconds",
                    "Time spent on upkeep",
                    Tags.of("task", Traffic.label(task)),
                    vitals -> vitals.upkeepNanos().getOrDefault(task, 0L) / 1e9);
        }
    }

    private void counter(String name, String description, Tags tags, ToDoubleFunction<Vitals> value) {
        FunctionCounter.builder(name, this, self -> {
                    Vitals known = self.last;
                    return known == null ? 0 : value.applyAsDouble(known);
                })
                .description(description)
                .tags(tags)
                .register(registry);
    }

    synchronized String scrape() {
        Vitals vitals = node.vitals();
        last = vitals;
        gauge("plait.ready", "Whether this node serves", vitals.problem() == null ? 1 : 0);
        gauge("plait.disk.cold.bytes", "The size of the cold directory", vitals.coldBytes());
        gauge("plait.disk.quota.bytes", "The quota, or 0", vitals.quotaBytes());
        gauge("plait.lag.uncommitted.entries", "Stored here, and not yet passed by the mark", vitals.uncommitted());
        gauge("plait.lag.copy.addresses", "What this node has yet to copy from others", vitals.toCopy());
        gauge(
                "plait.lag.sync.seconds",
                "How long syncs take, if that has been long; else 0",
                vitals.syncLagMillis() / 1e3);
        gauge("plait.damaged.entries", "Found damaged, and not repaired", vitals.damagedEntries());
        if (vitals.status() != null) {
            showStatus(vitals.status());
        }
        gauge(
                "plait.conflicts.recent",
                "The hottest keys' conflicts, halved each minute",
                traffic.hotKeys.hottest().stream()
                        .map(hot -> Row.of(Tags.of("object", hot.object(), "key", hot.key()), hot.conflicts())));
        gauge(
                "plait.trim.uncheckpointed.bytes",
                "What an object has grown since its last checkpoint",
                node.uncheckpointedBytes().entrySet().stream()
                        .map(one -> Row.of(Tags.of("object", one.getKey()), one.getValue())));
        if (vitals.problem() == null && vitals.status() != null) {
            showHolders(vitals.status().mark());
        }
        return registry.scrape();
    }

    private void showStatus(NodeStatus status) {
        gauge("plait.epoch", "The newest epoch that this node knows", status.epoch());
        gauge("plait.mark", "The last committed address", status.mark());
        gauge("plait.connections", "This node's clients", status.connections());
        gauge("plait.copies", "The fewest complete copies that any data has", status.copies());
        gauge("plait.disk.bytes", "The size of the journal and its indexes", status.diskBytes());
        gauge("plait.full", "Whether writes are refused for lack of room", status.fullReason() == null ? 0 : 1);
        gauge(
                "plait.nodes",
                "The cluster's nodes",
                Arrays.stream(NodeStatus.State.values())
                        .map(state -> Row.of(
                                Tags.of("state", Traffic.label(state)),
                                status.nodes().stream()
                                        .filter(one -> one.state() == state
                                                && one.member().standing() != Member.Standing.REMOVED)
                                        .count())));
    }

    private void showHolders(long mark) {
        try {
            long now = System.currentTimeMillis();
            gauge(
                    "plait.trim.held.addresses",
                    "How far each of the oldest backups' holds lies behind the mark",
                    new TrimHolds(store.get())
                            .list().stream()
                                    .sorted(Comparator.comparingLong(TrimHolds.Hold::address))
                                    .limit(10)
                                    .map(one -> Row.of(Tags.of("by", one.name()), Math.max(0, mark - one.address()))));
            gauge(
                    "plait.trim.held.seconds",
                    "The age of the oldest snapshots, none of whose later history can be trimmed",
                    new SnapshotTable(store.get())
                            .read().snapshots().stream()
                                    .limit(10)
                                    .map(one -> Row.of(
                                            Tags.of("by", one.name()),
                                            Math.max(0, now - one.time().toEpochMilli()) / 1e3)));
        } catch (PlaitException e) {
            log.debug("The snapshots and holds keep their last values", e);
        }
    }

    private void gauge(String name, String description, Number value) {
        gauge(name, description, Stream.of(Row.of(Tags.empty(), value)));
    }

    private void gauge(String name, String description, Stream<Row<?>> rows) {
        gauges.computeIfAbsent(
                        name,
                        key -> MultiGauge.builder(name).description(description).register(registry))
                .register(rows.toList(), true);
    }
}

package dev.plait.spring.internal;

import dev.plait.runtime.Plait;
import dev.plait.runtime.Statistics;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.function.ToDoubleFunction;

/** A client's {@link Statistics} as meters. Reading them never asks the store. */
public final class PlaitMetrics implements MeterBinder {
    private final Plait plait;

    public PlaitMetrics(Plait plait) {
        this.plait = plait;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        count(registry, "commits", "Transactions that wrote something and committed", Statistics::commits);
        count(registry, "conflicts", "Attempts to commit that were refused", Statistics::conflicts);
        count(registry, "entries.played", "Log entries applied to views", Statistics::entriesPlayed);
        count(registry, "copies", "Whole copies of objects that have no fork()", Statistics::copies);
        count(registry, "mutator.failures", "Mutators that threw with no caller to tell", Statistics::mutatorFailures);
        count(registry, "checkpoints", "Checkpoints that this client has written", Statistics::checkpoints);
        count(registry, "evictions", "Views dropped to stay within the view memory", Statistics::evictions);
        Gauge.builder(
                        "plait.alarms",
                        plait,
                        client -> client.statistics().alarms().size())
                .description("Objects that are not deterministic, or cannot be checkpointed")
                .register(registry);
    }

    private void count(MeterRegistry registry, String name, String description, ToDoubleFunction<Statistics> total) {
        FunctionCounter.builder("plait." + name, plait, client -> total.applyAsDouble(client.statistics()))
                .description(description)
                .register(registry);
    }
}

package dev.plait.cli.internal;

import dev.plait.server.PlaitServer;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** How a node keeps its files. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class DiskOptions {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec spec;

    @Option(
            names = "--disk-quota",
            paramLabel = "SIZE",
            converter = Sizes.class,
            description = "Refuse writes, other than removals, once the data directory holds this much.")
    private @Nullable Long quota;

    @Option(names = "--cold-dir", paramLabel = "DIR", description = "Move unused segments there, compressed.")
    private @Nullable Path cold;

    @Option(
            names = "--cold-after",
            paramLabel = "TIME",
            converter = Durations.class,
            description = "How long a segment goes unused before it moves (default: 1d).")
    private @Nullable Duration coldAfter;

    @Option(
            names = "--scrub-interval",
            paramLabel = "TIME",
            converter = Durations.class,
            description = "The rest between two checks of all data for damage (default: 7d).")
    private @Nullable Duration scrubInterval;

    void applyTo(PlaitServer.Builder builder) {
        Commands.set(spec, "--disk-quota", quota, builder::diskQuota);
        Commands.set(spec, "--cold-dir", cold, builder::coldDirectory);
        Commands.set(spec, "--cold-after", coldAfter, builder::coldAfter);
        Commands.set(spec, "--scrub-interval", scrubInterval, builder::scrubInterval);
    }
}

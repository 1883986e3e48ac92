package dev.plait.cli.internal;

import dev.plait.server.PlaitServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** How a node keeps objects. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class ObjectOptions {
    private static final String HISTORY_WINDOW = "--history-window";
    private static final String VIEW_MEMORY = "--view-memory";

    @Spec(Spec.Target.MIXEE)
    private CommandSpec spec;

    @Option(
            names = HISTORY_WINDOW,
            paramLabel = "TIME",
            converter = Durations.class,
            description = "How long history is kept, like 90s, 1h30m or 7d (default: 10m). The same on every node.")
    private @Nullable Duration historyWindow;

    @Option(
            names = VIEW_MEMORY,
            paramLabel = "SIZE",
            converter = Sizes.class,
            description = "How much of a node's heap remote views may take, like 512M or 2G (default: half).")
    private @Nullable Long viewMemory;

    void applyTo(PlaitServer.Builder builder) {
        Commands.set(spec, HISTORY_WINDOW, historyWindow, builder::historyWindow);
        Commands.set(spec, VIEW_MEMORY, viewMemory, builder::viewMemory);
    }

    /** The same options, for a node in another process. */
    List<String> arguments() {
        List<String> arguments = new ArrayList<>();
        if (historyWindow != null) {
            arguments.add(HISTORY_WINDOW + "=" + historyWindow);
        }
        if (viewMemory != null) {
            arguments.add(VIEW_MEMORY + "=" + viewMemory);
        }
        return arguments;
    }
}

package dev.plait.cli.internal;

import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.client.HistoryWindow;
import dev.plait.runtime.internal.client.LogClients;
import dev.plait.runtime.internal.client.StoreUrl;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.engine.Engine;
import dev.plait.runtime.internal.view.Background;
import dev.plait.runtime.internal.view.ViewSettings;
import dev.plait.server.internal.recover.NewStore;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options of a command that asks a running store. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class StoreOption {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec spec;

    @Option(
            names = "--url",
            required = true,
            paramLabel = "URL",
            description = "For example plait://127.0.0.1:7400, or plait://db:7400?tls=DIR.")
    private String url;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "How long to wait for an answer from the store (default: ${DEFAULT-VALUE}).")
    private int timeoutSeconds;

    StoreOption(int timeoutSeconds) {
        this.timeoutSeconds = timeoutSeconds;
    }

    ThreadedLogClient connect() {
        return connect(false);
    }

    private ThreadedLogClient connect(boolean create) {
        if (timeoutSeconds < 1) {
            throw new ParameterException(spec.commandLine(), "--timeout must be at least 1 second.");
        }
        StoreUrl store;
        try {
            store = StoreUrl.parse(url);
        } catch (PlaitException e) {
            throw new ParameterException(spec.commandLine(), "--url: " + Commands.printable("" + e.getMessage()));
        }
        // Connecting would create the store, and then report that a mistyped directory is in good health.
        if (!create
                && store instanceof StoreUrl.Embedded local
                && local.directory() != null
                && !NewStore.existsIn(local.directory())) {
            throw new PlaitException("There is no store at " + local.directory() + ". Check the path.");
        }
        // Only the application knows how much history its directory is to keep, so a command trims none.
        return LogClients.connect(url, Duration.ofSeconds(timeoutSeconds), true, HistoryWindow.MAX);
    }

    Engine open() {
        return open(false);
    }

    Engine open(boolean create) {
        ThreadedLogClient log = connect(create);
        ViewSettings views = new ViewSettings(
                Clock.systemUTC(),
                Runtime.getRuntime().maxMemory() / 4,
                ViewSettings.CHECKPOINT_BYTES,
                new Background(),
                stream -> true,
                log.slices());
        return new Engine(log, new Codecs(Map.of()), views);
    }
}

package dev.plait.cli.internal;

import dev.plait.server.internal.backup.Throttle;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What the commands that copy a running store have in common. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class CopyOptions {
    private static final String URL_OPTION = "--url";

    @Spec(Spec.Target.MIXEE)
    private CommandSpec spec;

    @Option(
            names = "--rate",
            paramLabel = "SIZE",
            converter = Sizes.class,
            description = "Copy at most this much each second, like 20M.")
    private long rate = Long.MAX_VALUE;

    @Option(names = "--no-yield", description = "Do not rest while others write.")
    private boolean noYield;

    /** For a command that has a use without a store. picocli would also demand the URL before any subcommand. */
    static final class OptionalUrl implements IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec command) {
            OptionSpec url = command.findOption(URL_OPTION);
            return command.remove(url).addOption(url.toBuilder().required(false).build());
        }
    }

    boolean hasUrl() {
        return spec.findOption(URL_OPTION).getValue() != null;
    }

    void requireUrl() {
        if (!hasUrl()) {
            throw new ParameterException(spec.commandLine(), "Missing required option: '--url=URL'");
        }
    }

    Throttle throttle() {
        if (rate < 1024) {
            throw new ParameterException(
                    spec.commandLine(), "--rate must be at least 1K. Write it with a unit, like 20M.");
        }
        return new Throttle(rate, !noYield);
    }
}

package dev.plait.cli.internal;

import dev.plait.proxy.FleetSecret;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Where a fleet's secret comes from. It is never an argument, which other users could see. */
final class SecretOption {
    private static final String VARIABLE = "PLAIT_FLEET_SECRET";

    @Option(
            names = "--secret-file",
            paramLabel = "FILE",
            description = "Holds the secret that encrypts the fleet's keys (default: $$" + VARIABLE + ").")
    private @Nullable Path file;

    FleetSecret read(CommandSpec spec) {
        String variable = System.getenv(VARIABLE);
        if (file != null) {
            return FleetSecret.read(file);
        } else if (variable != null) {
            return FleetSecret.of(variable);
        }
        throw new ParameterException(
                spec.commandLine(),
                "Give the fleet's secret with --secret-file or " + VARIABLE
                        + ". For a new fleet: openssl rand -base64 32 > FILE");
    }
}

package dev.plait.cli.internal;

import dev.plait.server.internal.backup.Chain;
import dev.plait.server.internal.backup.Restore;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Makes a new store of backups. */
@Command(name = "restore", description = "Make a new store from a backup.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class RestoreCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Mixin
    private Output out = new Output();

    @Parameters(
            arity = "1..*",
            paramLabel = "FILE",
            description = "A full backup and the incremental ones since, in any order.")
    private List<Path> files;

    @Option(names = "--data", required = true, paramLabel = "DIR", description = "An empty or new directory.")
    private Path data;

    @Option(names = "--to-address", paramLabel = "N", description = "Leave out every write after this address.")
    private @Nullable Long address;

    @Option(
            names = "--to-time",
            paramLabel = "TIME",
            converter = Times.class,
            description = "Leave out every write after this time, like 2030-01-31T14:05:00Z.")
    private @Nullable Instant time;

    /** A time without a zone is refused, since a wrong guess would restore the wrong hour. */
    static final class Times implements CommandLine.ITypeConverter<Instant> {
        @Override
        public Instant convert(String text) {
            String iso = text.strip()
                    .toUpperCase(Locale.ROOT)
                    .replaceFirst("^(\\d{4}-\\d\\d-\\d\\d) +", "$1T")
                    .replaceFirst(" *(UTC|GMT)$", "Z")
                    .replaceFirst("(:[\\d.]+) *([+-]\\d\\d):?(\\d\\d)$", "$1$2:$3");
            try {
                return OffsetDateTime.parse(iso).toInstant();
            } catch (DateTimeParseException e) {
                throw new CommandLine.TypeConversionException("'" + Commands.printable(text)
                        + "' is not a time with a zone. Write it like 2030-01-31T14:05:00Z or 2030-01-31T15:05+01:00.");
            }
        }
    }

    @Override
    public void run() {
        if (address != null && time != null) {
            throw new ParameterException(spec.commandLine(), "Give either --to-address or --to-time.");
        } else if (address != null && address < 1) {
            throw new ParameterException(spec.commandLine(), "--to-address must be at least 1.");
        }
        try (Output results = out) {
            Restore restore = new Restore(Chain.of(files), new ProgressLines(out));
            show(
                    out,
                    "restored",
                    data,
                    address != null
                            ? restore.toAddress(address, data)
                            : time != null ? restore.toTime(time, data) : restore.toEnd(data));
        }
    }

    static void show(Output out, String outcome, Path data, Restore.Result store) {
        out.value(
                out.isJson()
                        ? Output.facts(
                                "data",
                                data.toString(),
                                "cluster",
                                store.cluster().toString(),
                                "address",
                                store.address())
                        : data + ": " + outcome + " through address " + store.address() + " as cluster "
                                + store.cluster());
        out.flush();
        out.note(
                "Start plait server on it, alone or with --seeds and empty directories for the other nodes. Never start the"
                        + " old nodes again, and restart every client.");
    }
}

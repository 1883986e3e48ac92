package dev.plait.cli.internal;

import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import dev.plait.runtime.internal.engine.Engine;
import dev.plait.runtime.internal.life.TrimHolds;
import dev.plait.server.internal.backup.Backup;
import dev.plait.server.internal.backup.Chain;
import dev.plait.server.internal.backup.Contents;
import dev.plait.server.internal.backup.Throttle;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Writes a backup, or checks some. */
@Command(
        name = "backup",
        description = "Copy a running store to a file, as it is at one address.",
        subcommands = BackupCommand.Holds.class,
        modelTransformer = CopyOptions.OptionalUrl.class)
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class BackupCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Mixin
    private StoreOption store = new StoreOption(60);

    @Mixin
    private CopyOptions copying = new CopyOptions();

    @Mixin
    private Output out = new Output();

    @Parameters(arity = "0..*", paramLabel = "FILE", description = "It appears whole and synced, or not at all.")
    private List<Path> files = new ArrayList<>();

    @Option(
            names = "--since",
            paramLabel = "EARLIER",
            description = "Copy only what has been written since that backup.")
    private @Nullable Path since;

    @Option(names = "--verify", description = "Read the file back. Without --url, only check the files that are named.")
    private boolean verify;

    @Option(
            names = "--hold",
            paramLabel = "TIME",
            converter = Durations.class,
            description = "Keep the objects' history for so long, like 2h, for the next incremental backup to have it.")
    private Duration hold = Duration.ZERO;

    @Option(names = "--force", description = "Replace the file if it exists.")
    private boolean force;

    @Override
    public void run() {
        if (files.isEmpty()) {
            throw wrongUsage("Missing required parameter: 'FILE'");
        }
        try (Output results = out) {
            if (verify && !copying.hasUrl() && since == null && hold.isZero() && !force) {
                files.forEach(file -> show("verified", file, Chain.verify(file, new ProgressLines(out))));
            } else {
                checkUsage();
                write(files.get(0), copying.throttle());
            }
        }
    }

    private void checkUsage() {
        copying.requireUrl();
        if (files.size() > 1) {
            throw wrongUsage("A backup is one file. To continue an earlier one, name that after --since.");
        } else if (files.get(0).toString().equals("-")) {
            throw wrongUsage("A backup cannot go to standard output. Name a file.");
        } else if (hold.isNegative() || hold.compareTo(TrimHolds.MAX_TTL) > 0) {
            throw wrongUsage("--hold must be from 0 to " + TrimHolds.MAX_TTL.toDays() + " days.");
        }
    }

    private void write(Path file, Throttle throttle) {
        try {
            if (since != null && Chain.isNeededBy(file, since)) {
                throw wrongUsage("An incremental backup cannot replace one that it continues. Name a new file.");
            }
            try (OutputFile target = new OutputFile(file, force, null);
                    ThreadedLogClient log = store.connect();
                    Backup backup = new Backup(log, since)) {
                backup.hold(hold);
                Contents written = backup.writeTo(target.steadyStream(), throttle, new ProgressLines(out));
                if (verify) {
                    // Before it takes the place of an older one.
                    backup.verify(target.syncedDraft(), new ProgressLines(out));
                }
                target.commit();
                show(verify ? "written and verified" : "written", file, written);
                keepHold(backup, written);
            }
        } catch (IOException e) {
            throw new PlaitException("Cannot write " + file + ": " + Commands.explain(e), e);
        }
    }

    private static void keepHold(Backup backup, Contents written) {
        try {
            backup.keepHold(written);
        } catch (PlaitException e) {
            throw new PlaitException("The backup is whole, but its hold could not be placed. " + e.getMessage(), e);
        }
    }

    private void show(String outcome, Path file, Contents backup) {
        UUID base = backup.base();
        String points = Chain.describePoints(List.of(backup));
        out.value(
                out.isJson()
                        ? Output.facts(
                                "file", file.toString(),
                                "id", backup.id().toString(),
                                "base", base == null ? null : base.toString(),
                                "cluster", backup.cluster().toString(),
                                "after", backup.after(),
                                "through", backup.through(),
                                "asOf", backup.asOf().toString(),
                                "entries", backup.entries(),
                                "bytes", backup.bytes(),
                                "restoresTo", points)
                        : file + ": " + outcome + "; "
                                + (base == null ? "full" : "incremental after address " + backup.after())
                                + ", " + backup.entries() + " entries and " + backup.bytes() + " bytes, as of "
                                + backup.asOf()
                                + "; restores to address " + points);
        out.flush();
    }

    private ParameterException wrongUsage(String message) {
        return new ParameterException(spec.commandLine(), message);
    }

    @Command(
            name = "holds",
            description = "List the holds on trimming, with their addresses and the times at which they end.")
    static final class Holds extends DataCommand {
        @Option(names = "--release", paramLabel = "NAME", description = "End this hold now.")
        private @Nullable String release;

        @Override
        void run(Engine plait) {
            TrimHolds holds = new TrimHolds(plait.access());
            if (release == null) {
                holds.list()
                        .forEach(hold -> out.row(Output.facts(
                                "name",
                                hold.name(),
                                "address",
                                hold.address(),
                                "expires",
                                hold.expires().toString())));
            } else if (holds.list().stream().noneMatch(hold -> hold.name().equals(release))
                    || !holds.release(release)) {
                throw new PlaitException("There is no hold '" + release + "'. See plait backup holds.");
            }
        }
    }
}

package dev.plait.cli.internal;

import dev.plait.runtime.NamedSnapshots.Snapshot;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.engine.Engine;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The commands under {@code plait snapshot}. */
@Command(
        name = "snapshot",
        description = "Keep named points of the whole store's history.",
        subcommands = {SnapshotCommand.Create.class, SnapshotCommand.ListAll.class, SnapshotCommand.Delete.class})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class SnapshotCommand {
    private static void show(Output out, Snapshot snapshot) {
        out.row(Output.facts(
                "name",
                snapshot.name(),
                "address",
                snapshot.address(),
                "time",
                snapshot.time().toString()));
    }

    /** The address of a snapshot. */
    static long named(Plait plait, String name) {
        return plait.snapshots().list().stream()
                .filter(snapshot -> snapshot.name().equals(name))
                .findAny()
                .orElseThrow(() -> absent(name))
                .address();
    }

    private static PlaitException absent(String name) {
        return new PlaitException("There is no snapshot '" + name + "'. See plait snapshot list.");
    }

    @Command(name = "create", description = "Name the present. All history from here on is kept until it is deleted.")
    static final class Create extends DataCommand {
        @Parameters(paramLabel = "NAME")
        private String name;

        @Override
        void run(Engine plait) {
            show(out, plait.snapshots().create(name));
        }
    }

    @Command(name = "list", description = "List the snapshots, oldest first, with their addresses and times.")
    static final class ListAll extends DataCommand {
        @Override
        void run(Engine plait) {
            plait.snapshots().list().forEach(snapshot -> show(out, snapshot));
        }
    }

    @Command(name = "delete", description = "Delete a snapshot, which lets its history go.")
    static final class Delete extends DataCommand {
        @Parameters(paramLabel = "NAME")
        private String name;

        @Override
        void run(Engine plait) {
            if (!plait.snapshots().delete(name)) {
                throw absent(name);
            }
        }
    }

    /** It stands at the top, as {@code plait rollback}. */
    @Command(
            name = "rollback",
            description = "Return objects, with their children, to what they were at a snapshot, in one step.")
    public static final class RollBack extends DataCommand {
        @Parameters(index = "0", paramLabel = "SNAPSHOT")
        private String snapshot;

        @Parameters(
                index = "1..*",
                arity = "1..*",
                paramLabel = "NAME",
                description = "One that did not exist then is deleted.")
        private List<String> names;

        @Override
        void run(Engine plait) {
            long address = plait.snapshots().rollBack(snapshot, names);
            out.value(
                    out.isJson()
                            ? Output.facts("snapshot", snapshot, "address", address)
                            : "rolled back to " + snapshot + " at address " + address);
        }
    }
}

package dev.plait.cli.internal;

import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.server.internal.recover.Salvage;
import dev.plait.server.internal.recover.Salvage.Report;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The last resort, for a cluster that has lost too many nodes to go on. */
@Command(name = "recover", description = "Merge the surviving data directories of a stopped cluster into a new store.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class RecoverCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Parameters(
            arity = "1..*",
            paramLabel = "SURVIVOR",
            description = "Every data directory that is left. None is changed.")
    private List<Path> survivors;

    @Option(names = "--data", paramLabel = "DIR", description = "An empty or new directory for the merged store.")
    private @Nullable Path data;

    @Option(names = "--force", description = "Write the store, though it may lack writes. Without this, only report.")
    private boolean force;

    @Override
    public void run() {
        if (force && data == null) {
            throw new ParameterException(
                    spec.commandLine(), "--force needs --data DIR, a new directory for the merged store.");
        }
        PrintWriter out = spec.commandLine().getOut();
        Report report = Salvage.run(
                survivors,
                force ? data : null,
                range -> out.println("missing      " + span(range.after(), range.through())));
        if (report.end() > report.committed()) {
            out.println("unconfirmed  " + span(report.committed(), report.end())
                    + ": kept, though no survivor knew them to be committed");
        }
        if (!report.absent().isEmpty()) {
            out.println("unknown      " + (report.end() + 1) + " and later: the cluster may have gone on with "
                    + Commands.printable(
                            report.absent().stream().map(Endpoint::toString).collect(Collectors.joining(", ")))
                    + ", whose data is not here");
        } else if (!report.endWitnessed()) {
            out.println("unknown      " + (report.end() + 1) + " and later: every directory that would have these is"
                    + " damaged, torn or out of date");
        }
        out.println("found        " + report.entries() + " entries of cluster " + report.cluster()
                + ", through address " + report.end() + " in epoch " + report.epoch() + "; " + report.missing()
                + " addresses are missing");
        if (report.newCluster() == null) {
            spec.commandLine().getErr().println("Nothing was written. Add --force --data DIR to build the store.");
        } else {
            out.println("recovered    as cluster " + report.newCluster() + " in "
                    + Commands.printable(String.valueOf(data)));
            spec.commandLine()
                    .getErr()
                    .println("Start plait server on it, alone or with --seeds and empty directories"
                            + " for the other nodes. Never start the old nodes again, and restart every client.");
        }
    }

    private static String span(long after, long through) {
        return after + 1 == through ? String.valueOf(through) : (after + 1) + " to " + through;
    }
}

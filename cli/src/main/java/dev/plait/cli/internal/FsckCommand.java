package dev.plait.cli.internal;

import dev.plait.logunit.internal.store.StoreCheck;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StorageException;
import dev.plait.server.internal.backup.Mirror;
import dev.plait.server.internal.backup.Progress;
import dev.plait.server.internal.recover.Inspection;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Fails if synced data is damaged, and only then. */
@Command(name = "fsck", description = "Check every byte of a stopped node's data. Nothing is changed.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class FsckCommand implements Runnable {
    @Mixin
    private Output out = new Output();

    @Parameters(paramLabel = "DIR", description = "The data directory.")
    private Path data;

    private int damaged;

    @Override
    public void run() {
        try (Output results = out) {
            Inspection found = Inspection.of(data, new Findings());
            Layout layout = found.layout();
            boolean mirror = layout == null && Mirror.existsIn(data);
            if (mirror) {
                checkMirror();
            }
            String kind = layout != null
                    ? (layout.isAlone() ? "store " : "node of cluster ") + layout.cluster()
                    : mirror ? "mirror" : "unfinished store, or a node that has yet to join";
            show(
                    damaged == 0 ? "intact" : "checked",
                    data.toString(),
                    kind + ", through address " + found.mark() + ": " + found.entries() + " entries in "
                            + found.segments() + " segments, " + found.bytes() + " bytes");
            if (damaged > 0) {
                throw new PlaitException(data + " is damaged. Check the disk. "
                        + (layout != null && layout.isFormed()
                                ? "The node repairs itself from the others if they are intact."
                                : mirror
                                        ? "Mirror to a new directory."
                                        : "Restore a backup, or see what plait recover can save."));
            }
        }
    }

    private void checkMirror() {
        try {
            Mirror.check(data);
        } catch (StorageException e) {
            damaged++;
            show("damaged", "plait.mirror", String.valueOf(e.getMessage()));
        }
    }

    private void show(String verdict, String file, String detail) {
        out.row(Output.facts("verdict", verdict, "file", file, "detail", detail));
        out.flush();
    }

    private final class Findings implements StoreCheck.Listener {
        private final ProgressLines lines = new ProgressLines(out);

        @Override
        public void onDamaged(String file, String what) {
            damaged++;
            show("damaged", file, what);
        }

        @Override
        public void onMendable(String file, String what) {
            show("mendable", file, what);
        }

        @Override
        public void onProgress(int segmentsDone, int segments, long bytes) {
            lines.accept(new Progress("checking", segmentsDone, segments, bytes));
        }
    }
}

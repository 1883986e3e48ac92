package dev.plait.server;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import dev.plait.runtime.internal.engine.Engine;
import dev.plait.runtime.internal.view.OwnWrites;
import dev.plait.server.internal.backup.Backup;
import dev.plait.server.internal.backup.Chain;
import dev.plait.server.internal.backup.Restore;
import dev.plait.server.internal.backup.Throttle;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Backups from within a program, which is the only way to back up an embedded store while it runs. They are the same as those of
 * {@code plait backup}. Calls block, and are no part of any transaction.
 */
public final class Backups {
    private Backups() {}

    /**
     * Writes a full backup, and returns the address at which it ends. It has every write that was acknowledged before the call.
     * The caller flushes, syncs and closes the stream; one that is cut short is never taken for a backup.
     */
    public static long write(Plait plait, OutputStream out) throws IOException {
        return write(plait, null, out);
    }

    /** Like {@link #write}, but only what has been written since an earlier backup of this store. */
    public static long writeSince(Plait plait, Path earlier, OutputStream out) throws IOException {
        return write(plait, requireNonNull(earlier, "earlier"), out);
    }

    private static long write(Plait plait, @Nullable Path earlier, OutputStream out) throws IOException {
        if (!(plait instanceof Engine engine
                && engine.access() instanceof OwnWrites own
                && own.client() instanceof ThreadedLogClient log)) {
            throw new PlaitException("A backup needs the client that Plait.connect returned, and not a wrapper of it.");
        }
        try (Backup backup = new Backup(log, earlier)) {
            return backup.writeTo(out, Throttle.YIELDING, progress -> {}).through();
        }
    }

    /**
     * Makes a new store in an empty or new directory, and returns the address at which its log ends.
     *
     * @param files a full backup and the incremental ones since, in any order
     * @throws dev.plait.runtime.StorageException before anything is written, if one is missing, cut short or damaged
     */
    public static long restore(List<Path> files, Path directory) {
        if (files.isEmpty()) {
            throw new PlaitException("There is nothing to restore. Give at least the full backup.");
        }
        return new Restore(Chain.of(files), progress -> {}).toEnd(directory).address();
    }
}

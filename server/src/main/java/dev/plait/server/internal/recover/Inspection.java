package dev.plait.server.internal.recover;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.store.StoreCheck;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.runtime.StorageException;
import dev.plait.server.internal.Directories;
import java.nio.file.Path;
import java.security.SecureRandom;
import org.jspecify.annotations.Nullable;

/**
 * What a check of a stopped node's directory read.
 *
 * @param layout null for a mirror, an unfinished restore or a node that has yet to join its cluster
 */
public record Inspection(@Nullable Layout layout, int segments, long bytes, long entries, long mark) {
    /** It leaves the directory as it is. */
    public static Inspection of(Path directory, StoreCheck.Listener listener) {
        if (!NewStore.existsIn(directory)) {
            throw new StorageException(
                    directory + " is not a Plait data directory: it has no plait.id. Check the path.");
        }
        try (Disk original = Directories.openToRead(directory);
                Disk scratch = new ShadowDisk(original)) {
            StoreCheck.Totals totals = StoreCheck.run(original, scratch, new SecureRandom(), listener);
            byte[] layout = totals.layout();
            return new Inspection(
                    layout == null ? null : Layout.decode(layout),
                    totals.segments(),
                    totals.bytes(),
                    totals.entries(),
                    totals.mark());
        } catch (StoreException e) {
            throw new StorageException(String.valueOf(e.getMessage()), e);
        } catch (MalformedException e) {
            throw new StorageException(
                    "The layout in " + directory + " has " + e.getMessage() + ". Use a newer Plait.", e);
        }
    }
}

package dev.plait.logunit.internal.disk;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One flat directory. Every call blocks, and any thread may call. Creating, renaming and deleting are durable only
 * after {@link #sync}; until then a power loss keeps or undoes each on its own.
 *
 * <p>Running out of space is a {@link DiskFullException}, and any other failure of a sync is a {@link
 * java.io.SyncFailedException}.
 */
public interface Disk extends AutoCloseable {
    /** Where this is, for messages. */
    String location();

    /** The names in the directory, sorted. */
    List<String> list() throws IOException;

    /** Opens a file that exists. */
    DiskFile open(String name) throws IOException;

    /** Opens a file, which is created empty if it does not exist. */
    DiskFile openOrCreate(String name) throws IOException;

    /** Atomically replaces {@code to}. */
    void rename(String from, String to) throws IOException;

    /** Deletes the file if it exists. */
    void delete(String name) throws IOException;

    void sync() throws IOException;

    /** How many files a cache may keep open without starving the rest of the process. */
    default int filesToSpare() {
        return 256;
    }

    /** When the file was last written, or 0 if this disk does not know. */
    default long modifiedMillis(String name) throws IOException {
        return 0;
    }

    default @Nullable ColdTier coldTier() {
        return null;
    }

    /** The disk as one run of the store sees it. A simulated crash ends that view, as a real one ends the process. */
    default Disk mount() {
        return this;
    }

    /** Closes the files that are still open and gives up the directory. */
    @Override
    void close();
}

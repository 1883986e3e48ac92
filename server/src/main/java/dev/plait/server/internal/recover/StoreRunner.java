package dev.plait.server.internal.recover;

import dev.plait.logunit.internal.store.DataDirectory;
import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.StoreException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What runs the store in a data directory: threads of its own, or a node that serves it meanwhile. The store has been
 * recovered, and may be used only on {@link #execute}'s thread.
 */
public interface StoreRunner extends Executor, AutoCloseable {
    DataDirectory directory();

    EntryStore store();

    String location();

    /** Why it has stopped for good, or null. Any thread may ask. */
    @Nullable
    StoreException failure();

    /** Lets the store prepare room and write indexes, which one that is only read can do without. */
    default void start() {}

    /** Hears, on the store's thread, that its mark has risen. */
    default void onMark() {}

    /** Hears, on the store's thread, whether clients may read what the store holds from now on. */
    default void show(boolean consistent) {}

    /** Closes the store and the disk. */
    @Override
    void close();
}

package dev.plait.runtime.internal.client;

import dev.plait.protocol.internal.local.CommitHints;
import dev.plait.protocol.internal.local.Slices;
import dev.plait.protocol.internal.seam.Network;
import dev.plait.protocol.internal.thread.ThreadedLoop;
import dev.plait.runtime.StorageException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Found through {@link ServiceLoader}, so that a client of a server need not carry the server. */
public interface EmbeddedStores {
    /** Starts a node in this process, in memory if there is no directory, or throws {@link StorageException}. */
    Embedded open(@Nullable Path directory, boolean sync, Duration historyWindow);

    /** A running node. Its one client shares its loop. */
    interface Embedded extends Network, AutoCloseable {
        ThreadedLoop loop();

        CommitHints hints();

        Slices slices();

        /** Stops the node and the loop. */
        @Override
        void close();
    }
}

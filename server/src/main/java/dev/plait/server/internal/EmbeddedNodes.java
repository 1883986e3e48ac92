package dev.plait.server.internal;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.MemoryDisk;
import dev.plait.protocol.internal.local.CommitHints;
import dev.plait.protocol.internal.local.LocalLink;
import dev.plait.protocol.internal.local.Slices;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.seam.Link;
import dev.plait.protocol.internal.thread.PlainLoop;
import dev.plait.protocol.internal.thread.ThreadedLoop;
import dev.plait.runtime.internal.client.EmbeddedStores;
import dev.plait.server.internal.host.BuiltInClasses;
import dev.plait.server.internal.host.HostSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Provides {@code mem:} and {@code file:} stores. */
public final class EmbeddedNodes implements EmbeddedStores {
    @Override
    public Embedded open(@Nullable Path directory, boolean sync, Duration historyWindow) {
        ThreadedLoop loop = new PlainLoop("plait-node");
        // Half the heap, so that a store that outgrows memory refuses writes instead of ending the application.
        Supplier<Disk> disk = () -> directory == null
                ? new MemoryDisk(Runtime.getRuntime().maxMemory() / 2)
                : Directories.open(directory, null);
        // Its views serve only upkeep, since the client has its own.
        HostSettings objects =
                new HostSettings(historyWindow, Runtime.getRuntime().maxMemory() / 16, log -> new BuiltInClasses());
        return new EmbeddedNode(loop, RunningNode.start(loop, disk, sync, objects));
    }

    private record EmbeddedNode(ThreadedLoop loop, RunningNode running) implements Embedded {
        @Override
        public Link connect(Endpoint ignored, Link.Listener listener) {
            return LocalLink.connect(loop, listener, running.node()::accept);
        }

        @Override
        public CommitHints hints() {
            return running.node().hints();
        }

        @Override
        public Slices slices() {
            return running.node().slices();
        }

        @Override
        public void close() {
            running.close();
        }
    }
}

package dev.plait.server.internal;

import dev.plait.logunit.internal.store.DataDirectory;
import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.server.internal.node.MirrorService;
import dev.plait.server.internal.recover.StoreRunner;
import java.util.concurrent.Executor;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Runs a mirror's store within a node, so that clients can read it. */
@RequiredArgsConstructor
final class MirrorRunner implements StoreRunner {
    private final RunningNode node;
    private final Executor loop;
    private final String location;
    private final DataDirectory directory;
    private final MirrorService service;

    @Override
    public DataDirectory directory() {
        return directory;
    }

    @Override
    public EntryStore store() {
        return service.store();
    }

    @Override
    public String location() {
        return location;
    }

    @Override
    public @Nullable StoreException failure() {
        return node.failure();
    }

    @Override
    public void execute(Runnable task) {
        loop.execute(task);
    }

    @Override
    public void onMark() {
        service.onMark();
    }

    @Override
    public void show(boolean consistent) {
        service.show(consistent);
    }

    @Override
    public void close() {
        node.close();
    }
}

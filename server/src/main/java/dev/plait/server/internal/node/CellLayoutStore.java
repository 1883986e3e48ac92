package dev.plait.server.internal.node;

import dev.plait.logunit.internal.store.DurableCell;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.seam.LayoutStore;
import dev.plait.protocol.internal.seam.Loop;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** The layout store of a node that stands alone: a cell in its data directory. Owned by the node's loop. */
final class CellLayoutStore implements LayoutStore {
    private final DurableCell cell;
    private final Loop loop;
    private final Executor disk;
    private final Consumer<StoreException> onFailure;
    private Layout current;

    /** Blocks to read the cell. */
    CellLayoutStore(DurableCell cell, NodeId self, Loop loop, Executor disk, Consumer<StoreException> onFailure) {
        this.cell = cell;
        this.loop = loop;
        this.disk = disk;
        this.onFailure = onFailure;
        byte[] stored = cell.read();
        try {
            current = stored == null ? Layout.founding(self) : Layout.decode(stored);
        } catch (MalformedException e) {
            throw new StoreException("The layout cannot be read: it has " + e.getMessage() + ". Use a newer Plait.", e);
        }
        if (!current.members().equals(Set.of(self))) {
            throw new StoreException("The layout belongs to another node. Files of different data directories were"
                    + " mixed; restore all of this one from one copy.");
        }
    }

    @Override
    public void read(Consumer<Layout> onRead) {
        loop.execute(() -> onRead.accept(current));
    }

    @Override
    public void compareAndSet(Layout next, Consumer<Boolean> onDone) {
        if (next.epoch() != current.epoch() + 1) {
            loop.execute(() -> onDone.accept(false));
            return;
        }
        disk.execute(() -> {
            try {
                cell.write(next.encode());
                loop.execute(() -> {
                    current = next;
                    onDone.accept(true);
                });
            } catch (StoreException e) {
                loop.execute(() -> onFailure.accept(e));
            }
        });
    }
}

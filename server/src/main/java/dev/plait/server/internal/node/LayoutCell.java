package dev.plait.server.internal.node;

import dev.plait.logunit.internal.store.DurableCell;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.seam.Loop;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The newest layout that a node knows, kept in its data directory. Owned by the node's loop. */
final class LayoutCell {
    private final DurableCell cell;
    private final Loop loop;
    private final Executor disk;
    private final Consumer<StoreException> onFailure;
    private @Nullable Layout newest;

    /** Blocks to read the cell. */
    LayoutCell(DurableCell cell, Loop loop, Executor disk, Consumer<StoreException> onFailure) {
        this.cell = cell;
        this.loop = loop;
        this.disk = disk;
        this.onFailure = onFailure;
        byte[] stored = cell.read();
        try {
            newest = stored == null ? null : Layout.decode(stored);
        } catch (MalformedException e) {
            throw new StoreException("The layout cannot be read: it has " + e.getMessage() + ". Use a newer Plait.", e);
        }
    }

    /** It may not be durable yet. */
    @Nullable
    Layout layout() {
        return newest;
    }

    /** Calls back, in the order of the calls, once this layout or a later one is durable. */
    void keep(Layout layout, Runnable onDurable) {
        boolean news = newest == null || layout.epoch() > newest.epoch() || (newest.isAlone() && !layout.isAlone());
        if (news) {
            newest = layout;
        }
        disk.execute(() -> {
            try {
                if (news) {
                    cell.write(layout.encode());
                }
                loop.execute(() -> guarded(onDurable));
            } catch (StoreException e) {
                loop.execute(() -> onFailure.accept(e));
            }
        });
    }

    private void guarded(Runnable task) {
        try {
            task.run();
        } catch (StoreException e) {
            onFailure.accept(e);
        }
    }
}

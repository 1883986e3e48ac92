package dev.plait.server.internal.node;

import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.seam.LayoutStore;
import dev.plait.protocol.internal.seam.Loop;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** The layout store of a node that stands alone: a cell in its data directory. Owned by the node's loop. */
@RequiredArgsConstructor
final class CellLayoutStore implements LayoutStore {
    private final LayoutCell cell;
    private final Loop loop;

    @Override
    public void read(Consumer<@Nullable Layout> onRead, Consumer<String> onUnavailable) {
        loop.execute(() -> onRead.accept(cell.layout()));
    }

    /** The directory is locked, so there is nobody to lose to. */
    @Override
    public void compareAndSet(
            @Nullable Layout expected, Layout next, Consumer<Boolean> onDone, Consumer<String> onUnavailable) {
        cell.keep(next, () -> onDone.accept(true));
    }
}

package dev.plait.protocol.internal.seam;

import dev.plait.protocol.internal.layout.Layout;
import java.util.function.Consumer;

/** Where the current layout is kept. Callbacks run on the caller's loop. */
public interface LayoutStore {
    /** Gives the current layout, or the founding one if none was ever set. */
    void read(Consumer<Layout> onRead);

    /** Durably sets the layout if the current one is of the epoch before, and says whether it did. */
    void compareAndSet(Layout next, Consumer<Boolean> onDone);
}

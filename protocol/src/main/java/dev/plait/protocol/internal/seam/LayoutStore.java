package dev.plait.protocol.internal.seam;

import dev.plait.protocol.internal.layout.Layout;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where the current layout is kept. It is called on a node's loop and never blocks. Exactly one callback of a call runs,
 * on that loop; {@code onUnavailable} tells an operator what is missing.
 */
public interface LayoutStore {
    /** Every seed is present and none has been in a cluster, so a store that the nodes embed may start empty. */
    default void found() {}

    /** Gives the newest known layout, whose roster says where an embedded store's members are. */
    default void follow(Layout layout) {}

    /** Gives the current layout, or null if none was ever set. */
    void read(Consumer<@Nullable Layout> onRead, Consumer<String> onUnavailable);

    /** Durably sets the layout if the current one is {@code expected}. If the store is unavailable, it may have. */
    void compareAndSet(
            @Nullable Layout expected, Layout next, Consumer<Boolean> onDone, Consumer<String> onUnavailable);
}

package dev.plait.objects.internal.state;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.StoredAs;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Routes a range of keys to nodes one level down. It knows its own bounds, so it can turn away a stale visitor. */
@StoredAs("TreeNode")
public class InnerNode {
    /** Enough to make most routing local, and few enough for a client's first read. */
    private static final int NEIGHBOURS = 32;

    private Span span;

    public InnerNode(Span span) {
        this.span = span;
    }

    public InnerNode fork() {
        return new InnerNode(span);
    }

    @Accessor
    public Span span() {
        return span;
    }

    /** The slot for the spot with some around it, or null if the spot is not this node's. */
    @Accessor
    public @Nullable Span near(Spot spot) {
        int index = span.indexOf(spot);
        if (index < 0) {
            return null;
        }
        int from = span.height() > 1 ? index : index - index % NEIGHBOURS;
        return span.part(from, span.height() > 1 ? index + 1 : Math.min(from + NEIGHBOURS, span.size()));
    }

    @Mutator(name = "nodeSplice")
    public void splice(int from, int to, List<Slot> with) {
        span = span.splice(from, to, with);
    }

    @Mutator(name = "nodeReset")
    public void reset(Span next) {
        span = next;
    }
}

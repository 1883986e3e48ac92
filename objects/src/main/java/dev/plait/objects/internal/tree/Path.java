package dev.plait.objects.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.plait.objects.internal.state.Catalog;
import dev.plait.objects.internal.state.InnerNode;
import dev.plait.objects.internal.state.Slot;
import dev.plait.objects.internal.state.Span;
import dev.plait.objects.internal.state.Spot;
import dev.plait.runtime.Ref;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The way from a tree's root to one leaf, read in a transaction that is about to change the tree's shape. Every inner
 * node has at least two slots, and all leaves are at one depth. A path is good for one change.
 */
final class Path {
    private final Forest forest;
    private final long tree;
    private final Catalog catalog;
    private final Catalog.Top top;
    private final List<Step> steps = new ArrayList<>();

    private record Step(Ref node, Span span, int index) {}

    private Path(Forest forest, long tree, Catalog catalog, Catalog.Top top, Spot spot) {
        this.forest = forest;
        this.tree = tree;
        this.catalog = catalog;
        this.top = top;
        Ref node = top.slot().node();
        for (int depth = 0; depth < top.height(); depth++) {
            Span span = forest.inner(node).span();
            int index = span.indexOf(spot);
            steps.add(new Step(node, span, index));
            node = span.slots().get(index).node();
        }
    }

    /** Null if the tree has no leaf. */
    static @Nullable Path to(Forest forest, long tree, Spot spot) {
        Catalog catalog = forest.catalog();
        Catalog.Top top = catalog.top(tree);
        return top == null ? null : new Path(forest, tree, catalog, top, spot);
    }

    Route leaf() {
        return requireNonNull(sibling(0));
    }

    /** The leaf that many places to the right under the same parent, or null. */
    @Nullable
    Route sibling(int offset) {
        if (steps.isEmpty()) {
            return offset == 0 ? Route.whole(top.slot()) : null;
        }
        Step parent = steps.get(steps.size() - 1);
        int index = parent.index + offset;
        return index >= 0 && index < parent.span.size() ? Route.of(parent.span, index) : null;
    }

    /** Puts these leaves in the place of {@code count} others, which begin at that offset from the path's. */
    void replaceLeaves(int offset, int count, List<Route> leaves) {
        replace(
                steps.size() - 1,
                offset,
                count,
                leaves.stream()
                        .map(leaf -> new Slot(leaf.range().low(), leaf.leaf(), leaf.indexed()))
                        .toList());
    }

    private void replace(int depth, int offset, int count, List<Slot> with) {
        if (depth < 0) {
            boolean grows = with.size() > 1;
            int height = top.height() + (grows ? 1 : 0);
            setTop(grows ? create(new Span(height, new ArrayList<>(with), null)) : with.get(0), height);
            return;
        }
        Step step = steps.get(depth);
        int from = step.index + offset;
        Span span = step.span.splice(from, from + count, with);
        int fanOut = forest.tuning.fanOut();
        if (span.size() > fanOut) {
            int half = span.size() / 2;
            replace(
                    depth - 1,
                    0,
                    1,
                    List.of(reset(step.node, span.part(0, half)), create(span.part(half, span.size()))));
        } else if (depth == 0 && span.size() == 1) {
            forest.children.delete(step.node.name());
            setTop(span.slots().get(0), top.height() - 1);
        } else if (depth > 0 && with.size() < count && span.size() < Math.max(2, fanOut / 4)) {
            refill(depth, span);
        } else {
            forest.inner(step.node).splice(from, from + count, with);
        }
    }

    /** Joins an inner node that has become small to a sibling or, if that is too much for one, shares evenly. */
    private void refill(int depth, Span small) {
        Step parent = steps.get(depth - 1);
        int offset = parent.index > 0 ? -1 : 0;
        Ref left = parent.span.slots().get(parent.index + offset).node();
        Ref right = parent.span.slots().get(parent.index + offset + 1).node();
        Span both = offset < 0
                ? forest.inner(left).span().followedBy(small)
                : small.followedBy(forest.inner(right).span());
        if (both.size() <= forest.tuning.fanOut()) {
            forest.children.delete(right.name());
            replace(depth - 1, offset, 2, List.of(reset(left, both)));
        } else {
            int half = both.size() / 2;
            replace(
                    depth - 1,
                    offset,
                    2,
                    List.of(reset(left, both.part(0, half)), reset(right, both.part(half, both.size()))));
        }
    }

    private Slot create(Span span) {
        return new Slot(span.slots().get(0).low(), forest.children.create(new InnerNode(span)), false);
    }

    private Slot reset(Ref node, Span span) {
        forest.inner(node).reset(span);
        return new Slot(span.slots().get(0).low(), node, false);
    }

    private void setTop(Slot slot, int height) {
        forest.update(catalog.withTop(tree, new Catalog.Top(slot, height)));
    }
}

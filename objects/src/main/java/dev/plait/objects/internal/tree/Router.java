package dev.plait.objects.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.plait.objects.internal.state.Catalog;
import dev.plait.objects.internal.state.InnerNode;
import dev.plait.objects.internal.state.Range;
import dev.plait.objects.internal.state.Span;
import dev.plait.objects.internal.state.Spot;
import dev.plait.runtime.Ref;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * Finds the leaf for a key, and remembers the answers as hints. A hint may come from any snapshot, or from a transaction
 * that never committed: it is right wherever its reference is alive, and a call through a dead one is refused. So no read
 * here counts for conflicts, except the finding that there is no leaf at all, which no reference could vouch for.
 */
@RequiredArgsConstructor
final class Router {
    private static final long MAX_HINT_BYTES = 16 << 20;
    private static final int HINT_OVERHEAD_BYTES = 256;

    private final Forest forest;
    private final long tree;

    /** By their lowest keys. Changes hold this object's lock. */
    private final ConcurrentNavigableMap<byte[], Route> hints = new ConcurrentSkipListMap<>(Arrays::compareUnsigned);

    private long hintBytes;
    private volatile Catalog.@Nullable Top knownTop;

    /** A likely route, or null. It needs no snapshot, and may throw {@link NoSuchObjectException}. */
    @Nullable
    Route guess(Spot spot) {
        byte[] key = spot.key();
        Map.Entry<byte[], Route> hint =
                key == null ? hints.lastEntry() : spot.isBelow() ? hints.lowerEntry(key) : hints.floorEntry(key);
        if (hint != null && spot.isIn(hint.getValue().range())) {
            return hint.getValue();
        }
        Catalog.Top top = knownTop;
        return top == null ? null : descend(top, spot);
    }

    /** The route as the thread's transaction or snapshot sees it; null if the tree has no leaf. */
    @Nullable
    Route find(Spot spot) {
        Catalog.Top top = top();
        if (top == null && spot.key() != null && !spot.isBelow() && spot.key().length > 0) {
            var unused = forest.root.hasLeafFor(spot.key());
        } else if (top == null) {
            var unused = forest.catalog();
        }
        return top == null ? null : requireNonNull(descend(top, spot));
    }

    /** All the leaves that share keys with the range, in order, as the thread's transaction or snapshot sees them. */
    List<Route> findAll(Range range) {
        Catalog.Top top = top();
        if (top == null) {
            var unused = forest.catalog();
            return List.of();
        }
        List<Route> level = List.of(Route.whole(top.slot()));
        for (int height = top.height(); height > 0; height--) {
            List<Route> parents = level;
            level = forest.support.withoutConflicts(() -> below(parents, range));
        }
        return level;
    }

    /** The nodes one level under these inner ones that share keys with the range. */
    List<Route> below(List<Route> parents, Range range) {
        List<InnerNode> nodes =
                parents.stream().map(parent -> forest.inner(parent.leaf())).toList();
        List<Route> routes = new ArrayList<>();
        for (Span span : forest.support.readAll(nodes, (node, i) -> node.span())) {
            for (int i = 0; i < span.size(); i++) {
                if (!span.rangeOf(i).within(range).isEmpty()) {
                    routes.add(Route.of(span, i));
                }
            }
        }
        return routes;
    }

    Catalog.@Nullable Top top() {
        Catalog.Top top = forest.peek().top(tree);
        knownTop = top;
        return top;
    }

    /** Adds a hint in place of those that begin within its range. */
    synchronized void learn(Route route) {
        byte[] low = route.range().low();
        for (Map.Entry<byte[], Route> old = hints.ceilingEntry(low);
                old != null && route.range().contains(old.getKey());
                old = hints.higherEntry(old.getKey())) {
            drop(old);
        }
        while (hintBytes > MAX_HINT_BYTES) {
            Map.Entry<byte[], Route> next = hints.higherEntry(low);
            drop(next != null ? next : requireNonNull(hints.firstEntry()));
        }
        hints.put(low, route);
        hintBytes += sizeOf(route);
    }

    synchronized void forget() {
        hints.clear();
        hintBytes = 0;
        knownTop = null;
    }

    private void drop(Map.Entry<byte[], Route> hint) {
        hints.remove(hint.getKey());
        hintBytes -= sizeOf(hint.getValue());
    }

    private static long sizeOf(Route route) {
        byte[] high = route.range().high();
        return (long) HINT_OVERHEAD_BYTES + route.range().low().length + (high == null ? 0 : high.length);
    }

    private @Nullable Route descend(Catalog.Top top, Spot spot) {
        if (top.height() == 0) {
            Route route = Route.whole(top.slot());
            learn(route);
            return route;
        }
        for (Ref ref = top.slot().node(); ; ) {
            InnerNode node = forest.inner(ref);
            Span span = forest.support.<@Nullable Span>withoutConflicts(() -> node.near(spot));
            if (span == null) {
                return null;
            } else if (span.height() == 1) {
                for (int i = 0; i < span.size(); i++) {
                    learn(Route.of(span, i));
                }
                return Route.of(span, span.indexOf(spot));
            }
            ref = span.slots().get(span.indexOf(spot)).node();
        }
    }
}

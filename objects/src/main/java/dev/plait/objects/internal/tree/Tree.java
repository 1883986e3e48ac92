package dev.plait.objects.internal.tree;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plait.objects.internal.Moment;
import dev.plait.objects.internal.state.Catalog;
import dev.plait.objects.internal.state.LeafNode;
import dev.plait.objects.internal.state.Page;
import dev.plait.objects.internal.state.Range;
import dev.plait.objects.internal.state.Scan;
import dev.plait.objects.internal.state.Spot;
import dev.plait.runtime.Bytes;
import dev.plait.runtime.Codec;
import dev.plait.runtime.NoSuchObjectException;
import dev.plait.runtime.Ref;
import dev.plait.runtime.TooLargeException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A sorted map of bytes, as a B-tree of shared objects (the composition of vCorfu's section 5). It is thread-safe.
 *
 * <p>A call goes straight to the leaf that a hint names. A leaf's reference is renewed whenever its range changes, so a
 * wrong hint is refused, and the call is then made again along the true path. Only leaves count for conflicts: a point
 * read with writes of its key, a range read with all writes to its leaves, and both with a split or merge of those.
 */
public final class Tree {
    /** A full inner node of such keys still fits a reply. */
    public static final int MAX_KEY_BYTES = 16 << 10;

    static final long MAX_PAGE_WEIGHT = 2 << 20;

    private static final int READS_AT_ONCE = 512;

    final long id;

    private final Forest forest;
    private final Router router;
    private final Balancer balancer;

    /**
     * What one call to one leaf gave.
     *
     * @param rest what is left of the range
     * @param isFull whether the scan's limits ended it
     */
    public record Stretch(List<Item> items, @Nullable Range rest, boolean isFull) {
        private static final Stretch NOTHING = new Stretch(List.of(), null, false);
    }

    /** The result of a write that was made. */
    public record Answer<V>(@Nullable V value) {}

    Tree(Forest forest, long id) {
        this.forest = forest;
        this.id = id;
        this.router = new Router(forest, id);
        this.balancer = new Balancer(forest, this, router);
    }

    public static byte[] checked(byte[] key) {
        if (key.length > MAX_KEY_BYTES) {
            throw new TooLargeException("This key takes " + key.length + " bytes, and a collection's may take "
                    + MAX_KEY_BYTES + " (16 KiB), with its index key if it has one. Use a digest of it as the key.");
        }
        return key;
    }

    /** Makes the first leaf ahead of the first writes, which would otherwise conflict over it. */
    void prepare() {
        if (router.top() == null) {
            forest.plait.transact(() -> leafToWrite(Spot.at(Range.ALL.low())));
        }
    }

    public @Nullable Bytes get(byte[] key) {
        return read(Spot.at(key), (leaf, route) -> leaf.get(key));
    }

    public @Nullable Bytes markOf(byte[] key) {
        return read(Spot.at(key), (leaf, route) -> leaf.markOf(key));
    }

    /** In a transaction that has just written the key, marks it until its next write. */
    public void mark(byte[] key, Bytes mark) {
        var unused = change(key, route -> {
            forest.leaf(route.leaf()).mark(key, mark);
            return true;
        });
    }

    public boolean contains(byte[] key) {
        return requireNonNullElse(read(Spot.at(key), (leaf, route) -> leaf.contains(key)), false);
    }

    public List<@Nullable Bytes> getAll(List<byte[]> keys) {
        return forest.consistently(() -> this.<Bytes>readEach(keys, LeafNode::get));
    }

    public long count(Range range) {
        return forest.consistently(() -> {
            List<Route> routes = range.isEmpty() ? List.of() : router.findAll(range);
            long count = 0;
            for (int from = 0; from < routes.size(); from += READS_AT_ONCE) {
                List<LeafNode> leaves = routes.subList(from, Math.min(from + READS_AT_ONCE, routes.size())).stream()
                        .map(route -> forest.leaf(route.leaf()))
                        .toList();
                for (int inLeaf : forest.support.readAll(leaves, (leaf, i) -> leaf.count(range))) {
                    count += inLeaf;
                }
            }
            return count;
        });
    }

    public Iterator<Item> iterator(Moment moment, Range range, boolean descending, boolean withValues) {
        return new Cursor(this, moment, range, descending, withValues);
    }

    /** The first entries of a range, at one moment. It takes one call if one leaf has them all. */
    public List<Item> first(Range range, boolean descending, boolean withValues, int limit) {
        Scan scan = new Scan(range, descending, withValues, limit, MAX_PAGE_WEIGHT);
        if (!forest.inTransaction()) {
            Stretch stretch = scan(scan);
            if (stretch.rest == null || stretch.items.size() == limit) {
                return stretch.items;
            }
        }
        return forest.consistently(() -> {
            List<Item> items = new ArrayList<>();
            for (Range rest = range; rest != null && items.size() < limit; ) {
                Stretch stretch = scan(scan.over(rest).limitedTo(limit - items.size(), MAX_PAGE_WEIGHT));
                items.addAll(stretch.items);
                rest = stretch.rest;
            }
            return items;
        });
    }

    /** Reads from the leaf in which the scan begins. */
    public Stretch scan(Scan scan) {
        Range range = scan.range();
        if (range.isEmpty() || scan.maxCount() == 0) {
            return Stretch.NOTHING;
        }
        Spot start = Spot.startOf(range, scan.descending());
        return requireNonNullElse(
                read(start, (leaf, route) -> stretchOf(leaf.scan(scan), scan, route)), Stretch.NOTHING);
    }

    private static Stretch stretchOf(Page page, Scan scan, Route route) {
        List<Item> items = new ArrayList<>(page.keys().length);
        for (int i = 0; i < page.keys().length; i++) {
            items.add(new Item(page.keys()[i], scan.withValues() ? page.values()[i] : null));
        }
        if (!page.more()) {
            return new Stretch(items, route.beyond(scan.range(), scan.descending()), false);
        }
        byte[] last = page.keys()[items.size() - 1];
        return new Stretch(
                items,
                scan.descending() ? scan.range().below(last) : scan.range().from(Range.after(last)),
                true);
    }

    /** Sets a key or, given null, deletes it. The caller keeps any indexes. */
    public void write(byte[] key, @Nullable Bytes value) {
        var unused = change(key, route -> write(route, key, value));
    }

    /** Like {@link #write(byte[], Bytes)}, but it does nothing and returns false where indexes have to be kept. */
    public boolean writeUnlessIndexed(byte[] key, @Nullable Bytes value) {
        return change(key, route -> !route.indexed() && write(route, key, value));
    }

    /** Sets a key and decodes its old value, or does nothing and returns null where indexes have to be kept. */
    public <V> @Nullable Answer<V> putUnlessIndexed(byte[] key, Bytes value, Codec<V> codec) {
        return callUnlessIndexed(
                key,
                LeafNode.weightOf(key, value),
                leaf -> forest.support.callDecoded(leaf, same -> same.put(key, value), codec));
    }

    /** The same for any write of that key, which may add about this weight to its leaf. */
    public <V> @Nullable Answer<V> callUnlessIndexed(byte[] key, long weight, Function<LeafNode, @Nullable V> write) {
        return this.<@Nullable Answer<V>>change(key, route -> {
            if (route.indexed()) {
                return null;
            }
            V result = write.apply(forest.leaf(route.leaf()));
            balancer.wrote(route, key, weight);
            return new Answer<>(result);
        });
    }

    /** In a transaction that is about to write these keys, confirms their routes all at once. */
    public void expectWrites(Collection<byte[]> keys) {
        Visits visits = requireNonNull(Visits.current(forest));
        if (visits.trustsHints) {
            return;
        }
        Map<Ref, byte[]> unconfirmed = new LinkedHashMap<>();
        for (byte[] key : keys) {
            Route route = guess(Spot.at(key));
            if (route != null && !visits.to(forest, route).confirmed) {
                unconfirmed.putIfAbsent(route.leaf(), key);
            }
        }
        var unused = forest.support.withoutConflicts(
                () -> readEach(List.copyOf(unconfirmed.values()), (leaf, key) -> leaf.load()));
    }

    /** In a transaction, deletes a range, except for the parts where indexes have to be kept. It returns those. */
    public List<Range> deleteUnlessIndexed(Range range) {
        List<Range> left = new ArrayList<>();
        for (Route route : range.isEmpty() ? List.<Route>of() : router.findAll(range)) {
            Range part = route.range().within(range);
            if (route.indexed()) {
                left.add(part);
            } else {
                forest.leaf(route.leaf()).deleteRange(part);
                balancer.emptied(route, part.low());
            }
        }
        return left;
    }

    /** In a transaction, empties the tree. */
    public void clear() {
        Catalog catalog = forest.catalog();
        Catalog.Top top = catalog.top(id);
        if (top != null && top.height() == 0) {
            forest.leaf(top.slot().node()).cut(Range.ALL);
        } else if (top != null) {
            deleteNodes(top);
            forest.update(catalog.withTop(id, newTop(catalog)));
        }
    }

    /** In a transaction, deletes every node. The caller takes the top out of the catalog. */
    public void deleteNodes(Catalog.Top top) {
        List<Route> level = List.of(Route.whole(top.slot()));
        for (int height = top.height(); height >= 0; height--) {
            List<Route> next = height > 0 ? router.below(level, Range.ALL) : List.of();
            level.forEach(node -> forest.children.delete(node.leaf().name()));
            level = next;
        }
        router.forget();
        requireNonNull(Visits.current(forest)).forget();
    }

    /**
     * In a transaction, says whether writes to the key's leaf have to keep indexes, and returns that leaf's range. Writes
     * that were prepared under the old rule are refused.
     */
    public Range markLeaf(byte[] key, boolean indexed) {
        Path path = Path.to(forest, id, Spot.at(key));
        if (path == null) {
            return Range.ALL;
        }
        Route old = path.leaf();
        Route marked = new Route(old.range(), forest.children.renew(old.leaf()), indexed);
        path.replaceLeaves(0, 1, List.of(marked));
        forest.plait.afterCommit(() -> router.learn(marked));
        requireNonNull(Visits.current(forest)).forget();
        return old.range();
    }

    private boolean write(Route route, byte[] key, @Nullable Bytes value) {
        LeafNode leaf = forest.leaf(route.leaf());
        if (id != Catalog.ENTRIES) {
            leaf.writeIndex(key, value);
        } else if (value == null) {
            leaf.delete(key);
        } else {
            leaf.set(key, value);
        }
        if (value == null) {
            balancer.deleted(route, key);
        } else {
            balancer.wrote(route, key, LeafNode.weightOf(key, value));
        }
        return true;
    }

    /** Makes one accessor call on the leaf at a spot. A tree without leaves answers null. */
    <R> @Nullable R read(Spot spot, BiFunction<LeafNode, Route, @Nullable R> call) {
        Route hint = guess(spot);
        if (hint != null) {
            try {
                R result = call.apply(forest.leaf(hint.leaf()), hint);
                confirm(hint);
                return result;
            } catch (NoSuchObjectException stale) {
                // The true path follows. If the root itself is gone, that says so.
            }
        }
        return forest.<@Nullable R>consistently(() -> {
            Route route = router.find(spot);
            if (route == null) {
                return null;
            }
            confirm(route);
            return call.apply(forest.leaf(route.leaf()), route);
        });
    }

    /** Makes one call for each key, overlapping the round trips. The thread is in a transaction or snapshot. */
    private <R> List<@Nullable R> readEach(List<byte[]> keys, BiFunction<LeafNode, byte[], @Nullable R> call) {
        List<@Nullable R> results = new ArrayList<>(keys.size());
        if (keys.size() <= 1) {
            for (byte[] key : keys) {
                results.add(read(Spot.at(key), (leaf, route) -> call.apply(leaf, key)));
            }
            return results;
        }
        List<Route> hints = keys.size() > READS_AT_ONCE
                ? List.of()
                : keys.stream()
                        .map(key -> guess(Spot.at(key)))
                        .filter(Objects::nonNull)
                        .toList();
        if (hints.size() == keys.size()) {
            try {
                results.addAll(forest.support.<LeafNode, @Nullable R>readAll(
                        hints.stream().map(hint -> forest.leaf(hint.leaf())).toList(),
                        (leaf, i) -> call.apply(leaf, keys.get(i))));
                hints.forEach(this::confirm);
                return results;
            } catch (NoSuchObjectException stale) {
                // Halving finds the wrong hint.
            }
        }
        results.addAll(readEach(keys.subList(0, keys.size() / 2), call));
        results.addAll(readEach(keys.subList(keys.size() / 2, keys.size()), call));
        return results;
    }

    /**
     * Makes one write to the key's leaf. In a transaction the hint is confirmed first: a write that is buffered for the
     * wrong leaf would be refused only at the commit, and until then the transaction would not see it.
     */
    @SuppressWarnings("NullAway") // It does not see that the result may be null.
    private <R extends @Nullable Object> R change(byte[] key, Function<Route, R> call) {
        Spot spot = Spot.at(checked(key));
        Route hint = guess(spot);
        if (hint != null) {
            try {
                Visits visits = Visits.current(forest);
                if (visits != null && (hint.indexed() || !visits.trustsHints) && !visits.to(forest, hint).confirmed) {
                    var unused = forest.support.withoutConflicts(forest.leaf(hint.leaf())::load);
                    confirm(hint);
                }
                return call.apply(hint);
            } catch (NoSuchObjectException stale) {
                // Nothing was written, and the true path follows.
            }
        }
        return forest.plait.<R, RuntimeException>transact(() -> call.apply(leafToWrite(spot)));
    }

    private Route leafToWrite(Spot spot) {
        Route route = router.find(spot);
        if (route == null) {
            Catalog catalog = forest.catalog();
            forest.update(catalog.withTop(id, newTop(catalog)));
            forest.root.describeValues(forest.values.outline());
            route = requireNonNull(router.find(spot));
        }
        confirm(route);
        return route;
    }

    private Catalog.Top newTop(Catalog catalog) {
        return forest.newTree(id == Catalog.ENTRIES && !catalog.indexes().isEmpty());
    }

    private @Nullable Route guess(Spot spot) {
        try {
            return router.guess(spot);
        } catch (NoSuchObjectException stale) {
            return null;
        }
    }

    private void confirm(Route route) {
        Visits visits = forest.isHistorical() ? null : Visits.current(forest);
        if (visits != null) {
            visits.to(forest, route).confirmed = true;
        }
    }
}

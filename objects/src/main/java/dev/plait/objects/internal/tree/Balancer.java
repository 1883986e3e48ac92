package dev.plait.objects.internal.tree;

import dev.plait.objects.internal.state.LeafNode;
import dev.plait.objects.internal.state.Page;
import dev.plait.objects.internal.state.Range;
import dev.plait.objects.internal.state.Scan;
import dev.plait.objects.internal.state.Spot;
import dev.plait.runtime.ClosedException;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.NoSuchObjectException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.Ref;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * Splits leaves that have grown, and merges those that have shrunk.
 *
 * <p>Writes are blind, so no writer knows a leaf's size. Each looks, after its commit, with a probability in proportion to
 * what it wrote. A split or merge is a transaction of its own, and one that fails is left to the next writer.
 */
@Slf4j
@RequiredArgsConstructor
final class Balancer {
    /** How often a leaf is looked at while it fills. It overshoots by about this fraction. */
    private static final int CHECKS_PER_LEAF = 16;

    private static final int MAX_MERGES_PER_CHECK = 64;

    private final Forest forest;
    private final Tree tree;
    private final Router router;

    /** The lowest keys of the leaves that this client's threads are working on. */
    private final Set<ByteBuffer> busy = ConcurrentHashMap.newKeySet();

    void wrote(Route route, byte[] key, long weight) {
        Visits.Visit visit = visitTo(route);
        visit.weightWritten += weight;
        if (!visit.checksGrowth && isDue(weight)) {
            visit.checksGrowth = true;
            afterCommit(route, () -> splitWhileFull(key, visit.weightWritten));
        }
    }

    /** A delete does not know what its entry weighed, so this guesses. */
    void deleted(Route route, byte[] key) {
        if (isDue(4L * LeafNode.ENTRY_WEIGHT)) {
            emptied(route, key);
        }
    }

    void emptied(Route route, byte[] key) {
        Visits.Visit visit = visitTo(route);
        if (!visit.checksShrinkage) {
            visit.checksShrinkage = true;
            afterCommit(route, () -> mergeAround(key));
        }
    }

    private Visits.Visit visitTo(Route route) {
        Visits visits = Visits.current(forest);
        return visits == null ? new Visits.Visit() : visits.to(forest, route);
    }

    private boolean isDue(long weight) {
        return ThreadLocalRandom.current().nextLong(limit()) < CHECKS_PER_LEAF * weight;
    }

    private long limit() {
        return forest.tuning.leafWeight();
    }

    private void afterCommit(Route route, Runnable work) {
        ByteBuffer place = ByteBuffer.wrap(route.range().low());
        forest.plait.afterCommit(() -> {
            if (!busy.add(place)) {
                return;
            }
            try {
                work.run();
            } catch (ClosedException | InterruptedCallException | NoSuchObjectException e) {
                log.debug("A leaf of '{}' was left as it is.", forest.name(), e);
            } catch (PlaitException e) {
                log.warn("Could not resize a leaf of '{}'; a later write tries again. {}", forest.name(), e.toString());
            } finally {
                busy.remove(place);
            }
        });
    }

    private record Sighting(Route route, LeafNode.Load load) {}

    private @Nullable Sighting look(Spot spot) {
        return tree.read(spot, (leaf, route) -> new Sighting(route, leaf.load()));
    }

    /** A large write leaves a leaf many times too heavy, and each step takes one leaf's worth off its end. */
    private void splitWhileFull(byte[] key, long written) {
        Sighting seen = look(Spot.at(key));
        while (seen != null && excess(seen.load, written) > 0) {
            Spot spot = Spot.at(seen.route.range().low());
            forest.plait.transact(() -> split(spot, written));
            seen = look(spot);
        }
    }

    /**
     * The weight to move out of a leaf. One that is filled in order is cut near its end, and before another write like the
     * last would overflow it, so that it stays full and little is copied.
     */
    private long excess(LeafNode.Load load, long written) {
        long weight = load.weight();
        long nearlyFull = limit() - limit() / 8;
        if (load.count() < 2) {
            return 0;
        } else if (load.ascending() && weight > limit() / 2 && (weight > nearlyFull || weight + written > limit())) {
            return Math.max(1, Math.min(weight - nearlyFull, nearlyFull));
        }
        return weight > limit() ? Math.min(weight / 2, nearlyFull) : 0;
    }

    private void split(Spot spot, long written) {
        Path path = Path.to(forest, tree.id, spot);
        if (path == null) {
            return;
        }
        Route old = path.leaf();
        LeafNode leaf = forest.leaf(old.leaf());
        LeafNode.Load load = leaf.load();
        long excess = excess(load, written);
        if (excess == 0) {
            return;
        }
        Page moved = leaf.scan(new Scan(Range.ALL, true, true, load.count() - 1, excess));
        Collections.reverse(Arrays.asList(moved.keys()));
        Collections.reverse(Arrays.asList(moved.values()));
        byte[] cut = moved.keys()[0];
        Ref created = forest.children.create(withMarks(LeafNode.of(moved, load.ascending()), leaf.marksFrom(cut)));
        leaf.cut(Range.ALL.from(cut));
        replace(
                path,
                0,
                1,
                List.of(
                        new Route(old.range().below(cut), forest.children.renew(old.leaf()), old.indexed()),
                        new Route(old.range().from(cut), created, old.indexed())));
    }

    /** The delete that empties a leaf seldom checks, so the next leaf's deletes look at their neighbours too. */
    private void mergeAround(byte[] key) {
        for (int merges = 0; merges < MAX_MERGES_PER_CHECK; merges++) {
            Sighting own = look(Spot.at(key));
            if (own == null || own.route.range().isAll()) {
                return;
            }
            byte[] low = own.route.range().low();
            byte[] high = own.route.range().high();
            if (!mergeIfLight(own)
                    && !(low.length > 0 && mergeIfLight(look(Spot.below(low))))
                    && !(high != null && mergeIfLight(look(Spot.at(high))))) {
                return;
            }
        }
    }

    private boolean mergeIfLight(@Nullable Sighting seen) {
        return seen != null
                && seen.load.weight() <= limit() / 4
                && forest.plait.transact(() -> merge(Spot.at(seen.route.range().low())));
    }

    /** Moves a leaf into its lighter sibling, if it is empty or both together leave room to grow. */
    private boolean merge(Spot spot) {
        Path path = Path.to(forest, tree.id, spot);
        if (path == null) {
            return false;
        }
        Route victim = path.leaf();
        long weight = forest.leaf(victim.leaf()).load().weight();
        long leftWeight = weightOf(path.sibling(-1));
        long rightWeight = weightOf(path.sibling(1));
        boolean leftwards = leftWeight <= rightWeight;
        Route heir = path.sibling(leftwards ? -1 : 1);
        if (heir == null || (weight > 0 && weight + Math.min(leftWeight, rightWeight) > limit() / 2)) {
            return false;
        }
        if (weight > 0) {
            Scan everything = new Scan(Range.ALL, false, true, Integer.MAX_VALUE, Long.MAX_VALUE);
            LeafNode source = forest.leaf(victim.leaf());
            withMarks(forest.leaf(heir.leaf()), source.marksFrom(Range.ALL.low()))
                    .adopt(source.scan(everything));
        }
        forest.children.delete(victim.leaf().name());
        Range both = leftwards
                ? new Range(heir.range().low(), victim.range().high())
                : new Range(victim.range().low(), heir.range().high());
        Route merged = new Route(both, forest.children.renew(heir.leaf()), heir.indexed() || victim.indexed());
        replace(path, leftwards ? -1 : 0, 2, List.of(merged));
        return true;
    }

    private static LeafNode withMarks(LeafNode leaf, Page marks) {
        for (int i = 0; i < marks.keys().length; i++) {
            leaf.mark(marks.keys()[i], marks.values()[i]);
        }
        return leaf;
    }

    /** It only guides the choice, so writes to that leaf need not stop the merge. */
    private long weightOf(@Nullable Route route) {
        return route == null
                ? Long.MAX_VALUE
                : forest.support
                        .withoutConflicts(forest.leaf(route.leaf())::load)
                        .weight();
    }

    private void replace(Path path, int offset, int count, List<Route> leaves) {
        path.replaceLeaves(offset, count, leaves);
        forest.plait.afterCommit(() -> leaves.forEach(router::learn));
    }
}

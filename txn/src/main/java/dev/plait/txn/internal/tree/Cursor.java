package dev.plait.txn.internal.tree;

import org.jspecify.annotations.Nullable;

/**
 * One thread's walk over a range of a tree. It sees every entry that is there throughout, once and in order, and
 * tells its witness of each leaf that it enters.
 *
 * @param <E> the entries
 */
public final class Cursor<E extends Key> {
    private static final int READ_AHEAD = 8;

    private final Tree<E> tree;
    private final boolean reverse;
    private final Witness witness;

    // What is left of the range. Going forward, low is excluded once it is a key that was returned.
    private Key low;
    private boolean lowIncluded = true;
    private @Nullable Key high;
    private boolean done;

    private @Nullable Node leaf;
    private long version;
    private int position;
    private int stepsInLeaf;

    /** Where the leaf's range ends, in the direction of the walk, or null at the edge of the tree. */
    private @Nullable Key fence;

    Cursor(Tree<E> tree, Key low, @Nullable Key high, boolean reverse, Witness witness) {
        this.tree = tree;
        this.low = low;
        this.high = high;
        this.reverse = reverse;
        this.witness = witness;
        this.done = high != null && low.compare(high) >= 0;
    }

    /** The next entry, or null at the end. */
    @SuppressWarnings("unchecked") // Leaves hold nothing but entries.
    public @Nullable E next() {
        while (!done) {
            Node node = leaf != null ? leaf : seek();
            if (stepsInLeaf++ % READ_AHEAD == 0) {
                int first = reverse ? position + 1 - READ_AHEAD : position;
                node.touchEntries(first, first + READ_AHEAD);
            }
            Key entry = position >= 0 && position < node.count ? node.keys[position] : null;
            if (!node.isAt(version)) {
                leaf = null;
            } else if (entry == null) {
                leaveLeaf();
            } else if (reverse ? entry.compare(low) < 0 : high != null && entry.compare(high) >= 0) {
                done = true;
            } else {
                moveTo(entry, false);
                position += reverse ? -1 : 1;
                return (E) entry;
            }
        }
        return null;
    }

    private void leaveLeaf() {
        leaf = null;
        if (fence == null || (reverse ? fence.compare(low) <= 0 : high != null && fence.compare(high) >= 0)) {
            done = true;
        } else if (reverse ? high == null || fence.compare(high) < 0 : fence.compare(low) > 0) {
            // A leaf that took over its neighbour's range during the descent has entries past the fence.
            moveTo(fence, true);
        }
    }

    private void moveTo(Key key, boolean includedGoingForward) {
        if (reverse) {
            high = key;
        } else {
            low = key;
            lowIncluded = includedGoingForward;
        }
    }

    private Node seek() {
        restart:
        while (true) {
            fence = null;
            Node node = tree.root();
            version = node.stableVersion();
            if (node != tree.root()) {
                continue;
            }
            while (node.children != null) {
                int branch = reverse ? countBelowHigh(node) : node.countThrough(low);
                int edge = reverse ? branch - 1 : branch;
                if (edge >= 0 && edge < node.count) {
                    fence = node.keys[edge];
                }
                Node child = node.children[branch];
                version = Tree.versionBelow(node, version, child);
                if (child == null || version < 0) {
                    continue restart;
                }
                node = child;
            }
            position = reverse ? countBelowHigh(node) - 1 : lowIncluded ? node.countBelow(low) : node.countThrough(low);
            if (node.isAt(version)) {
                witness.saw(node, version);
                leaf = node;
                stepsInLeaf = 0;
                return node;
            }
        }
    }

    private int countBelowHigh(Node node) {
        return high == null ? node.count : node.countBelow(high);
    }
}

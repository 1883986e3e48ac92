package dev.plait.txn.internal.tree;

import static java.util.Objects.requireNonNull;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A concurrent B+-tree whose entries are their own keys. Readers write nothing.
 *
 * <p>A descent takes a child's version and then checks that its parent's still stands, so it reaches the leaf that
 * covers its key at that version; on any surprise it starts again. Writers descend in the same way and lock at most
 * two nodes, by compare-and-set from the versions that they saw, so they never wait while holding a lock. Full inner
 * nodes are split on the way down, which leaves room in the parent of any node that splits.
 *
 * <p>A leaf's version changes whenever it gains or loses a key or a part of its range. Leaves have no sibling links:
 * a scan descends again, which keeps reverse scans and unlinking simple. As in Masstree, nodes are not merged, and a
 * leaf is unlinked once it is empty.
 *
 * @param <E> the entries
 */
public final class Tree<E extends Key> {
    private final int leafCapacity;
    private final int innerCapacity;
    private volatile Node root;

    public Tree() {
        this(32, 64);
    }

    Tree(int leafCapacity, int innerCapacity) {
        this.leafCapacity = leafCapacity;
        this.innerCapacity = innerCapacity;
        this.root = new Node(leafCapacity, true);
    }

    /** The entry with this key. If there is none, the witness hears of the leaf where it would be. */
    @SuppressWarnings("unchecked") // Leaves hold nothing but entries.
    public @Nullable E get(Key key, Witness witness) {
        restart:
        while (true) {
            Node node = root;
            long version = node.stableVersion();
            if (node != root) {
                continue;
            }
            while (node.children != null) {
                Node child = node.children[node.countThrough(key)];
                long childVersion = versionBelow(node, version, child);
                if (child == null || childVersion < 0) {
                    continue restart;
                }
                node = child;
                version = childVersion;
            }
            int position = node.search(key);
            Key found = position < 0 ? null : node.keys[position];
            if (node.isAt(version)) {
                if (found == null) {
                    witness.saw(node, version);
                }
                return (E) found;
            }
        }
    }

    /** Returns the entry that has the key afterwards, which is a new one from the factory if there was none. */
    @SuppressWarnings("unchecked") // Leaves hold nothing but entries.
    public E getOrAdd(Key key, Function<Key, E> factory, Witness witness) {
        restart:
        for (int spins = 0; ; Handles.pause(spins++)) {
            Node parent = null;
            long parentVersion = 0;
            Node node = root;
            long version = node.stableVersion();
            if (node != root) {
                continue;
            }
            while (node.children != null) {
                if (node.isFull()) {
                    splitInner(parent, parentVersion, node, version, node.countThrough(key));
                    continue restart;
                }
                Node child = node.children[node.countThrough(key)];
                long childVersion = versionBelow(node, version, child);
                if (child == null || childVersion < 0) {
                    continue restart;
                }
                parent = node;
                parentVersion = version;
                node = child;
                version = childVersion;
            }
            int position = node.search(key);
            if (position >= 0) {
                Key found = node.keys[position];
                if (node.isAt(version)) {
                    return (E) requireNonNull(found);
                }
                continue;
            }
            E entry = factory.apply(key);
            if (node.isFull()) {
                if (splitLeaf(parent, parentVersion, node, version, ~position, entry, witness)) {
                    return entry;
                }
            } else if (node.tryLock(version)) {
                node.insert(~position, entry, null);
                witness.changed(node, version, node.unlock(version), null);
                return entry;
            }
        }
    }

    /** The same for a run of neighbouring keys. It begins at the finger if it can, and leaves the finger at the key. */
    public E getOrAdd(Key key, Function<Key, E> factory, Witness witness, Finger finger) {
        E entry = finger.tree == this && key.head > finger.headBelow && key.head < finger.headAbove
                ? inLeaf(key, factory, witness, finger)
                : null;
        if (entry == null && aim(finger, key)) {
            entry = inLeaf(key, factory, witness, finger);
        }
        return entry != null ? entry : getOrAdd(key, factory, witness);
    }

    /** Moves the finger to the key's leaf, unless the descent meets a change. */
    private boolean aim(Finger finger, Key key) {
        Node node = root;
        long version = node.stableVersion();
        if (node != root) {
            return false;
        }
        long below = -1;
        long above = Long.MAX_VALUE;
        while (node.children != null) {
            int branch = node.countThrough(key);
            below = node.headBelow(branch, below);
            above = node.headAbove(branch, above);
            Node child = node.children[branch];
            version = versionBelow(node, version, child);
            if (child == null || version < 0) {
                return false;
            }
            node = child;
        }
        finger.tree = this;
        finger.leaf = node;
        finger.version = version;
        finger.headBelow = below;
        finger.headAbove = above;
        return true;
    }

    /** Null if the finger's leaf has changed, or would have to split. */
    @SuppressWarnings("unchecked") // Leaves hold nothing but entries.
    private @Nullable E inLeaf(Key key, Function<Key, E> factory, Witness witness, Finger finger) {
        Node leaf = requireNonNull(finger.leaf);
        long version = finger.version;
        int position = leaf.search(key);
        if (position >= 0) {
            Key found = leaf.keys[position];
            return leaf.isAt(version) ? (E) found : null;
        } else if (leaf.isFull()) {
            return null;
        }
        E entry = factory.apply(key);
        if (!leaf.tryLock(version)) {
            return null;
        }
        leaf.insert(~position, entry, null);
        finger.version = leaf.unlock(version);
        witness.changed(leaf, version, finger.version, null);
        return entry;
    }

    /** Removes this very entry, and returns whether it was there. */
    public boolean remove(E entry) {
        restart:
        for (int spins = 0; ; Handles.pause(spins++)) {
            // The lowest ancestor with another child. The nodes between it and the leaf cannot change unless the
            // leaf does, so they go with the leaf and need no locks.
            Node fork = null;
            long forkVersion = 0;
            int branch = 0;
            Node node = root;
            long version = node.stableVersion();
            if (node != root) {
                continue;
            }
            while (node.children != null) {
                int position = node.countThrough(entry);
                if (node.count > 0) {
                    fork = node;
                    forkVersion = version;
                    branch = position;
                }
                Node child = node.children[position];
                long childVersion = versionBelow(node, version, child);
                if (child == null || childVersion < 0) {
                    continue restart;
                }
                node = child;
                version = childVersion;
            }
            int position = node.search(entry);
            if (position < 0 || node.keys[position] != entry) {
                if (node.isAt(version)) {
                    return false;
                }
            } else if (node.count > 1 || fork == null) {
                if (node.tryLock(version)) {
                    node.removeKey(position);
                    node.unlock(version);
                    return true;
                }
            } else if (lockBoth(fork, forkVersion, node, version)) {
                fork.removeChild(branch);
                node.unlockUnlinked(version);
                fork.unlock(forkVersion);
                return true;
            }
        }
    }

    /** Walks the entries from {@code low} up to, but without, {@code high}; null is past all keys. */
    public Cursor<E> cursor(Key low, @Nullable Key high, boolean reverse, Witness witness) {
        return new Cursor<>(this, low, high, reverse, witness);
    }

    Node root() {
        return root;
    }

    /** The version of a child that was just read from the parent, or -1 if the descent must start again. */
    static long versionBelow(Node parent, long parentVersion, @Nullable Node child) {
        if (child == null) {
            return -1;
        }
        long version = child.stableVersion();
        return parent.isAt(parentVersion) && !Node.isUnlinked(version) ? version : -1;
    }

    private void splitInner(@Nullable Node parent, long parentVersion, Node node, long version, int branch) {
        Node right = new Node(innerCapacity, false);
        Node above = parent != null ? parent : newRootOver(node);
        if (lockBoth(parent, parentVersion, node, version)) {
            int kept = Math.min(node.splitPoint(branch), innerCapacity - 1);
            Key separator = requireNonNull(node.keys[kept]);
            node.moveTail(kept, right);
            link(above, separator, right, parent, parentVersion);
            node.unlock(version);
        }
    }

    private boolean splitLeaf(
            @Nullable Node parent,
            long parentVersion,
            Node leaf,
            long version,
            int position,
            E entry,
            Witness witness) {
        int kept = leaf.splitPoint(position);
        Key first = kept == leafCapacity ? entry : leaf.keys[kept];
        if (first == null) {
            return false;
        }
        // All is allocated before the locks are taken, so that running out of memory leaves none held.
        Key separator = new Key(first);
        Node right = new Node(leafCapacity, true);
        Node above = parent != null ? parent : newRootOver(leaf);
        if (!lockBoth(parent, parentVersion, leaf, version)) {
            return false;
        }
        leaf.moveTail(kept, right);
        if (position <= kept && kept < leafCapacity) {
            leaf.insert(position, entry, null);
        } else {
            right.insert(position - kept, entry, null);
        }
        link(above, separator, right, parent, parentVersion);
        witness.changed(leaf, version, leaf.unlock(version), right);
        return true;
    }

    private Node newRootOver(Node node) {
        Node above = new Node(innerCapacity, false);
        requireNonNull(above.children)[0] = node;
        return above;
    }

    private void link(Node above, Key separator, Node right, @Nullable Node parent, long parentVersion) {
        above.insert(above.countThrough(separator), separator, right);
        if (parent == null) {
            root = above;
        } else {
            parent.unlock(parentVersion);
        }
    }

    private static boolean lockBoth(@Nullable Node upper, long upperVersion, Node lower, long lowerVersion) {
        if (upper != null && !upper.tryLock(upperVersion)) {
            return false;
        }
        boolean locked = lower.tryLock(lowerVersion);
        if (!locked && upper != null) {
            upper.unlockUnchanged(upperVersion);
        }
        return locked;
    }
}

package dev.plait.txn.internal.tree;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Lookups that descend side by side, a level at a time. One lookup is a chain of cache misses; those of several
 * overlap. Each is validated as {@link Tree#get} is, and falls back on that after any surprise.
 *
 * @param <E> the entries
 */
public final class Lookups<E extends Key> {
    /** More would only push each other out of the first cache. */
    public static final int MAX = 16;

    private final Tree<?>[] trees = new Tree<?>[MAX];

    /** What is looked for, and afterwards what was found. */
    private final @Nullable Key[] keys = new Key[MAX];

    private final @Nullable Node[] nodes = new Node[MAX];
    private final @Nullable Node[] children = new Node[MAX];
    private final long[] versions = new long[MAX];
    private int count;

    public void add(Tree<E> tree, Key key) {
        Node root = tree.root();
        versions[count] = root.stableVersion();
        nodes[count] = root == tree.root() ? root : null;
        trees[count] = tree;
        keys[count++] = key;
    }

    /** Runs what was added, and makes room for more. The witness hears of the leaves where keys are missing. */
    public void run(Witness witness) {
        while (chooseChildren()) {
            descend();
        }
        for (int i = 0; i < count; i++) {
            keys[i] = finish(i, witness);
        }
        long touched = 0;
        for (int i = 0; i < count; i++) {
            Key found = keys[i];
            touched += found == null ? 0 : found.touch();
        }
        Handles.keep(touched);
        count = 0;
    }

    /** What the last run found for the key that was added at that position. */
    @SuppressWarnings("unchecked") // Leaves hold nothing but entries.
    public @Nullable E found(int position) {
        return (E) keys[position];
    }

    private boolean chooseChildren() {
        boolean any = false;
        for (int i = 0; i < count; i++) {
            Node node = nodes[i];
            children[i] = null;
            if (node != null && node.children != null) {
                children[i] = node.children[node.countThrough(requireNonNull(keys[i]))];
                if (children[i] == null) {
                    nodes[i] = null;
                }
                any = true;
            }
        }
        return any;
    }

    private void descend() {
        for (int i = 0; i < count; i++) {
            Node child = children[i];
            if (child != null) {
                versions[i] = Tree.versionBelow(requireNonNull(nodes[i]), versions[i], child);
                nodes[i] = versions[i] < 0 ? null : child;
            }
        }
        long touched = 0;
        for (int i = 0; i < count; i++) {
            Node child = children[i];
            touched += child == null ? 0 : child.touch();
        }
        Handles.keep(touched);
    }

    private @Nullable Key finish(int i, Witness witness) {
        Key key = requireNonNull(keys[i]);
        Node leaf = nodes[i];
        if (leaf != null) {
            int position = leaf.search(key);
            Key found = position < 0 ? null : leaf.keys[position];
            if (leaf.isAt(versions[i])) {
                if (found == null) {
                    witness.saw(leaf, versions[i]);
                }
                return found;
            }
        }
        return trees[i].get(key, witness);
    }
}

package dev.plait.txn.internal.tree;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A leaf or an inner node, guarded by its version. A writer locks the version and raises it on unlocking. A reader
 * takes the version, reads fields that may be changing under it, and believes them only if the version still stands.
 */
public final class Node {
    private static final long LOCKED = 1;
    private static final long UNLINKED = 2;
    private static final long STEP = 4;
    private static final VarHandle VERSION = Handles.field(MethodHandles.lookup(), "version", long.class);

    /** The version of a node that has just been made. */
    public static final long FIRST_VERSION = 0;

    final long[] heads;

    /** A leaf's entries. In an inner node, key {@code i} is the lower bound of child {@code i + 1}. */
    final @Nullable Key[] keys;

    final @Nullable Node @Nullable [] children;
    int count;

    /** Where the last key went, to recognize ascending inserts. */
    int lastInsert = -1;

    // An identity hash would make a reader write the node's header.
    private final int hash = ThreadLocalRandom.current().nextInt();

    private volatile long version;

    Node(int capacity, boolean leaf) {
        heads = new long[capacity];
        keys = new Key[capacity];
        children = leaf ? null : new Node[capacity + 1];
    }

    /** Whether nothing has changed since that version was taken. It also vouches for the reads before it. */
    public boolean isAt(long seen) {
        VarHandle.acquireFence();
        return version == seen;
    }

    @Override
    public int hashCode() {
        return hash;
    }

    long stableVersion() {
        long seen = version;
        for (int spins = 0; (seen & LOCKED) != 0; seen = version) {
            Handles.pause(spins++);
        }
        return seen;
    }

    static boolean isUnlinked(long version) {
        return (version & UNLINKED) != 0;
    }

    boolean tryLock(long seen) {
        return VERSION.compareAndSet(this, seen, seen | LOCKED);
    }

    void unlockUnchanged(long seen) {
        VERSION.setRelease(this, seen);
    }

    /** Returns the new version. */
    long unlock(long seen) {
        VERSION.setRelease(this, seen + STEP);
        return seen + STEP;
    }

    void unlockUnlinked(long seen) {
        VERSION.setRelease(this, (seen + STEP) | UNLINKED);
    }

    boolean isFull() {
        return count == heads.length;
    }

    /** The key's position, or the complement of where it would go. During a change it is in range but means nothing. */
    int search(Key key) {
        long head = key.head;
        int low = 0;
        int high = count - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            long other = heads[middle];
            if (other < head) {
                low = middle + 1;
            } else if (other > head) {
                high = middle - 1;
            } else {
                Key tied = key.whole == null ? null : keys[middle];
                int order = tied == null ? 0 : tied.compare(key);
                if (order == 0) {
                    return middle;
                } else if (order < 0) {
                    low = middle + 1;
                } else {
                    high = middle - 1;
                }
            }
        }
        return ~low;
    }

    /** How many keys are at or below this one, which is also the child that covers it. */
    int countThrough(Key key) {
        int found = search(key);
        return found >= 0 ? found + 1 : ~found;
    }

    int countBelow(Key key) {
        int found = search(key);
        return found >= 0 ? found : ~found;
    }

    /** Adds a key and, to an inner node, the child on its right. */
    void insert(int position, Key key, @Nullable Node child) {
        int after = count - position;
        if (after > 0) {
            System.arraycopy(heads, position, heads, position + 1, after);
            System.arraycopy(keys, position, keys, position + 1, after);
        }
        heads[position] = key.head;
        keys[position] = key;
        if (children != null) {
            System.arraycopy(children, position + 1, children, position + 2, after);
            children[position + 1] = child;
        }
        lastInsert = position;
        count++;
    }

    void removeKey(int position) {
        count--;
        System.arraycopy(heads, position + 1, heads, position, count - position);
        System.arraycopy(keys, position + 1, keys, position, count - position);
        keys[count] = null;
    }

    /** Leaves the child's range to a neighbour. */
    void removeChild(int position) {
        @Nullable Node[] all = requireNonNull(children);
        System.arraycopy(all, position + 1, all, position, count - position);
        all[count] = null;
        removeKey(Math.max(0, position - 1));
    }

    /** Keeps that many keys and moves the rest to an empty node. An inner node drops the key between the two. */
    void moveTail(int kept, Node right) {
        int from = children == null ? kept : kept + 1;
        right.count = count - from;
        System.arraycopy(heads, from, right.heads, 0, right.count);
        System.arraycopy(keys, from, right.keys, 0, right.count);
        Arrays.fill(keys, kept, count, null);
        if (children != null) {
            System.arraycopy(children, from, requireNonNull(right.children), 0, right.count + 1);
            Arrays.fill(children, from, count + 1, null);
        }
        count = kept;
    }
}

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

    /** Stands where there is no key, and is above every head. */
    private static final long NO_HEAD = Long.MAX_VALUE;

    /** The keys' heads, filled up to 32 or 64. */
    private final long[] heads;

    /** A leaf's entries. In an inner node, key {@code i} is the lower bound of child {@code i + 1}. */
    final @Nullable Key[] keys;

    final @Nullable Node @Nullable [] children;
    int count;

    /** Where the last key went, to recognize ascending inserts. */
    private int lastInsert = -1;

    // An identity hash would make a reader write the node's header.
    private final int hash = ThreadLocalRandom.current().nextInt();

    private volatile long version;

    Node(int capacity, boolean leaf) {
        heads = new long[capacity <= 32 ? 32 : 64];
        Arrays.fill(heads, NO_HEAD);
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

    /** See {@link Key#touch}. */
    long touch() {
        long sum = heads[7] + heads[15] + heads[23] + heads[31] + (keys[keys.length - 1] == null ? 0 : 1);
        return children == null ? sum : sum + children.length;
    }

    /** Touches the entries of a leaf from one position up to another. */
    void touchEntries(int from, int end) {
        long sum = 0;
        for (int i = Math.max(0, from); i < Math.min(end, keys.length); i++) {
            Key entry = keys[i];
            sum += entry == null ? 0 : entry.touch();
        }
        Handles.keep(sum);
    }

    boolean isFull() {
        return count == keys.length;
    }

    /** The key's position, or the complement of where it would go. During a change it is in range but means nothing. */
    int search(Key key) {
        int position = countHeadsBelow(key.head);
        if (position == heads.length || heads[position] != key.head) {
            return ~position;
        }
        return key.whole == null ? position : searchTies(key, position, countHeadsBelow(key.head + 1) - 1);
    }

    /**
     * Picks a run of eight and counts within it. Unlike a binary search, this has no branch to mispredict, and its cache
     * misses overlap.
     */
    private int countHeadsBelow(long head) {
        long[] all = heads;
        int run = below(all[7], head) + below(all[15], head) + below(all[23], head);
        if (all.length > 32) {
            run += below(all[31], head) + below(all[39], head) + below(all[47], head) + below(all[55], head);
        }
        int first = 8 * run;
        return first
                + below(all[first], head)
                + below(all[first + 1], head)
                + below(all[first + 2], head)
                + below(all[first + 3], head)
                + below(all[first + 4], head)
                + below(all[first + 5], head)
                + below(all[first + 6], head)
                + below(all[first + 7], head);
    }

    private static int below(long other, long head) {
        return (int) ((other - head) >>> 63);
    }

    private int searchTies(Key key, int first, int last) {
        int low = first;
        int high = last;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            Key tied = keys[middle];
            int order = tied == null ? 0 : tied.compare(key);
            if (order == 0) {
                return middle;
            } else if (order < 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return ~low;
    }

    /** How many keys are at or below this one, which is also the child that covers it. */
    int countThrough(Key key) {
        int found = search(key);
        return found >= 0 ? found + 1 : ~found;
    }

    /** The head of the key that bounds a child from below, or else the bound of this whole node. */
    long headBelow(int child, long own) {
        return child > 0 ? heads[child - 1] : own;
    }

    long headAbove(int child, long own) {
        return child < heads.length ? Math.min(heads[child], own) : own;
    }

    int countBelow(Key key) {
        int found = search(key);
        return found >= 0 ? found : ~found;
    }

    /** How many keys a split keeps. Ascending inserts split at the new key, so that they leave full nodes behind. */
    int splitPoint(int position) {
        return position == lastInsert + 1 ? Math.max(position, keys.length / 2) : keys.length / 2;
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
        heads[count] = NO_HEAD;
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
        Arrays.fill(heads, kept, count, NO_HEAD);
        Arrays.fill(keys, kept, count, null);
        if (children != null) {
            System.arraycopy(children, from, requireNonNull(right.children), 0, right.count + 1);
            Arrays.fill(children, from, count + 1, null);
        }
        count = kept;
    }
}

package dev.plait.txn.internal.engine;

import dev.plait.txn.internal.codec.Input;
import dev.plait.txn.internal.codec.Output;
import dev.plait.txn.internal.tree.Handles;
import dev.plait.txn.internal.tree.Key;
import dev.plait.txn.internal.tree.Tree;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A key's place in a tree, which the paper calls a record: a TID word, the newest value, and the older ones that
 * snapshots still need.
 *
 * <p>The value is overwritten in place, under the word's lock, so that an update leaves the collector nothing to do. A
 * reader copies it and then checks that the word has not changed. A value that has become an older version is never
 * written again.
 */
public final class Cell extends Key {
    static final long NEW_WORD = Tids.ABSENT;

    private static final VarHandle WORD = Handles.field(MethodHandles.lookup(), "word", long.class);
    private static final byte[] NO_VALUE = {};

    /** What the key held from an epoch on, until the version before it in the chain. Null means no row. */
    private static final class Version {
        final long epoch;
        final byte @Nullable [] value;
        volatile @Nullable Version older;

        Version(long epoch, byte @Nullable [] value, @Nullable Version older) {
            this.epoch = epoch;
            this.value = value;
            this.older = older;
        }
    }

    private volatile long word;
    private byte[] value = NO_VALUE;
    private volatile @Nullable Version older;

    /** A placeholder, which gives an insert something to lock. */
    public Cell(Key key) {
        super(key);
        // The tree publishes the cell, so this needs no fence of its own.
        WORD.set(this, NEW_WORD);
    }

    long word() {
        return word;
    }

    long stableWord() {
        long seen = word;
        for (int spins = 0; (seen & Tids.LOCKED) != 0; seen = word) {
            Handles.pause(spins++);
        }
        return seen;
    }

    /** Replaces the output's contents with the newest value, and returns the word that it belongs to. */
    public long copyTo(Output out) {
        while (true) {
            long seen = stableWord();
            byte[] bytes = value;
            out.truncate(0);
            out.putRaw(bytes, 0, bytes.length);
            VarHandle.acquireFence();
            if (word == seen) {
                return seen;
            }
        }
    }

    /** The value at the end of a pinned epoch, or null if there was no row. It may lie in the scratch space. */
    @Nullable
    Input readAt(long epoch, Output scratch) {
        long seen = copyTo(scratch);
        if (Tids.epoch(seen) <= epoch) {
            return Tids.isAbsent(seen) ? null : new Input(scratch.array(), 0, scratch.size());
        }
        Version version = older;
        while (version != null && version.epoch > epoch) {
            version = version.older;
        }
        return version == null || version.value == null ? null : new Input(version.value);
    }

    boolean tryLock() {
        long seen = word;
        return (seen & Tids.LOCKED) == 0 && WORD.compareAndSet(this, seen, seen | Tids.LOCKED);
    }

    void lock() {
        for (int spins = 0; !tryLock(); spins++) {
            Handles.pause(spins);
        }
    }

    void unlock() {
        WORD.setRelease(this, word & ~Tids.LOCKED);
    }

    /**
     * Gives the locked cell a new value, or none if the length is negative, and unlocks it.
     *
     * @param pins the epochs that snapshots may be reading, ascending
     * @return whether it has come to hold something that is to be reclaimed later
     */
    boolean install(long tid, byte[] source, int offset, int length, long[] pins) {
        long before = word;
        boolean hadVersions = older != null;
        // Past the end of the chain a snapshot finds no row, so an absence there need not be kept.
        boolean keep = pins.length > 0
                && Tids.epoch(before) <= pins[pins.length - 1]
                && (hadVersions || !Tids.isAbsent(before));
        byte[] target = length <= 0 ? NO_VALUE : keep || value.length != length ? new byte[length] : value;
        if (keep) {
            older = new Version(Tids.epoch(before), Tids.isAbsent(before) ? null : value, older);
            prune(Tids.epoch(tid), pins);
        }
        System.arraycopy(source, offset, target, 0, target.length);
        if (target != value) {
            value = target;
        }
        WORD.setRelease(this, length < 0 ? tid | Tids.ABSENT : tid);
        return length < 0 || (keep && !hadVersions);
    }

    /** For replay: locks the cell and installs the value, unless it has a later one. */
    boolean installIfNewer(long tid, byte[] source, int offset, int length, long[] pins) {
        lock();
        boolean installed = false;
        try {
            if (Tids.withoutStatus(word) >= tid) {
                return false;
            }
            boolean reclaimable = install(tid, source, offset, length, pins);
            installed = true;
            return reclaimable;
        } finally {
            if (!installed) {
                unlock();
            }
        }
    }

    /**
     * Drops the versions that no snapshot needs, and takes the cell out of its tree if nothing is left of it.
     *
     * @param closed the last epoch in which nothing can commit any more; a key must not get a new cell, and with it a
     *     lower TID, in the epoch that deleted it
     * @return whether there is nothing more to reclaim
     */
    boolean reclaim(Tree<Cell> tree, long[] pins, long closed) {
        lock();
        try {
            long seen = word;
            prune(Tids.epoch(seen), pins);
            if (older == null && Tids.isAbsent(seen) && Tids.epoch(seen) <= closed) {
                unhook(tree);
            }
            return older == null;
        } finally {
            unlock();
        }
    }

    /** Takes a placeholder out of its tree, unless a transaction has committed to it. */
    void discardIfUnused(Tree<Cell> tree) {
        if (Tids.epoch(word) == 0) {
            lock();
            try {
                if (word == (NEW_WORD | Tids.LOCKED)) {
                    unhook(tree);
                }
            } finally {
                unlock();
            }
        }
    }

    int olderVersions() {
        int count = 0;
        for (Version version = older; version != null; version = version.older) {
            count++;
        }
        return count;
    }

    @Override
    public int hashCode() {
        return hashOfBytes();
    }

    @Override
    protected long touch() {
        byte[] bytes = value;
        // A reader that has not validated its leaf yet may see a cell before its fields.
        return bytes == null || bytes.length == 0 ? 0 : bytes[bytes.length / 2] + bytes[bytes.length - 1];
    }

    private void unhook(Tree<Cell> tree) {
        tree.remove(this);
        WORD.setRelease(this, word | Tids.UNHOOKED);
    }

    /** An unlinked version keeps its own link, so a snapshot that stands on it walks on unharmed. */
    private void prune(long newestEpoch, long[] pins) {
        Version kept = null;
        long until = newestEpoch;
        for (Version version = older; version != null; version = version.older) {
            int found = Arrays.binarySearch(pins, version.epoch);
            int firstPin = found >= 0 ? found : ~found;
            if (firstPin < pins.length && pins[firstPin] < until) {
                kept = version;
            } else if (kept == null) {
                older = version.older;
            } else {
                kept.older = version.older;
            }
            until = version.epoch;
        }
    }
}

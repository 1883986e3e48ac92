package dev.plait.sequencer.internal;

import dev.plait.protocol.internal.entry.Guard;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.message.Conflict;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The last write of each recently written key, in bounded memory.
 *
 * <p>A write of a key is recorded under that key, a keyless one under the stream's {@code WHOLE} key, and either also
 * as a write of anything in the stream. A keyed read looks at the first two, and a keyless read at the third.
 *
 * <p>There are two generations, and the older is dropped whole when the newer is full. Evicting key by key would be
 * finer, but has to track rewrites to be right; here a rewritten key is simply in the newer generation. Every write
 * above {@code forgottenThrough} is in one of the two.
 */
final class ConflictTable {
    private final int generationKeys;
    private AddressTable newer = new AddressTable();
    private AddressTable older = new AddressTable();
    private long olderThrough;
    private long forgottenThrough;

    @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the reads of a prefetch.
    private long touched;

    ConflictTable(int generationKeys, long startMark) {
        this.generationKeys = generationKeys;
        this.olderThrough = startMark;
        this.forgottenThrough = startMark;
    }

    /** Brings the keys' slots into the processor's cache. A cache miss takes longer than all the rest of a decision. */
    void prefetch(List<KeyHash> reads, long snapshot, List<KeyHash> writes) {
        for (KeyHash read : reads) {
            long slot = slot(read.stream(), read.key());
            touched += newer.touch(slot) + (snapshot < olderThrough ? older.touch(slot) : 0);
        }
        for (KeyHash write : writes) {
            touched += newer.touch(slot(write.stream(), write.key()));
        }
    }

    void record(List<KeyHash> writes, long address) {
        for (KeyHash write : writes) {
            put(slot(write.stream(), write.key()), address);
            put(write.stream(), address);
        }
    }

    /** Prefers a conflict that is certain to one that cannot be ruled out. */
    @Nullable
    Conflict check(List<KeyHash> reads, long snapshot) {
        for (KeyHash read : reads) {
            boolean changed = read.key() == KeyHash.WHOLE
                    ? isWrittenAfter(snapshot, read.stream())
                    : isWrittenAfter(snapshot, slot(read.stream(), read.key()))
                            || isWrittenAfter(snapshot, slot(read.stream(), KeyHash.WHOLE));
            if (changed) {
                return new Conflict(Conflict.Cause.CHANGED, read);
            }
        }
        return snapshot < forgottenThrough && !reads.isEmpty()
                ? new Conflict(Conflict.Cause.FORGOTTEN, reads.get(0))
                : null;
    }

    @Nullable
    Conflict checkGuards(List<Guard> guards) {
        for (Guard guard : guards) {
            if (guard.since() < forgottenThrough
                    || isWrittenAfter(guard.since(), slot(guard.stream(), KeyHash.WHOLE))) {
                return new Conflict(Conflict.Cause.UNGUARDED, new KeyHash(guard.stream(), KeyHash.WHOLE));
            }
        }
        return null;
    }

    /** The stream has not been written since this address. */
    long lastWrite(long stream) {
        long address = newer.get(stream);
        return Math.max(forgottenThrough, address != 0 ? address : older.get(stream));
    }

    int size() {
        return newer.size() + older.size();
    }

    private void put(long slot, long address) {
        newer.put(slot, address);
        if (newer.size() >= generationKeys) {
            AddressTable dropped = older;
            dropped.clear();
            older = newer;
            newer = dropped;
            forgottenThrough = olderThrough;
            olderThrough = address;
        }
    }

    /** Most snapshots are newer than all of the older generation, and are spared its cache miss. */
    private boolean isWrittenAfter(long address, long slot) {
        return newer.get(slot) > address || (address < olderThrough && older.get(slot) > address);
    }

    private static long slot(long stream, long key) {
        return KeyHash.mix(stream * 31 + KeyHash.mix(key + 1));
    }
}

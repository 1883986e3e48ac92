package dev.plait.protocol.internal.local;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Lets application threads see, without visiting the node's loop, that a stream has not changed.
 *
 * <p>Streams share slots by hash, and a slot holds the highest address stored for any of them. The loop writes a slot
 * before the entry can be read or acknowledged, so a slot may be too high, which costs a round trip, but never too low.
 */
public final class CommitHints {
    private static final int SLOTS = 1 << 14;

    private final AtomicLongArray newest = new AtomicLongArray(SLOTS);
    private volatile long floor = Long.MAX_VALUE;

    /** From now on every entry above this mark is reported. */
    public void beginAt(long mark) {
        floor = mark;
    }

    /** Stops vouching for anything, since the node no longer serves. */
    public void withdraw() {
        floor = Long.MAX_VALUE;
    }

    public void onStored(long streamHash, long address) {
        int slot = slot(streamHash);
        if (newest.get(slot) < address) {
            newest.set(slot, address);
        }
    }

    public boolean isCurrent(long streamHash, long address) {
        long from = floor;
        return from != Long.MAX_VALUE && address >= from && address >= newest.get(slot(streamHash));
    }

    private static int slot(long streamHash) {
        return (int) streamHash & (SLOTS - 1);
    }
}

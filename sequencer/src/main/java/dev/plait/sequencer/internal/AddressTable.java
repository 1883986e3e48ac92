package dev.plait.sequencer.internal;

import java.util.Arrays;

/** A map from hashes to addresses, with open addressing so that a write allocates nothing. 0 means absent. */
final class AddressTable {
    private static final int INITIAL_SLOTS = 256;

    // Each slot is a hash and then its address.
    private long[] slots = new long[2 * INITIAL_SLOTS];
    private int size;

    int size() {
        return size;
    }

    long get(long hash) {
        return slots[find(slots, hash) + 1];
    }

    /** Reads where a search would begin. Unlike a search it has no branch, so many of these wait for memory together. */
    long touch(long hash) {
        return slots[(int) hash & (slots.length - 2)];
    }

    void put(long hash, long address) {
        int at = find(slots, hash);
        if (slots[at + 1] == 0) {
            size++;
        }
        slots[at] = hash;
        slots[at + 1] = address;
        if (size * 4L > slots.length) {
            grow();
        }
    }

    void clear() {
        Arrays.fill(slots, 0);
        size = 0;
    }

    private void grow() {
        long[] larger = new long[slots.length * 2];
        for (int i = 0; i < slots.length; i += 2) {
            if (slots[i + 1] != 0) {
                System.arraycopy(slots, i, larger, find(larger, slots[i]), 2);
            }
        }
        slots = larger;
    }

    private static int find(long[] slots, long hash) {
        int mask = slots.length - 2;
        int at = (int) hash & mask;
        while (slots[at + 1] != 0 && slots[at] != hash) {
            at = (at + 2) & mask;
        }
        return at;
    }
}

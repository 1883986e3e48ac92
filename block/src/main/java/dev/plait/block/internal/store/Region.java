package dev.plait.block.internal.store;

import java.util.BitSet;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Which of 512 neighbouring blocks a layer has. It gives the order that the {@link SlotTable} lacks. */
@RequiredArgsConstructor
final class Region {
    static final int BLOCKS = 512;

    final long firstKey;
    final BitSet data = new BitSet(BLOCKS);

    /** Blocks that were discarded, and hide what the layers beneath have. */
    final BitSet holes = new BitSet(0);

    SlotTable.@Nullable Shelf shelf;

    static int indexOf(long block) {
        return (int) (block % BLOCKS);
    }

    static long startOf(long block) {
        return block - block % BLOCKS;
    }

    boolean has(int index) {
        return data.get(index) || holes.get(index);
    }

    BitSet used() {
        BitSet used = (BitSet) data.clone();
        used.or(holes);
        return used;
    }

    interface Runs {
        void accept(long first, int count);
    }

    /** Calls back for each run of set bits, which count from {@code start}. */
    static void forEachRun(long start, BitSet bits, Runs runs) {
        for (int from = bits.nextSetBit(0); from >= 0; ) {
            int to = bits.nextClearBit(from);
            runs.accept(start + from, to - from);
            from = bits.nextSetBit(to);
        }
    }
}

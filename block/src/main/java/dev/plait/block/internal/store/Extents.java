package dev.plait.block.internal.store;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * The use of a family's extents. One is written once, front to back. When nothing refers to it any more it is
 * <em>emptied</em>, and it is free after the next commit: until then a crash would bring the references back.
 */
@RequiredArgsConstructor
final class Extents {
    /** Extents are graded by eighths. Compacting the fullest eighth would cost too much for what it frees. */
    static final int GRADES = 7;

    final int size;
    private final Map<Integer, Extent> all = new HashMap<>();
    private final List<Set<Extent>> candidates =
            Stream.<Set<Extent>>generate(LinkedHashSet::new).limit(GRADES).toList();

    final List<Integer> emptied = new ArrayList<>();
    long liveBlocks;

    static final class Extent {
        final int number;

        /** The back-pointers: each place's block, or -1. */
        final long[] blocks;

        private int live;

        /** Unfinished writes, and one each for being filled or compacted. */
        private int holds;

        private int readers;
        private int grade = -1;

        private Extent(int number, int size) {
            this.number = number;
            blocks = new long[size];
            Arrays.fill(blocks, -1);
        }
    }

    Set<Integer> numbers() {
        return all.keySet();
    }

    long garbageBlocks() {
        return (long) all.size() * size - liveBlocks;
    }

    Extent at(long location) {
        return requireNonNull(all.get((int) (location / size)));
    }

    Extent add(int number) {
        return all.computeIfAbsent(number, unused -> new Extent(number, size));
    }

    /** A use that the journal tells of. */
    void adopt(long location, long block) {
        var unused = add((int) (location / size));
        use(location, block);
    }

    void use(long location, long block) {
        Extent extent = at(location);
        extent.blocks[(int) (location % size)] = block;
        extent.live++;
        liveBlocks++;
        review(extent);
    }

    void release(long location) {
        Extent extent = at(location);
        extent.live--;
        liveBlocks--;
        review(extent);
    }

    void hold(Extent extent, int change) {
        extent.holds += change;
        review(extent);
    }

    void read(Extent extent, int change) {
        extent.readers += change;
        review(extent);
    }

    /** Whether only one hold keeps it. */
    boolean isDead(Extent extent) {
        return extent.live == 0 && extent.holds == 1;
    }

    /** One of the emptiest, among the first so many grades. */
    @Nullable
    Extent emptiest(int grades) {
        for (int grade = 0; grade < grades; grade++) {
            if (!candidates.get(grade).isEmpty()) {
                return candidates.get(grade).iterator().next();
            }
        }
        return null;
    }

    private void review(Extent extent) {
        int grade = extent.holds > 0 || extent.live == 0 ? -1 : (extent.live * 8 - 1) / size;
        grade = grade >= GRADES ? -1 : grade;
        if (grade != extent.grade) {
            if (extent.grade >= 0) {
                candidates.get(extent.grade).remove(extent);
            }
            if (grade >= 0) {
                candidates.get(grade).add(extent);
            }
            extent.grade = grade;
        }
        if (extent.live == 0 && extent.holds == 0 && extent.readers == 0) {
            all.remove(extent.number);
            emptied.add(extent.number);
        }
    }
}

package dev.plait.block.internal.store;

import java.util.BitSet;
import java.util.TreeMap;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** What was written between two forks. A volume is a layer without children, seen on top of its ancestors. */
@RequiredArgsConstructor
final class Layer {
    final int id;

    /** By their first blocks. None is empty. */
    final TreeMap<Long, Region> regions = new TreeMap<>();

    @Nullable
    Layer parent;

    @Nullable
    Region regionOf(long block) {
        return regions.get(Region.startOf(block));
    }

    /** The blocks of a region that have data, seen from here. */
    BitSet visible(long start) {
        BitSet visible = new BitSet();
        BitSet decided = new BitSet();
        for (Layer layer = this; layer != null; layer = layer.parent) {
            Region region = layer.regions.get(start);
            if (region != null) {
                BitSet data = (BitSet) region.data.clone();
                data.andNot(decided);
                visible.or(data);
                decided.or(region.used());
            }
        }
        return visible;
    }

    /** The start of the first region, from the one with this block on, that may have data. Without one it is the largest long. */
    long nextRegion(long block) {
        long next = Long.MAX_VALUE;
        for (Layer layer = this; layer != null; layer = layer.parent) {
            Long start = layer.regions.ceilingKey(Region.startOf(block));
            next = start == null ? next : Math.min(next, start);
        }
        return next;
    }
}

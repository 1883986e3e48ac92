package dev.plait.objects.internal.state;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A place in the order of keys: at a key, or just below it. Below null is the very end. */
public record Spot(byte @Nullable [] key, boolean isBelow) {
    public static Spot at(byte[] key) {
        return new Spot(key, false);
    }

    public static Spot below(byte @Nullable [] key) {
        return new Spot(key, true);
    }

    /** Where a walk over the range begins. */
    public static Spot startOf(Range range, boolean descending) {
        return descending ? below(range.high()) : at(range.low());
    }

    public boolean isIn(Range range) {
        return reaches(range.low()) && (range.high() == null || !reaches(range.high()));
    }

    boolean reaches(byte[] bound) {
        return key == null || Arrays.compareUnsigned(key, bound) >= (isBelow ? 1 : 0);
    }
}

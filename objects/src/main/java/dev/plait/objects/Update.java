package dev.plait.objects;

import dev.plait.objects.internal.map.Updater;
import dev.plait.objects.internal.state.UpdateFunction;

/**
 * A change to a map's value that is logged by name, and computed wherever the log is played. It reads nothing, so however
 * many clients change one key at once, none conflicts or runs again. Sums wrap around, as Java's do.
 *
 * @param <V> the type of the map's values
 */
public final class Update<V> {

    final Updater<V> updater;

    private Update(Updater<V> updater) {
        this.updater = updater;
    }

    /** A missing value counts as 0. */
    public static Update<Long> add(long amount) {
        return new Update<>(Updater.ofNumber(UpdateFunction.ADD, amount));
    }

    /** Keeps the larger. A missing value becomes this one. */
    public static Update<Long> max(long value) {
        return new Update<>(Updater.ofNumber(UpdateFunction.MAX, value));
    }

    /** Keeps the smaller. A missing value becomes this one. */
    public static Update<Long> min(long value) {
        return new Update<>(Updater.ofNumber(UpdateFunction.MIN, value));
    }

    /**
     * Adds to the big-endian {@code long} at an offset of at most 256. A value that is missing or too short is first filled
     * up with zeros.
     */
    public static Update<byte[]> addAt(int offset, long amount) {
        UpdateFunction.requireOffset(offset);
        return new Update<>(Updater.ofArray(offset, amount));
    }
}

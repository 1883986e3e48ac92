package dev.plait.objects.internal.state;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The keys from {@code low} up to, and without, {@code high}, in unsigned order. A null {@code high} is no bound. */
public record Range(byte[] low, byte @Nullable [] high) {
    public static final Range ALL = new Range(new byte[0], null);

    /** The least key above this one. */
    public static byte[] after(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }

    public boolean isEmpty() {
        return high != null && Arrays.compareUnsigned(low, high) >= 0;
    }

    public boolean isAll() {
        return low.length == 0 && high == null;
    }

    public boolean contains(byte[] key) {
        return Arrays.compareUnsigned(low, key) <= 0 && (high == null || Arrays.compareUnsigned(key, high) < 0);
    }

    /** The part at or above the key. */
    public Range from(byte[] key) {
        return Arrays.compareUnsigned(key, low) > 0 ? new Range(key, high) : this;
    }

    /** The part below the key, or all of it given null. */
    public Range below(byte @Nullable [] key) {
        return key != null && (high == null || Arrays.compareUnsigned(key, high) < 0) ? new Range(low, key) : this;
    }

    public Range within(Range other) {
        return from(other.low).below(other.high);
    }
}

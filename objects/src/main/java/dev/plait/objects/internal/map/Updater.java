package dev.plait.objects.internal.map;

import dev.plait.objects.internal.Values;
import dev.plait.objects.internal.state.CborItems;
import dev.plait.objects.internal.state.UpdateFunction;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A named function with its arguments.
 *
 * @param inClient the same function on a decoded value, for maps whose leaves cannot apply it
 * @param fits whether a map stores its values as a leaf expects
 */
public record Updater<V>(
        UpdateFunction function,
        int offset,
        long operand,
        Function<@Nullable V, V> inClient,
        Predicate<Values<V>> fits) {
    private static final long SOME_NUMBER = -1000;
    private static final byte[] SOME_BYTES = {1};

    public static Updater<Long> ofNumber(UpdateFunction function, long operand) {
        return new Updater<>(
                function,
                0,
                operand,
                value -> value == null ? operand : function.combine(value, operand),
                values -> Arrays.equals(values.encode(SOME_NUMBER), CborItems.ofNumber(SOME_NUMBER)));
    }

    public static Updater<byte[]> ofArray(int offset, long amount) {
        return new Updater<>(
                UpdateFunction.ADD_AT,
                offset,
                amount,
                value -> UpdateFunction.addAt(value == null ? new byte[0] : value.clone(), offset, amount),
                values -> Arrays.equals(values.encode(SOME_BYTES), CborItems.ofArray(SOME_BYTES)));
    }
}

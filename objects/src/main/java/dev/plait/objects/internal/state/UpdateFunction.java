package dev.plait.objects.internal.state;

import dev.plait.runtime.Bytes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The functions that a leaf can apply to a stored value. Their names are in the log, so none may ever change. */
public enum UpdateFunction {
    ADD,
    MAX,
    MIN,
    ADD_AT;

    /** A short call must not make a large value, or one entry could outgrow the heap of all who play it. */
    private static final int MAX_OFFSET = 256;

    public static void requireOffset(int offset) {
        if (offset < 0 || offset > MAX_OFFSET) {
            throw new IllegalArgumentException(
                    "The offset is " + offset + ", and must be from 0 to " + MAX_OFFSET + ".");
        }
    }

    /** Given null, the key has no value. A value of another type makes it throw. */
    public Bytes apply(@Nullable Bytes stored, int offset, long operand) {
        if (this == ADD_AT) {
            requireOffset(offset);
            byte[] content = stored == null ? new byte[0] : CborItems.toArray(stored.toArray());
            return Bytes.of(CborItems.ofArray(addAt(content, offset, operand)));
        }
        return Bytes.of(
                CborItems.ofNumber(stored == null ? operand : combine(CborItems.toNumber(stored.toArray()), operand)));
    }

    public long combine(long value, long operand) {
        return switch (this) {
            case ADD, ADD_AT -> value + operand;
            case MAX -> Math.max(value, operand);
            case MIN -> Math.min(value, operand);
        };
    }

    /** It may change the array. */
    public static byte[] addAt(byte[] content, int offset, long amount) {
        ByteBuffer grown = ByteBuffer.wrap(
                content.length < offset + Long.BYTES ? Arrays.copyOf(content, offset + Long.BYTES) : content);
        return grown.putLong(offset, grown.getLong(offset) + amount).array();
    }
}

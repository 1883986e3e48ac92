package dev.plait.txn.internal.codec;

import dev.plait.txn.internal.tree.Key;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads what an {@link Output} wrote. Bytes that end too early give an {@link IndexOutOfBoundsException}. */
public final class Input {
    private byte[] bytes;
    private int end;
    private int position;

    public Input(byte[] bytes) {
        this(bytes, 0, bytes.length);
    }

    public Input(byte[] bytes, int offset, int length) {
        this.bytes = bytes;
        this.position = offset;
        this.end = offset + length;
    }

    /** Starts anew on what the output holds. */
    public Input reset(Output source) {
        if (bytes != source.array()) {
            bytes = source.array();
        }
        position = 0;
        end = source.size();
        return this;
    }

    public byte[] array() {
        return bytes;
    }

    public int remaining() {
        return end - position;
    }

    /** Passes over that many bytes, and returns where they are in the array. */
    public int skip(int length) {
        int start = Objects.checkFromIndexSize(position, length, end);
        position += length;
        return start;
    }

    public byte getByte() {
        return bytes[skip(1)];
    }

    public int getInt() {
        return (int) Output.INT.get(bytes, skip(Integer.BYTES));
    }

    public long getLong() {
        return (long) Output.LONG.get(bytes, skip(Long.BYTES));
    }

    public int getCount() {
        int next = getByte();
        int value = next & 0x7f;
        for (int shift = 7; next < 0; shift += 7) {
            next = getByte();
            if (shift == 28 && (next & 0xf8) != 0) {
                throw new IndexOutOfBoundsException("a count is too large");
            }
            value |= (next & 0x7f) << shift;
        }
        return value;
    }

    public Key getKey(int length) {
        return new Key(bytes, skip(length), length);
    }

    public byte @Nullable [] getBytes() {
        int length = getCount() - 1;
        if (length < 0) {
            return null;
        }
        int start = skip(length);
        return Arrays.copyOfRange(bytes, start, start + length);
    }

    @SuppressWarnings("deprecation") // This constructor is a plain copy, and small enough to be inlined.
    public @Nullable String getText() {
        int count = getCount();
        if ((count & 1) != 0) {
            return new String(bytes, 0, skip(count >> 1), count >> 1);
        }
        return count == 0
                ? null
                : ByteBuffer.wrap(bytes, skip(count), count)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .asCharBuffer()
                        .toString();
    }
}

package dev.plait.protocol.internal.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@link ByteWriter} wrote. The input is not trusted: anything wrong is a {@link MalformedException}, and
 * no length is believed beyond the bytes that are there.
 */
public final class ByteReader {
    private final byte[] array;
    private final int end;
    private int position;

    public ByteReader(byte[] array) {
        this(array, 0, array.length);
    }

    public ByteReader(byte[] array, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, array.length);
        this.array = array;
        this.position = offset;
        this.end = offset + length;
    }

    /** The offset in the array of the next byte. */
    public int position() {
        return position;
    }

    public int remaining() {
        return end - position;
    }

    public void expectEnd() {
        if (position != end) {
            throw new MalformedException(remaining() + " bytes after the end");
        }
    }

    public int u8() {
        if (position == end) {
            throw new MalformedException("an early end");
        }
        return array[position++] & 0xff;
    }

    public boolean bool() {
        int value = u8();
        if (value > 1) {
            throw new MalformedException("a flag of " + value);
        }
        return value == 1;
    }

    public int i32() {
        return u8() << 24 | u8() << 16 | u8() << 8 | u8();
    }

    public long i64() {
        return (long) i32() << 32 | (i32() & 0xffffffffL);
    }

    public long varLong() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int b = u8();
            value |= (long) (b & 0x7f) << shift;
            if (b < 0x80 && (shift < 63 || b <= 1)) {
                return value;
            }
        }
        throw new MalformedException("a number of more than 64 bits");
    }

    /** A varint from 0 to {@code max}. */
    public int varInt(int max) {
        long value = varLong();
        if (value < 0 || value > max) {
            throw new MalformedException("a count of " + value + " where at most " + max + " fits");
        }
        return (int) value;
    }

    /** The number of items that follow, each of at least {@code itemBytes}. */
    public int count(int itemBytes) {
        int count = varInt(Integer.MAX_VALUE);
        if (count > remaining() / itemBytes) {
            throw new MalformedException("a length of " + count + " with " + remaining() + " bytes left");
        }
        return count;
    }

    /** The constant whose position follows. */
    public <E> E choice(E[] values) {
        return values[varInt(values.length - 1)];
    }

    public <T> @Nullable T optional(Function<ByteReader, T> read) {
        return bool() ? read.apply(this) : null;
    }

    public UUID uuid() {
        return new UUID(i64(), i64());
    }

    public byte[] bytes() {
        int length = count(1);
        position += length;
        return Arrays.copyOfRange(array, position - length, position);
    }

    public String string(int maxBytes) {
        int length = count(1);
        if (length > maxBytes) {
            throw new MalformedException("text of " + length + " bytes where at most " + maxBytes + " fit");
        }
        int start = position;
        position += length;
        String text = new String(array, start, length, UTF_8);
        if (text.indexOf('\ufffd') >= 0) {
            // Either the text really holds the replacement character, or the decoder hid bad bytes behind it.
            byte[] again = text.getBytes(UTF_8);
            if (!Arrays.equals(again, 0, again.length, array, start, position)) {
                throw new MalformedException("text that is not UTF-8");
            }
        }
        return text;
    }

    public <T> List<T> list(Function<ByteReader, T> readItem) {
        return list(Integer.MAX_VALUE, readItem);
    }

    /** For items that take far more heap than bytes. */
    public <T> List<T> list(int maxItems, Function<ByteReader, T> readItem) {
        int count = count(1);
        if (count > maxItems) {
            throw new MalformedException("a list of " + count + " where at most " + maxItems + " fit");
        }
        List<T> items = new ArrayList<>(Math.min(count, 1024));
        for (int i = 0; i < count; i++) {
            items.add(readItem.apply(this));
        }
        return items;
    }
}

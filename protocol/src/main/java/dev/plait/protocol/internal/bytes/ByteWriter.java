package dev.plait.protocol.internal.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A growing array of bytes. Fixed-width numbers are big-endian; varints are unsigned LEB128. */
public final class ByteWriter {
    private byte[] array;
    private int size;

    public ByteWriter() {
        this(128);
    }

    public ByteWriter(int capacity) {
        array = new byte[capacity];
    }

    public int size() {
        return size;
    }

    /** The backing array, valid up to {@link #size} and until the next write. */
    public byte[] array() {
        return array;
    }

    public byte[] toArray() {
        return Arrays.copyOf(array, size);
    }

    /** What has been written so far, followed by {@link #bytes} of the value. That is copied once, where {@link #toArray} takes twice. */
    public byte[] finishWith(byte[] value) {
        varLong(value.length);
        byte[] whole = Arrays.copyOf(array, Math.addExact(size, value.length));
        System.arraycopy(value, 0, whole, size, value.length);
        return whole;
    }

    public void clear() {
        size = 0;
    }

    public ByteWriter u8(int value) {
        ensure(1);
        array[size++] = (byte) value;
        return this;
    }

    public ByteWriter bool(boolean value) {
        return u8(value ? 1 : 0);
    }

    public ByteWriter i32(int value) {
        ensure(Integer.BYTES);
        setI32(size, value);
        size += Integer.BYTES;
        return this;
    }

    /** Overwrites four bytes, for a length or checksum that is known only later. */
    public void setI32(int offset, int value) {
        array[offset] = (byte) (value >>> 24);
        array[offset + 1] = (byte) (value >>> 16);
        array[offset + 2] = (byte) (value >>> 8);
        array[offset + 3] = (byte) value;
    }

    public ByteWriter i64(long value) {
        return i32((int) (value >>> 32)).i32((int) value);
    }

    public ByteWriter varLong(long value) {
        ensure(10);
        while ((value & ~0x7fL) != 0) {
            array[size++] = (byte) (value | 0x80);
            value >>>= 7;
        }
        array[size++] = (byte) value;
        return this;
    }

    public ByteWriter uuid(UUID value) {
        return i64(value.getMostSignificantBits()).i64(value.getLeastSignificantBits());
    }

    /** Writes bytes with no length before them. */
    public ByteWriter raw(byte[] source, int offset, int length) {
        ensure(length);
        System.arraycopy(source, offset, array, size, length);
        size += length;
        return this;
    }

    public ByteWriter bytes(byte[] value) {
        return varLong(value.length).raw(value, 0, value.length);
    }

    public ByteWriter string(String value) {
        return bytes(value.getBytes(UTF_8));
    }

    public <T> ByteWriter list(List<T> items, BiConsumer<ByteWriter, T> writeItem) {
        varLong(items.size());
        for (T item : items) {
            writeItem.accept(this, item);
        }
        return this;
    }

    @SuppressWarnings("EnumOrdinal") // The enums that come here say that their order is part of the format.
    public ByteWriter choice(Enum<?> constant) {
        return varLong(constant.ordinal());
    }

    public <T> ByteWriter optional(@Nullable T value, BiConsumer<ByteWriter, T> write) {
        bool(value != null);
        if (value != null) {
            write.accept(this, value);
        }
        return this;
    }

    /** The length in UTF-8 of well-formed text. */
    public static int utf8Length(String text) {
        int length = text.length();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c >= 0x80) {
                length += c < 0x800 || Character.isSurrogate(c) ? 1 : 2;
            }
        }
        return length;
    }

    private void ensure(int more) {
        if (more > array.length - size) {
            array = Arrays.copyOf(array, Math.max(Math.addExact(size, more), array.length * 2));
        }
    }
}

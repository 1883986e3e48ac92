package dev.plait.txn.internal.codec;

import dev.plait.runtime.TooLargeException;
import dev.plait.txn.internal.tree.Key;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A growing array of bytes, owned by one thread. Fixed-width numbers are little-endian. */
public final class Output {
    static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int MAX_BYTES = 1 << 30;

    private byte[] bytes;
    private int size;

    public Output(int capacity) {
        this(new byte[capacity]);
    }

    /** Writes over the array, and leaves it for a larger one when it is full. */
    public Output(byte[] bytes) {
        this.bytes = bytes;
    }

    public byte[] array() {
        return bytes;
    }

    public int size() {
        return size;
    }

    public int room() {
        return bytes.length - size;
    }

    public void truncate(int newSize) {
        size = newSize;
    }

    public byte[] toArray() {
        return size == bytes.length ? bytes : Arrays.copyOf(bytes, size);
    }

    public void putByte(int value) {
        reserve(1);
        bytes[size++] = (byte) value;
    }

    public void putInt(int value) {
        reserve(Integer.BYTES);
        INT.set(bytes, size, value);
        size += Integer.BYTES;
    }

    public void putLong(long value) {
        reserve(Long.BYTES);
        LONG.set(bytes, size, value);
        size += Long.BYTES;
    }

    /** A number that is not negative, seven bits to a byte. */
    public void putCount(int value) {
        reserve(5);
        int rest = value;
        for (; rest >= 0x80; rest >>>= 7) {
            bytes[size++] = (byte) (rest | 0x80);
        }
        bytes[size++] = (byte) rest;
    }

    public void putRaw(byte[] source, int offset, int length) {
        reserve(length);
        System.arraycopy(source, offset, bytes, size, length);
        size += length;
    }

    public void putRaw(Key key) {
        reserve(key.length() + Long.BYTES);
        key.copyTo(bytes, size);
        size += key.length();
    }

    /** The length plus one, or 0 for null; then the bytes. */
    public void putBytes(byte @Nullable [] value) {
        if (value == null) {
            putCount(0);
        } else {
            reserve(value.length);
            putCount(value.length + 1);
            putRaw(value, 0, value.length);
        }
    }

    /** 0 for null; an odd count and Latin-1, or an even one and UTF-16, which keeps lone surrogates. */
    @SuppressWarnings("deprecation") // This getBytes is the only one that copies into an array of ours.
    public void putText(@Nullable String text) {
        if (text == null) {
            putCount(0);
            return;
        }
        int length = text.length();
        int bits = 0;
        for (int i = 0; i < length; i++) {
            bits |= text.charAt(i);
        }
        reserve(5 + (bits <= 0xff ? length : 2L * length));
        if (bits <= 0xff) {
            putCount(2 * length + 1);
            text.getBytes(0, length, bytes, size);
            size += length;
        } else {
            putCount(2 * length);
            for (int i = 0; i < length; i++) {
                bytes[size++] = (byte) text.charAt(i);
                bytes[size++] = (byte) (text.charAt(i) >> 8);
            }
        }
    }

    private void reserve(long more) {
        if (more > bytes.length - size) {
            grow(size + more);
        }
    }

    private void grow(long needed) {
        if (needed >= MAX_BYTES) {
            throw new TooLargeException("A row or key of " + needed + " bytes is far past the limit. Split it.");
        }
        bytes = Arrays.copyOf(bytes, (int) Math.min(MAX_BYTES, Math.max(needed, 2L * bytes.length)));
    }
}

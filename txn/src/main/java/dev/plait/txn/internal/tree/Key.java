package dev.plait.txn.internal.tree;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A string of bytes, in unsigned order. Its first seven bytes and its length are packed into one number, which the
 * tree keeps in its nodes: most comparisons then follow no pointer, and a short key needs no array at all.
 */
public class Key {
    private static final int HEAD_BYTES = 7;
    private static final VarHandle BIG_LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    /** The least of all keys. */
    public static final Key EMPTY = new Key(new byte[0], 0, 0);

    /** A zero bit, seven bytes padded with zeros, then the length or 8 if that is less. Two can be subtracted. */
    final long head;

    /** All the bytes, if the head cannot hold them. */
    final byte @Nullable [] whole;

    /** Copies the bytes. */
    public Key(byte[] bytes, int offset, int length) {
        long first = 0;
        if (offset + Long.BYTES <= bytes.length) {
            first = (long) BIG_LONG.get(bytes, offset);
        } else {
            for (int i = 0; i < length; i++) {
                first |= (bytes[offset + i] & 0xffL) << (56 - 8 * i);
            }
        }
        long mask = ~(-1L >>> (8 * Math.min(length, HEAD_BYTES)));
        head = ((first & mask) >>> 1) | Math.min(length, HEAD_BYTES + 1);
        whole = length > HEAD_BYTES ? Arrays.copyOfRange(bytes, offset, offset + length) : null;
    }

    protected Key(Key other) {
        head = other.head;
        whole = other.whole;
    }

    public final int length() {
        return whole == null ? (int) (head & 0x7f) : whole.length;
    }

    /** Needs room for at least eight bytes, and may overwrite those past the key's end. */
    public final void copyTo(byte[] target, int offset) {
        if (whole == null) {
            BIG_LONG.set(target, offset, head << 1);
        } else {
            System.arraycopy(whole, 0, target, offset, whole.length);
        }
    }

    public final int compare(Key other) {
        if (head != other.head) {
            return head < other.head ? -1 : 1;
        }
        return whole == null ? 0 : Arrays.compareUnsigned(whole, other.whole);
    }

    /** Whether the two differ at most in their last byte, or beyond their heads. They then tend to share a leaf. */
    public final boolean isNear(Key other) {
        int length = (int) (head & 0x7f);
        return length == (other.head & 0x7f) && Long.numberOfLeadingZeros(head ^ other.head) > 8 * (length - 1);
    }

    /** The least key above all that begin with this one, which must have a byte other than 0xff. */
    public final Key pastPrefix() {
        int length = length();
        byte[] bytes = new byte[length + Long.BYTES];
        copyTo(bytes, 0);
        while (bytes[length - 1] == -1) {
            length--;
        }
        bytes[length - 1]++;
        return new Key(bytes, 0, length);
    }

    /** Loads the cache lines that a reader of this entry is going to need. The result means nothing. */
    protected long touch() {
        return head;
    }

    protected final int hashOfBytes() {
        return whole == null ? (int) ((head * 0x9e3779b97f4a7c15L) >>> 32) : Arrays.hashCode(whole);
    }
}

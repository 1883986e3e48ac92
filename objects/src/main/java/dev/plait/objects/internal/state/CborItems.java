package dev.plait.objects.internal.state;

import dev.plait.runtime.CodecException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A number or a byte array as the standard codec stores it (RFC 8949, section 3), for a server that has no types to go by. */
public final class CborItems {
    private static final int UNSIGNED = 0;
    private static final int NEGATIVE = 1;
    private static final int BYTES = 2;

    /** Smaller arguments fit in the first byte. */
    private static final int WIDE = 24;

    private CborItems() {}

    public static byte[] ofNumber(long number) {
        return number < 0 ? head(NEGATIVE, ~number, 0) : head(UNSIGNED, number, 0);
    }

    public static byte[] ofArray(byte[] content) {
        byte[] item = head(BYTES, content.length, content.length);
        System.arraycopy(content, 0, item, item.length - content.length, content.length);
        return item;
    }

    static long toNumber(byte[] item) {
        long argument = argumentOf(item);
        if (argument < 0 || majorOf(item) > NEGATIVE || item.length != headBytes(item)) {
            throw new CodecException("The key's value is not a Long, so the update was left out. Set the key anew.");
        }
        return majorOf(item) == NEGATIVE ? ~argument : argument;
    }

    static byte[] toArray(byte[] item) {
        long length = argumentOf(item);
        if (length < 0 || majorOf(item) != BYTES || item.length - headBytes(item) != length) {
            throw new CodecException("The key's value is not a byte[], so the update was left out. Set the key anew.");
        }
        return Arrays.copyOfRange(item, headBytes(item), item.length);
    }

    private static int majorOf(byte[] item) {
        return (item[0] & 0xff) >>> 5;
    }

    private static int headBytes(byte[] item) {
        int info = item[0] & 0x1f;
        return info < WIDE ? 1 : 1 + (1 << (info - WIDE));
    }

    /** Negative if there is none. */
    private static long argumentOf(byte[] item) {
        if (item.length == 0 || headBytes(item) > Math.min(item.length, 1 + Long.BYTES)) {
            return -1;
        }
        long argument = headBytes(item) == 1 ? item[0] & 0x1f : 0;
        for (int i = 1; i < headBytes(item); i++) {
            argument = argument << 8 | (item[i] & 0xff);
        }
        return argument;
    }

    private static byte[] head(int major, long argument, int room) {
        int bits = Long.SIZE - Long.numberOfLeadingZeros(argument);
        int width = argument < WIDE ? 0 : Math.max(1, Integer.highestOneBit(bits - 1) / 4);
        ByteBuffer item = ByteBuffer.allocate(1 + width + room);
        item.put((byte) (major << 5 | (width == 0 ? (int) argument : WIDE + Integer.numberOfTrailingZeros(width))));
        return item.put(ByteBuffer.allocate(Long.BYTES).putLong(argument).array(), Long.BYTES - width, width)
                .array();
    }
}

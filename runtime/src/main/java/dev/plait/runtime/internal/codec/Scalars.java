package dev.plait.runtime.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Writes and reads a tree. One that is a single number, string or byte array never reaches, or loads, Jackson. */
final class Scalars {
    private static final int UNSIGNED = 0;
    private static final int NEGATIVE = 1;
    private static final int BYTES = 2;
    private static final int TEXT = 3;
    private static final int SIMPLE = 7;
    private static final int FALSE = 20;
    private static final int TRUE = 21;
    private static final int NULL = 22;
    private static final int DOUBLE = 27;

    private Scalars() {}

    static byte[] write(@Nullable Object node) {
        if (node == null) {
            return head(SIMPLE, NULL, 0);
        } else if (node instanceof Long number) {
            return number < 0 ? head(NEGATIVE, ~number, 0) : head(UNSIGNED, number, 0);
        } else if (node instanceof byte[] bytes) {
            return sized(BYTES, bytes);
        } else if (node instanceof String text && isUnicode(text)) {
            return sized(TEXT, text.getBytes(UTF_8));
        } else if (node instanceof Boolean flag) {
            return head(SIMPLE, flag ? TRUE : FALSE, 0);
        } else if (node instanceof Double number) {
            return ByteBuffer.allocate(9)
                    .put((byte) (SIMPLE << 5 | DOUBLE))
                    .putDouble(number)
                    .array();
        }
        return Cbor.write(node);
    }

    static @Nullable Object read(byte[] bytes, boolean allowShared) {
        if (bytes.length == 0) {
            throw new Fault("there are no bytes, so Plait's codec did not write them.");
        }
        int major = (bytes[0] & 0xff) >>> 5;
        int info = bytes[0] & 0x1f;
        int start = info < 24 ? 1 : 1 + (1 << (info - 24));
        if (info > DOUBLE || start > bytes.length) {
            return Cbor.read(bytes, allowShared);
        }
        long argument = info < 24 ? info : 0;
        for (int i = 1; i < start; i++) {
            argument = argument << 8 | (bytes[i] & 0xff);
        }
        int rest = bytes.length - start;
        if (major <= NEGATIVE && rest == 0 && argument >= 0) {
            return major == NEGATIVE ? ~argument : argument;
        } else if (major == BYTES && argument == rest) {
            return Arrays.copyOfRange(bytes, start, bytes.length);
        } else if (major == TEXT && argument == rest) {
            return text(bytes, start);
        } else if (major == SIMPLE && rest == 0) {
            if (info == NULL) {
                return null;
            } else if (info == FALSE || info == TRUE) {
                return info == TRUE;
            } else if (info == DOUBLE) {
                return Double.longBitsToDouble(argument);
            }
        }
        return Cbor.read(bytes, allowShared);
    }

    /** Whether UTF-8 can hold the text: it has no lone surrogate. */
    static boolean isUnicode(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Character.isSurrogate(c) && (++i == text.length() || !Character.isSurrogatePair(c, text.charAt(i)))) {
                return false;
            }
        }
        return true;
    }

    private static String text(byte[] bytes, int start) {
        String text = new String(bytes, start, bytes.length - start, UTF_8);
        if (text.indexOf('\ufffd') >= 0) {
            // The decoder hides bad bytes behind the replacement character.
            byte[] again = text.getBytes(UTF_8);
            if (!Arrays.equals(again, 0, again.length, bytes, start, bytes.length)) {
                throw new Fault("the bytes are damaged: the text is not UTF-8.");
            }
        }
        return text;
    }

    private static byte[] sized(int major, byte[] content) {
        byte[] item = head(major, content.length, content.length);
        System.arraycopy(content, 0, item, item.length - content.length, content.length);
        return item;
    }

    private static byte[] head(int major, long argument, int room) {
        int width = argument < 24 ? 0 : argument < 1L << 8 ? 1 : argument < 1L << 16 ? 2 : argument < 1L << 32 ? 4 : 8;
        byte[] item = new byte[1 + width + room];
        item[0] = (byte) (major << 5 | (width == 0 ? (int) argument : 24 + Integer.numberOfTrailingZeros(width)));
        for (int i = 0; i < width; i++) {
            item[width - i] = (byte) (argument >>> (8 * i));
        }
        return item;
    }
}

package dev.plait.txn.internal.codec;

import dev.plait.runtime.CollectionSupport;
import dev.plait.runtime.KeyFormat;
import dev.plait.runtime.TypeToken;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Set;

/**
 * Encodings that sort, as unsigned bytes, like their values. None is the beginning of another, so a composite key is
 * its parts in a row, and a prefix of its parts is a prefix of its bytes.
 *
 * <pre>
 * integer  0 to 239: one byte, 8 + n. Above: 0xf7 + width. Below: 8 - width. Then that many bytes, big-endian
 * text     each UTF-16 unit as c + 1 below 0x7f, as c + 0x8000 below 0x7000, otherwise as 0xf0 and c; then 0
 * other    Plait's key format, with 0x00 as 0x00 0xff; then 0x00 0x01
 * </pre>
 */
@SuppressWarnings("UnusedMethod") // They are found by name.
final class KeyParts {
    private static final Set<Class<?>> INTEGERS = Set.of(Byte.class, Short.class, Integer.class, Long.class);

    private KeyParts() {}

    /** A handle that takes an {@link Output} and a value of the column. */
    static MethodHandle writer(Column column, CollectionSupport support) {
        if (isInteger(column.boxedType())) {
            return find("putInteger");
        }
        return column.type() == String.class
                ? find("putText")
                : find("putOther").bindTo(support.keyFormat(TypeToken.of(column.genericType())));
    }

    static boolean isInteger(Class<?> boxed) {
        return INTEGERS.contains(boxed);
    }

    private static MethodHandle find(String name) {
        return Column.method(MethodHandles.lookup(), KeyParts.class, name);
    }

    static void putInteger(Output out, long value) {
        if (value >= 0 && value < 240) {
            out.putByte(8 + (int) value);
            return;
        }
        int width = Math.max(1, (Long.SIZE + 7 - Long.numberOfLeadingZeros(value < 0 ? ~value : value)) / 8);
        out.putByte(value < 0 ? 8 - width : 0xf7 + width);
        out.putLong(Long.reverseBytes(value << (Long.SIZE - 8 * width)));
        out.truncate(out.size() - Long.BYTES + width);
    }

    private static void putText(Output out, String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < 0x7f) {
                out.putByte(c + 1);
                continue;
            }
            if (c < 0x7000) {
                out.putByte(0x80 + (c >> 8));
            } else {
                out.putByte(0xf0);
                out.putByte(c >> 8);
            }
            out.putByte(c);
        }
        out.putByte(0);
    }

    private static void putOther(KeyFormat<Object> format, Output out, Object value) {
        for (byte b : format.encode(value)) {
            out.putByte(b);
            if (b == 0) {
                out.putByte(0xff);
            }
        }
        out.putByte(0);
        out.putByte(1);
    }
}

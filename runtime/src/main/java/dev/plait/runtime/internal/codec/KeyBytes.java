package dev.plait.runtime.internal.codec;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * Encodings whose unsigned byte order is the order of the values.
 *
 * <pre>
 * long        0x80 + n, or 0x7f - n if negative; then its n significant bytes
 * bytes       0x00 becomes 0x00 0xff; 0x00 0x01 ends them
 * text        each UTF-16 unit in UTF-8's pattern, which is the order of String.compareTo; then as bytes
 * BigInteger  the length, negated if negative; two's complement
 * BigDecimal  sign; exponent and digits without trailing zeros, both inverted if negative; scale
 * </pre>
 */
final class KeyBytes {
    /** Trailing zeros take no room in a key, so without a limit a few bytes could ask for a gigabyte. */
    private static final int MAX_DECIMAL_DIGITS = 10_000;

    private KeyBytes() {}

    static void writeLong(long value, ByteWriter out) {
        int width = (Long.SIZE + 7 - Long.numberOfLeadingZeros(value < 0 ? ~value : value)) / 8;
        out.u8(value < 0 ? 0x7f - width : 0x80 + width);
        for (int i = width - 1; i >= 0; i--) {
            out.u8((int) (value >> (8 * i)));
        }
    }

    static long readLong(ByteReader in) {
        int head = in.u8();
        long value = head < 0x80 ? -1 : 0;
        for (int width = head < 0x80 ? 0x7f - head : head - 0x80; width > 0; width--) {
            value = value << 8 | in.u8();
        }
        return value;
    }

    static int readInt(ByteReader in) {
        return Math.toIntExact(readLong(in));
    }

    static void writeBytes(byte[] bytes, ByteWriter out, boolean whole) {
        for (byte b : bytes) {
            escaped(b, out, whole);
        }
        end(out, whole);
    }

    static byte[] readBytes(ByteReader in, boolean whole) {
        ByteWriter bytes = new ByteWriter(whole ? in.remaining() : 16);
        while (!whole || in.remaining() > 0) {
            int b = in.u8();
            if (b == 0 && !whole && in.u8() != 0xff) {
                break;
            }
            bytes.u8(b);
        }
        return bytes.toArray();
    }

    static void writeText(String text, ByteWriter out, boolean whole) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < 0x80) {
                escaped(c, out, whole);
            } else if (c < 0x800) {
                out.u8(0xc0 | c >> 6).u8(0x80 | (c & 0x3f));
            } else {
                out.u8(0xe0 | c >> 12).u8(0x80 | (c >> 6 & 0x3f)).u8(0x80 | (c & 0x3f));
            }
        }
        end(out, whole);
    }

    static String readText(ByteReader in, boolean whole) {
        ByteReader bytes = whole ? in : new ByteReader(readBytes(in, false));
        StringBuilder text = new StringBuilder(bytes.remaining());
        while (bytes.remaining() > 0) {
            int c = bytes.u8();
            if (c >= 0xe0) {
                c = (c & 0x0f) << 12 | (bytes.u8() & 0x3f) << 6 | (bytes.u8() & 0x3f);
            } else if (c >= 0x80) {
                c = (c & 0x1f) << 6 | (bytes.u8() & 0x3f);
            }
            text.append((char) c);
        }
        return text.toString();
    }

    private static void escaped(int b, ByteWriter out, boolean whole) {
        out.u8(b);
        if (b == 0 && !whole) {
            out.u8(0xff);
        }
    }

    private static void end(ByteWriter out, boolean whole) {
        if (!whole) {
            out.u8(0).u8(1);
        }
    }

    static void writeBigInteger(BigInteger value, ByteWriter out) {
        byte[] bytes = value.toByteArray();
        writeLong(value.signum() < 0 ? -bytes.length : bytes.length, out);
        out.raw(bytes, 0, bytes.length);
    }

    static BigInteger readBigInteger(ByteReader in) {
        ByteWriter bytes = new ByteWriter();
        for (long left = Math.abs((long) readInt(in)); left > 0; left--) {
            bytes.u8(in.u8());
        }
        return new BigInteger(bytes.toArray());
    }

    static void writeBigDecimal(BigDecimal value, ByteWriter out) {
        int sign = value.signum();
        writeLong(sign, out);
        if (sign != 0) {
            checkDigits(value.precision());
            writeLong(sign * ((long) value.precision() - value.scale()), out);
            byte[] digits = value.unscaledValue().abs().toString().getBytes(US_ASCII);
            int length = digits.length;
            while (digits[length - 1] == '0') {
                length--;
            }
            int mask = sign < 0 ? 0xff : 0;
            for (int i = 0; i < length; i++) {
                out.u8(digits[i] ^ mask);
            }
            out.u8(mask);
        }
        writeLong(value.scale(), out);
    }

    static BigDecimal readBigDecimal(ByteReader in) {
        int sign = Long.signum(readLong(in));
        if (sign == 0) {
            return BigDecimal.valueOf(0, readInt(in));
        }
        long exponent = sign * readLong(in);
        int mask = sign < 0 ? 0xff : 0;
        StringBuilder digits = new StringBuilder();
        for (int digit = in.u8() ^ mask; digit != 0; digit = in.u8() ^ mask) {
            digits.append((char) digit);
        }
        int scale = readInt(in);
        checkDigits(Math.max(exponent + scale, digits.length()));
        digits.append("0".repeat(Math.toIntExact(exponent + scale - digits.length())));
        BigDecimal magnitude = new BigDecimal(new BigInteger(digits.toString()), scale);
        return sign < 0 ? magnitude.negate() : magnitude;
    }

    private static void checkDigits(long digits) {
        if (digits > MAX_DECIMAL_DIGITS) {
            throw new Fault("a decimal key has at most " + MAX_DECIMAL_DIGITS + " digits. Round it.");
        }
    }
}

package dev.plait.codec.internal.rsa;

import java.nio.IntBuffer;

/** Converts between big-endian bytes and limbs, the lowest first, in steps that depend on the lengths alone. */
final class Limbs {
    private Limbs() {}

    /** Appends exactly {@code count} limbs, into which the number must fit. */
    static void put(IntBuffer out, byte[] number, int count, int limbBits) {
        long held = 0;
        int heldBits = 0;
        int unread = number.length;
        for (int i = 0; i < count; i++) {
            for (; heldBits < limbBits && unread > 0; heldBits += 8) {
                held |= (number[--unread] & 0xffL) << heldBits;
            }
            out.put((int) (held & ((1L << limbBits) - 1)));
            held >>>= limbBits;
            heldBits -= limbBits;
        }
    }

    static byte[] get(IntBuffer in, int at, int length, int limbBits) {
        byte[] number = new byte[length];
        long held = 0;
        int heldBits = 0;
        for (int i = length - 1; i >= 0; i--) {
            if (heldBits < 8) {
                held |= (long) in.get(at++) << heldBits;
                heldBits += limbBits;
            }
            number[i] = (byte) held;
            held >>>= 8;
            heldBits -= 8;
        }
        return number;
    }
}

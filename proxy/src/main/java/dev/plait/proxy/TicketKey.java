package dev.plait.proxy;

import dev.plait.runtime.PlaitException;
import java.security.SecureRandom;

/** The secret that seals session tickets. Proxies that share it resume each other's sessions. Immutable. */
public final class TicketKey {
    private static final int BYTES = 48;

    private final byte[] bytes;

    private TicketKey(byte[] bytes) {
        this.bytes = bytes;
    }

    public static TicketKey random() {
        byte[] bytes = new byte[BYTES];
        new SecureRandom().nextBytes(bytes);
        return new TicketKey(bytes);
    }

    /** Takes what {@link #bytes} gave. */
    public static TicketKey of(byte[] bytes) {
        if (bytes.length != BYTES) {
            throw new PlaitException(
                    "A ticket key has " + BYTES + " bytes, not " + bytes.length + ". Make one with TicketKey.random.");
        }
        return new TicketKey(bytes.clone());
    }

    /** Its name, its HMAC key and its AES key, 16 bytes each. */
    public byte[] bytes() {
        return bytes.clone();
    }
}

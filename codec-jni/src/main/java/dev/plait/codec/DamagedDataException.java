package dev.plait.codec;

import java.io.IOException;

/** What was given to {@code decompress} is not, or is no longer, what {@code compress} wrote. */
public final class DamagedDataException extends IOException {
    public DamagedDataException(String cause) {
        super("This is not intact .plj data: " + cause + ". Restore it from another copy.");
    }
}

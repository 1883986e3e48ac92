package dev.plait.codec;

import java.io.IOException;

/** The data is sound, but reading it takes Plait's native library. The message says what to install. */
public final class MissingLibraryException extends IOException {
    public MissingLibraryException(String message) {
        super(message);
    }
}

package dev.plait.runtime;

import org.jspecify.annotations.Nullable;

/** The store's directory or disk is unusable, or stored data is damaged. */
public final class StorageException extends PlaitException {
    public StorageException(String message) {
        super(message);
    }

    public StorageException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}

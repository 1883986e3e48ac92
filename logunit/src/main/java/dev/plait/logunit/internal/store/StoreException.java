package dev.plait.logunit.internal.store;

/** A fault of the data directory or its disk. The message is for the operator: it names cause and remedy. */
public final class StoreException extends RuntimeException {
    public StoreException(String message) {
        super(message);
    }

    public StoreException(String message, Throwable cause) {
        super(message, cause);
    }
}

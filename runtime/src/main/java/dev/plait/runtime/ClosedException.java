package dev.plait.runtime;

/** The client has been closed. */
public final class ClosedException extends PlaitException {
    public ClosedException(String message) {
        super(message);
    }
}

package dev.plait.runtime;

/** A write is over a size limit. It was not sent. */
public final class TooLargeException extends PlaitException {
    public TooLargeException(String message) {
        super(message);
    }
}

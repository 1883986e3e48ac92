package dev.plait.runtime;

/** The store could not be reached, or did not answer, before the call's deadline. */
public final class UnavailableException extends PlaitException {
    public UnavailableException(String message) {
        super(message);
    }
}

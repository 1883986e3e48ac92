package dev.plait.runtime;

/** The calling thread was interrupted. Its interrupt flag stays set, and the client stays usable. */
public final class InterruptedCallException extends PlaitException {
    public InterruptedCallException(String message) {
        super(message);
    }
}

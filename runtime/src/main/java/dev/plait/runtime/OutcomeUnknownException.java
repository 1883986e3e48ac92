package dev.plait.runtime;

/**
 * A write was sent, and the wait for its answer ended first: it may or may not have happened. Do not simply repeat it;
 * give {@link #token()} to {@link Log#outcome} to find out.
 */
public final class OutcomeUnknownException extends PlaitException {
    private final String token;

    public OutcomeUnknownException(String message, String token) {
        super(message);
        this.token = token;
    }

    /** Identifies the write. It is plain text, and any client of the same store can use it, at any later time. */
    public String token() {
        return token;
    }
}

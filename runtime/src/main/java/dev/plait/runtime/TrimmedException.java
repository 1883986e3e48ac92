package dev.plait.runtime;

/** A read asked for entries that have been trimmed. */
public final class TrimmedException extends PlaitException {
    private final long trimmedThrough;

    public TrimmedException(String message, long trimmedThrough) {
        super(message);
        this.trimmedThrough = trimmedThrough;
    }

    /** The last address that is gone. Reading after it works. */
    public long trimmedThrough() {
        return trimmedThrough;
    }
}

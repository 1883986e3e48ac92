package dev.plait.runtime;

import org.jspecify.annotations.Nullable;

/** A transaction or conditional append was refused, and wrote nothing. Running it again is safe. */
public final class ConflictException extends PlaitException {
    /** Why it was refused. */
    public enum Reason {
        /** Something that it read was written after its snapshot. */
        CHANGED,
        /** Its snapshot is older than the sequencer's memory of writes, so a change cannot be ruled out. */
        FORGOTTEN,
        /** It would have spoiled the turn of a transaction that has been refused more often. */
        YIELDED
    }

    private final Reason reason;
    private final String object;
    private final @Nullable String key;

    public ConflictException(Reason reason, String object, @Nullable String key) {
        super(describe(reason, "'" + object + "'" + (key == null ? "" : ", key " + key)));
        this.reason = reason;
        this.object = object;
        this.key = key;
    }

    public Reason reason() {
        return reason;
    }

    /** The name of the object or stream that conflicted. */
    public String object() {
        return object;
    }

    /** The key that conflicted, as text, or null if the whole object did. */
    public @Nullable String key() {
        return key;
    }

    private static String describe(Reason reason, String what) {
        String cause = switch (reason) {
            case CHANGED -> "it was written after this transaction's snapshot";
            case FORGOTTEN -> "the snapshot is too old for the sequencer to rule out a change";
            case YIELDED -> "a transaction that has waited longer has its turn on it";
        };
        return "Conflict on " + what + ": " + cause + ". Nothing was written; run the transaction again.";
    }
}

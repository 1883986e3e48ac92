package dev.plait.block;

import dev.plait.runtime.PlaitException;

/** A gateway has refused or failed a request. */
public final class VolumeException extends PlaitException {
    /** Why. */
    public enum Reason {
        /** A block is damaged, or the device has failed. */
        IO,
        NO_SPACE,
        /** The request is out of range, too large or not aligned as it has to be. */
        INVALID,
        READ_ONLY,
        /** There is no such volume, or the token is not valid for it. */
        DENIED,
        /** The request may or may not have happened, and so may every write that was not flushed. */
        DISCONNECTED
    }

    private final Reason reason;

    public VolumeException(Reason reason, String message) {
        super(message);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }
}

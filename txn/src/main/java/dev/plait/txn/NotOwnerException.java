package dev.plait.txn;

import dev.plait.runtime.PlaitException;

/** This process is a standby, or another has taken the database over. The transaction did not happen. */
public final class NotOwnerException extends PlaitException {
    public NotOwnerException(String message) {
        super(message);
    }
}

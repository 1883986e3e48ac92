package dev.plait.objects;

import dev.plait.runtime.PlaitException;

/** A lease has ended, or a lock, permit or leadership is no longer held. A transaction that meets it writes nothing. */
public final class LeaseLostException extends PlaitException {
    public LeaseLostException(String message) {
        super(message);
    }
}

package dev.plait.runtime;

/** The store has no room for a write. Reads and trims go on, and writes resume once there is room. */
public final class StoreFullException extends PlaitException {
    public StoreFullException(String message) {
        super(message);
    }
}

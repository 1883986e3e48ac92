package dev.plait.runtime;

/** The store has no room for a write. Reads and trims go on, and writes resume once there is room. */
public final class StoreFullException extends PlaitException {
    private final boolean overQuota;

    public StoreFullException(String message) {
        this(message, false);
    }

    public StoreFullException(String message, boolean overQuota) {
        super(message);
        this.overQuota = overQuota;
    }

    /** Whether a node has reached its quota, rather than the end of its disk. Removals from collections then still work. */
    public boolean isOverQuota() {
        return overQuota;
    }
}

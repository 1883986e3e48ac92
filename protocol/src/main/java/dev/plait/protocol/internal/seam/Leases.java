package dev.plait.protocol.internal.seam;

/** The terms of the leases under which a node may say that nothing is newer than its mark. */
public final class Leases {
    /** How long a member's answer to a heartbeat holds the next epoch off. */
    public static final long PROMISE_NANOS = 900_000_000;

    public static final long HEARTBEAT_NANOS = 150_000_000;

    private Leases() {}

    /** A time that surely ends here before the given one does on another clock. Rates may differ by a tenth. */
    public static long atMost(long nanos) {
        return nanos - nanos / 10;
    }

    /** A time that surely ends here after the given one does on another clock. */
    public static long atLeast(long nanos) {
        return nanos + nanos / 9;
    }
}

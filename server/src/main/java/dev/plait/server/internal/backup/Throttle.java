package dev.plait.server.internal.backup;

/**
 * How hard a copy may press the store.
 *
 * @param yields whether it rests while others write
 */
public record Throttle(long bytesPerSecond, boolean yields) {
    public static final Throttle YIELDING = new Throttle(Long.MAX_VALUE, true);
}

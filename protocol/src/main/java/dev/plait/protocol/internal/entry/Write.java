package dev.plait.protocol.internal.entry;

/** A part with the hashes of the keys that it changes. No keys means the whole stream. */
public record Write(Part part, long[] keys) {
    private static final long[] NO_KEYS = {};

    public static Write whole(Part part) {
        return new Write(part, NO_KEYS);
    }
}

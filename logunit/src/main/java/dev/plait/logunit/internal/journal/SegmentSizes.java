package dev.plait.logunit.internal.journal;

/**
 * How large segments are. They start small, so that a small store is small and opens quickly, and double up to {@code
 * fullBytes}.
 */
public record SegmentSizes(long fullBytes) {
    static final int MAX_BYTES = 1 << 30;

    public SegmentSizes {
        if (fullBytes < 1024 || fullBytes > MAX_BYTES / 2) {
            throw new IllegalArgumentException("segmentBytes is " + fullBytes + "; it must be from 1 KiB to 512 MiB");
        }
    }

    int first() {
        return (int) Math.min(1 << 20, fullBytes);
    }

    int next(long activeBytes, long journalBytes) {
        return (int) Math.min(fullBytes, Math.max(first(), Math.max(2 * activeBytes, journalBytes)));
    }

    int leastReserve() {
        return first() / 4;
    }

    /** The size of the file that is kept so that a journal of this size can be compacted on a full disk, or 0. */
    int workspace(long journalBytes) {
        long bytes = Math.min(fullBytes, Long.highestOneBit(journalBytes / 8));
        return bytes > leastReserve() ? (int) bytes : 0;
    }

    /** The space that ordinary entries leave for trims. More streams take more trims to free a segment. */
    int reserve(long streamBytes) {
        return (int) Math.min(fullBytes / 4, leastReserve() + streamBytes);
    }

    /**
     * What trimming every stream takes beyond the half of the reserve that trims may use. It stops at what it takes to
     * trim the streams of any one segment and carry their bounds.
     */
    long ballast(long streamBytes) {
        return Math.min(2 * fullBytes, streamBytes - (reserve(streamBytes) - leastReserve()) / 2);
    }
}

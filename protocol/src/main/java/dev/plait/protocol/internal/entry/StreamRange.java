package dev.plait.protocol.internal.entry;

/**
 * A bulk read: the stream's entries with {@code after < address <= through}, oldest first unless {@code backward}.
 * The answer may be cut short by {@code maxEntries} or {@link Limits#PAGE_BYTES}.
 */
public record StreamRange(String stream, long after, long through, boolean backward, int maxEntries) {
    /** As {@code through}: everything committed before the read began. */
    public static final long LATEST = Long.MAX_VALUE;

    public static StreamRange forward(String stream, long after, long through) {
        return new StreamRange(stream, after, through, false, Limits.PAGE_ENTRIES);
    }

    public StreamRange endingAt(long address) {
        return new StreamRange(stream, after, address, backward, maxEntries);
    }
}

package dev.plait.runtime.internal.bytes;

import dev.plait.runtime.UnavailableException;

/** What one thread may read, and has read, of the bytes that views have left in the log. */
public final class PagedReads {
    private static final ThreadLocal<PagedReads> OF_THREAD = ThreadLocal.withInitial(PagedReads::new);

    @SuppressWarnings("StaticAssignmentOfThrowable") // A stack trace would cost more than the call that is refused.
    private static final LostBytes FORBIDDEN =
            new LostBytes(new UnavailableException("This thread must not wait for the log."));

    private boolean forbidden;
    private long bytes;

    private PagedReads() {}

    public static PagedReads ofThread() {
        return OF_THREAD.get();
    }

    /** A node's loop must not wait for a disk, or for itself. Meanwhile such a read throws {@link LostBytes}. */
    public void forbid(boolean forbidden) {
        this.forbidden = forbidden;
    }

    /** In all, so far. */
    public long bytes() {
        return bytes;
    }

    void admit(int length) {
        if (forbidden) {
            throw FORBIDDEN;
        }
        bytes += length;
    }
}

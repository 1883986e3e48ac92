package dev.plait.protocol.internal.netty;

import java.util.ArrayDeque;

/**
 * Bounds the memory that all of a loop's connections spend on large frames that are still arriving or unread. A
 * connection that cannot have its share stops reading until it can, in order of arrival. Owned by the loop.
 */
final class FrameBudget {
    /** Frames up to this size need no share. */
    static final int FREE_BYTES = 64 << 10;

    private static final long TOTAL_BYTES = 64L << 20;

    /** One connection's need, from {@link #claim} to {@link #release}. */
    static final class Share {
        private final int bytes;
        private final Runnable onGranted;
        private boolean granted;

        private Share(int bytes, Runnable onGranted) {
            this.bytes = bytes;
            this.onGranted = onGranted;
        }

        boolean granted() {
            return granted;
        }
    }

    private final ArrayDeque<Share> waiting = new ArrayDeque<>();
    private long usedBytes;

    Share claim(int bytes, Runnable onGranted) {
        Share share = new Share(bytes, onGranted);
        waiting.add(share);
        grant();
        return share;
    }

    void release(Share share) {
        if (share.granted) {
            usedBytes -= share.bytes;
        } else {
            waiting.remove(share);
        }
        grant();
    }

    private void grant() {
        while (!waiting.isEmpty() && usedBytes + waiting.element().bytes <= TOTAL_BYTES) {
            Share share = waiting.remove();
            usedBytes += share.bytes;
            share.granted = true;
            share.onGranted.run();
        }
    }
}

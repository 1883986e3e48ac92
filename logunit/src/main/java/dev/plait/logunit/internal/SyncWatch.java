package dev.plait.logunit.internal;

import dev.plait.protocol.internal.seam.Loop;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import lombok.RequiredArgsConstructor;

/**
 * Notices a disk that has stalled, or spends most of its time on slow writes. That time fills a bucket that leaks at half
 * the rate, so one slow write does not condemn a disk, nor one quick write clear it. Owned by the node's loop.
 */
@RequiredArgsConstructor
final class SyncWatch {
    private static final long SLOW_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long LIMIT_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long BUCKET_NANOS = 3 * LIMIT_NANOS;

    private final Loop loop;
    private final ArrayDeque<Long> started = new ArrayDeque<>();
    private long slowNanos;
    private long level;
    private long levelAtNanos;

    /** Times a write that begins now. Writes end in the order in which they begin. */
    Runnable timing(Runnable onSynced) {
        started.add(loop.nanos());
        return () -> {
            long now = loop.nanos();
            long took = now - started.remove();
            if (took > SLOW_NANOS) {
                // Writes that overlap count once.
                long counted = slowNanos == 0 ? took : Math.min(took, now - levelAtNanos);
                level = levelAt(now - counted) + counted / 2;
                level = level > LIMIT_NANOS || took > LIMIT_NANOS ? BUCKET_NANOS : level;
                levelAtNanos = now;
                slowNanos = took;
            }
            onSynced.run();
        };
    }

    private long levelAt(long nanos) {
        return level == 0 ? 0 : Math.max(0, level - (nanos - levelAtNanos) / 2);
    }

    boolean isIdle() {
        return started.isEmpty();
    }

    /** How long its writes take, if that is too long; else 0. */
    long lagMillis() {
        long now = loop.nanos();
        long waiting = started.isEmpty() ? 0 : now - started.element();
        boolean lasting = levelAt(now - (waiting > SLOW_NANOS ? waiting : 0)) > LIMIT_NANOS;
        return TimeUnit.NANOSECONDS.toMillis(waiting > LIMIT_NANOS || lasting ? Math.max(waiting, slowNanos) : 0);
    }
}

package dev.plait.logunit.internal;

import dev.plait.protocol.internal.seam.Loop;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import lombok.RequiredArgsConstructor;

/** Notices a disk that has stalled, or has been slow for some time. Owned by the node's loop. */
@RequiredArgsConstructor
final class SyncWatch {
    private static final long SLOW_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long STALLED_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long LASTING_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Loop loop;
    private final ArrayDeque<Long> started = new ArrayDeque<>();
    private long latestNanos;
    private long slowSinceNanos;

    /** Times a write that begins now. Writes end in the order in which they begin. */
    Runnable timing(Runnable onSynced) {
        started.add(loop.nanos());
        return () -> {
            long start = started.remove();
            slowSinceNanos = latestNanos > SLOW_NANOS ? slowSinceNanos : start;
            latestNanos = loop.nanos() - start;
            onSynced.run();
        };
    }

    /** Whether a write now would tell more than the last one did. */
    boolean isIdle() {
        return started.isEmpty();
    }

    boolean wasSlow() {
        return latestNanos > SLOW_NANOS;
    }

    long lagMillis() {
        long now = loop.nanos();
        long waiting = started.isEmpty() ? 0 : now - started.element();
        long lasting = wasSlow() && now - slowSinceNanos > LASTING_NANOS ? latestNanos : 0;
        return TimeUnit.NANOSECONDS.toMillis(Math.max(waiting > STALLED_NANOS ? waiting : 0, lasting));
    }
}

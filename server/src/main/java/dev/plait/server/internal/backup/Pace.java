package dev.plait.server.internal.backup;

import dev.plait.runtime.internal.client.LogAccess;
import java.util.concurrent.TimeUnit;

/**
 * Says when a copy rests. While others write it works a fifth of the time, so that it takes no more than that from them even
 * where they share one core. It gives that up, step by step, if it would otherwise never reach the end of the log.
 */
final class Pace {
    private static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long NAP_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final int REST_PER_WORK = 4;

    /** An idle store has a few writes too, for its leases. */
    private static final long BUSY_WRITES_PER_SECOND = 100;

    /** A round that is shorter than this has as good as caught up. */
    private static final long LONG_ROUND_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final LogAccess log;
    private final long bytesPerSecond;
    private final int fullRestPerWork;
    private int restPerWork;
    private long workingSinceNanos;
    private long dueNanos;
    private long mark = -1;
    private long markNanos;
    private long lastRoundNanos = Long.MAX_VALUE;
    private int losingRounds;

    Pace(LogAccess log, Throttle throttle) {
        this.log = log;
        this.bytesPerSecond = throttle.bytesPerSecond();
        this.fullRestPerWork = throttle.yields() ? REST_PER_WORK : 0;
        this.restPerWork = fullRestPerWork;
        this.workingSinceNanos = log.nanos();
        this.dueNanos = log.nanos();
    }

    /** The time since the last call was not spent on copying. */
    void resume() {
        workingSinceNanos = log.nanos();
    }

    /** Rests, if that is due after this much work. A long rest is broken by calls of {@code awake}. */
    void after(long bytes, Runnable awake) {
        long now = log.nanos();
        // Idle time earns next to no credit, or a burst would follow it.
        dueNanos = now + Math.max(dueNanos - now, -SLICE_NANOS) + (long) (bytes * 1e9 / bytesPerSecond);
        long rest = dueNanos - now;
        long worked = now - workingSinceNanos;
        if (restPerWork > 0 && worked >= SLICE_NANOS) {
            // What took far longer was a wait, as for a failover.
            rest = Math.max(rest, othersWrite() ? restPerWork * Math.min(worked, NAP_NANOS) : 0);
            workingSinceNanos = now;
        }
        for (long left = rest; left > 0 && !Thread.currentThread().isInterrupted(); left = now + rest - log.nanos()) {
            log.pause(Math.min(left, NAP_NANOS));
            awake.run();
        }
        workingSinceNanos += log.nanos() - now;
    }

    private boolean othersWrite() {
        long before = mark;
        long sinceNanos = markNanos;
        mark = log.snapshot(log.deadline()).await();
        markNanos = log.nanos();
        return before >= 0 && (mark - before) * 1e9 > (double) BUSY_WRITES_PER_SECOND * (markNanos - sinceNanos);
    }

    /** Notes how long it took to reach a mark, and returns for how many rounds it has lost ground without yielding. */
    int onRound(long nanos) {
        boolean isLong = nanos > LONG_ROUND_NANOS;
        losingRounds = isLong && restPerWork == 0 && nanos >= lastRoundNanos ? losingRounds + 1 : 0;
        if (!isLong) {
            restPerWork = fullRestPerWork;
        } else if (nanos > lastRoundNanos / 2) {
            restPerWork /= 2;
        }
        lastRoundNanos = nanos;
        return losingRounds;
    }
}

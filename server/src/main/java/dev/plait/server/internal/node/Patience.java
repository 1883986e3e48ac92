package dev.plait.server.internal.node;

import dev.plait.protocol.internal.seam.Loop;
import java.util.concurrent.TimeUnit;
import lombok.RequiredArgsConstructor;

/**
 * Says when something that normally takes milliseconds has taken too long. The limit grows while epochs come to nothing
 * or every disk is slow, or such a cluster would change epochs for ever. Owned by the node's loop.
 */
@RequiredArgsConstructor
final class Patience {
    private static final long LEAST_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final int MAX_DOUBLINGS = 3;
    private static final int SYNCS_PER_STEP = 3;
    private static final long MAX_SLACK_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Loop loop;
    private int fruitless;
    private long slackNanos;
    private boolean awaitsFirstLease;
    private long adoptedNanos;
    private long leasedNanos;
    private long progressNanos;
    private long markBefore;

    void onAdopted(boolean seated) {
        long now = loop.nanos();
        if (awaitsFirstLease && now - adoptedNanos > LEAST_NANOS) {
            fruitless++;
        }
        awaitsFirstLease = seated;
        adoptedNanos = now;
        leasedNanos = now;
        progressNanos = now;
    }

    /** Takes how the node is doing now, and how long the quickest disk that serves takes, if that is too long. */
    void observe(boolean leased, boolean awaitsBatch, long mark, long leastLagMillis) {
        long now = loop.nanos();
        if (leased) {
            leasedNanos = now;
            awaitsFirstLease = false;
        }
        if (!awaitsBatch || mark != markBefore) {
            progressNanos = now;
            if (leased && now - adoptedNanos > 2 * nanos()) {
                fruitless = 0;
                slackNanos = 0;
            }
        }
        markBefore = mark;
        slackNanos = Math.max(
                slackNanos, Math.min(MAX_SLACK_NANOS, SYNCS_PER_STEP * TimeUnit.MILLISECONDS.toNanos(leastLagMillis)));
    }

    void onFruitless() {
        fruitless++;
    }

    boolean isLeaseOverdue() {
        return isOverSince(leasedNanos);
    }

    boolean isMarkStalled() {
        return isOverSince(progressNanos);
    }

    boolean isOverSince(long startNanos) {
        return loop.nanos() - startNanos > nanos();
    }

    /** The time for a few syncs on the quickest disk, which is 0 unless all are slow. */
    long slackNanos() {
        return slackNanos;
    }

    private long nanos() {
        return (LEAST_NANOS << Math.min(fruitless, MAX_DOUBLINGS)) + 2 * slackNanos;
    }
}

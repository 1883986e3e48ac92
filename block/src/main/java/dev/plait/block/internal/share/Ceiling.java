package dev.plait.block.internal.share;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * What a device can do in a second, as the loops share it without a lock: each books a turn, and turns follow each other.
 * A volume that has the device to itself is not held to it.
 */
public final class Ceiling {
    /** Unused time is kept for this long, so that late timers cost no throughput. */
    static final long BURST_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final long CONTENTION_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** It is 0 if there is no ceiling. */
    public volatile int perSecond;

    /** The weights of the volumes that wait, on all loops. */
    final AtomicLong waitingWeight = new AtomicLong();

    private final AtomicLong bookedUntil = new AtomicLong(Long.MIN_VALUE);
    private volatile @Nullable Tenant lastUser;
    private volatile long contendedUntil = Long.MIN_VALUE;

    void noteUse(Tenant tenant, long now) {
        Tenant last = lastUser;
        if (last != tenant) {
            lastUser = tenant;
            if (last != null) {
                contendedUntil = now + CONTENTION_NANOS;
            }
        }
    }

    boolean binds(long now) {
        return perSecond > 0 && now < contendedUntil;
    }

    /** Returns when the turn begins. */
    long book(long operations, long now) {
        long nanos = operations * 1_000_000_000 / perSecond;
        return bookedUntil.updateAndGet(until -> Math.max(until, now - BURST_NANOS) + nanos) - nanos;
    }

    /** Reserved operations do not wait for a turn. If more is reserved than there is, the debt stays bounded. */
    void charge(long operations, long now) {
        if (binds(now) && bookedUntil.get() < now + CONTENTION_NANOS) {
            var unused = book(operations, now);
        }
    }
}

package dev.plait.objects.internal.lease;

import dev.plait.objects.SharedSortedMap;
import dev.plait.runtime.Plait;
import java.util.Map;

/**
 * All the leases of a store, and the clock on which they run out. That clock is in the log: an {@link Expirer} moves it in
 * short steps, each conditional on the last. So an outage, a stalled expirer or a jump of some wall clock counts as one step
 * at most, and what has been counted survives any failover.
 *
 * <p>Key 0 holds the clock, a lease's id its deadline, and the negated id its time to live. Renewals leave that last entry
 * alone, so they abort no transaction that depends on the lease.
 */
public final class LeaseTable {
    public static final String NAME = "plait.leases";

    static final long MAX_STEP_MILLIS = 400;

    static final long MAX_ID = 1L << 61;

    private static final long CLOCK = 0;

    private final Plait plait;
    private final SharedSortedMap<Long, Long> entries;

    LeaseTable(Plait plait) {
        this.plait = plait;
        this.entries = SharedSortedMap.open(plait, NAME, Long.class, Long.class);
    }

    void grant(long id, long ttlMillis) {
        plait.transact(() -> {
            entries.set(id, deadline(ttlMillis));
            entries.set(-id, ttlMillis);
        });
    }

    /** Returns false if the lease has ended. */
    boolean renew(long id) {
        return plait.transact(() -> {
            Long ttlMillis = entries.get(-id);
            if (ttlMillis != null) {
                entries.set(id, deadline(ttlMillis));
            }
            return ttlMillis != null;
        });
    }

    /** The next step may count time from before now. */
    private long deadline(long ttlMillis) {
        return plait.collectionSupport().withoutConflicts(this::clock) + ttlMillis + MAX_STEP_MILLIS;
    }

    /** In a transaction, the commit depends on the answer. Once it is false, it stays so. */
    public boolean isAlive(long id) {
        return id > 0 && entries.containsKey(-id);
    }

    void revoke(long id) {
        plait.transact(() -> {
            entries.delete(id);
            entries.delete(-id);
        });
    }

    /** Makes transactions that name the same lease and number conflict with each other. No lease has such a key. */
    void exclude(long id, long number) {
        long key = Long.MIN_VALUE + (id + number) % MAX_ID;
        if (!entries.containsKey(key)) {
            entries.delete(key);
        }
    }

    long clock() {
        return entries.getOrDefault(CLOCK, 0L);
    }

    /** Moves the clock unless another has, and returns what it then shows. */
    long advance(long from, long millis) {
        return plait.transact(() -> {
            long now = clock();
            if (now != from) {
                return now;
            }
            entries.set(CLOCK, now + Math.min(millis, MAX_STEP_MILLIS));
            return clock();
        });
    }

    Map<Long, Long> deadlines() {
        return entries.tailMap(CLOCK, false);
    }

    /** Ends the lease, unless a renewal gets into the log first. */
    void expire(long id, long now) {
        plait.transact(() -> {
            if (entries.getOrDefault(id, Long.MAX_VALUE) <= now) {
                revoke(id);
            }
        });
    }
}

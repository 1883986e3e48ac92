package dev.plait.objects.internal.lease;

import dev.plait.objects.LeaseLostException;
import dev.plait.objects.internal.lease.Claims.Claim;
import dev.plait.objects.internal.lease.Claims.Place;
import dev.plait.objects.internal.lease.Claims.Standing;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.Watch;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes one client's claims on one object, waits for them, and never leaves one behind. Thread-safe. */
public final class Claimant {
    public static final Duration DEFAULT_TTL = Duration.ofSeconds(10);
    public static final long FOREVER = Long.MAX_VALUE / 4;

    /** This often, a waiter looks whether those ahead of it are alive. */
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private static final int WAITERS_LOOKED_AT = 16;

    private final Keeper keeper;
    private final Plait plait;
    private final String name;
    private final Claims claims;
    private final Duration ttl;

    public Claimant(Plait plait, String name, Duration ttl, Supplier<? extends Claims> open) {
        this.keeper = Keeper.of(plait);
        this.plait = plait;
        this.name = name;
        this.ttl = Keeper.checkTtl(ttl);
        this.claims = open.get();
    }

    /** A claim that has been granted. */
    public final class Grant {
        private final long id;
        private final KeptLease lease;
        private final long token;
        private final Runnable onLost;

        private Grant(long id, KeptLease lease, long token, LongConsumer listener) {
            this.id = id;
            this.lease = lease;
            this.token = token;
            this.onLost = () -> listener.accept(token);
            lease.onLost(onLost);
        }

        public long token() {
            return token;
        }

        public boolean isValid() {
            return lease.isValid();
        }

        public void lighten(int weight) {
            keeper.eventually(lease, () -> claims.lighten(id, weight));
        }

        public void release() {
            lease.removeListener(onLost);
            keeper.eventually(lease, () -> claims.release(id));
        }
    }

    public void callBack(Runnable listener) {
        keeper.callBack(listener);
    }

    public void requireNoTransaction() {
        keeper.requireNoTransaction("take or release '" + name + "'");
    }

    /** Returns null if the time runs out. The listener gets the token if the grant is lost before its release, and must not block. */
    public @Nullable Grant acquire(int weight, String label, long timeoutNanos, LongConsumer onLost)
            throws InterruptedException {
        requireNoTransaction();
        long deadline = System.nanoTime() + Math.max(0, Math.min(timeoutNanos, FOREVER));
        try {
            while (!Thread.interrupted()) {
                boolean waits = deadline - System.nanoTime() > 0;
                Grant grant = attempt(keeper.shared(ttl), weight, label, waits, deadline, onLost);
                if (grant != null || (deadline - System.nanoTime() <= 0 && !releaseDead())) {
                    return grant;
                }
            }
        } catch (InterruptedCallException | OutcomeUnknownException e) {
            if (!Thread.interrupted()) {
                throw e instanceof OutcomeUnknownException
                        ? new UnavailableException("'" + name + "' was not acquired. " + e.getMessage())
                        : e;
            }
        }
        throw new InterruptedException();
    }

    /** Like {@link #acquire}, but an interrupt only stays set. */
    public @Nullable Grant acquireUninterruptibly(int weight, long timeoutNanos, LongConsumer onLost) {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return acquire(weight, "", timeoutNanos, onLost);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private @Nullable Grant attempt(
            KeptLease lease, int weight, String label, boolean waits, long deadline, LongConsumer onLost) {
        long id = keeper.newId();
        try {
            Place place = claims.add(id, lease.id(), weight, label, waits);
            if (place.token() == 0) {
                throw new UnavailableException(
                        Claims.MAX_CLAIMS + " callers already hold or wait for '" + name + "', which is the limit.");
            }
            while (place.standing() == Standing.WAITING && lease.isValid() && deadline - System.nanoTime() > 0) {
                place = await(id, place, Math.min(PATIENCE_NANOS, deadline - System.nanoTime()));
            }
            if (place.standing() == Standing.GRANTED && lease.isValid()) {
                return new Grant(id, lease, place.token(), onLost);
            } else if (place.standing() != Standing.ABSENT) {
                keeper.eventually(lease, () -> claims.release(id));
            }
            return null;
        } catch (RuntimeException | Error e) {
            keeper.undo(lease, e, () -> claims.release(id));
            throw e;
        }
    }

    /** Only its blocker's release wakes a waiter, so a hand-over wakes one client however long the queue is. */
    private Place await(long id, Place before, long nanos) {
        Place[] seen = {before};
        Predicate<Claims> moved = queue -> {
            seen[0] = queue.placeOf(id);
            return !seen[0].equals(before);
        };
        if (!plait.collectionSupport().awaitCall(claims, before.blocker(), moved, Duration.ofNanos(nanos))) {
            releaseDead();
        } else if (seen[0].standing() != Standing.ABSENT) {
            return seen[0];
        }
        // What the wait saw may be from before the claim was made.
        return claims.placeOf(id);
    }

    /** A lease never comes back, so this needs no transaction. Returns whether it found any. */
    private boolean releaseDead() {
        Map<Long, Boolean> alive = new HashMap<>();
        for (Claim claim : claims.head(WAITERS_LOOKED_AT)) {
            if (!alive.computeIfAbsent(claim.lease(), keeper.table()::isAlive)) {
                claims.release(claim.id());
            }
        }
        return alive.containsValue(false);
    }

    /** The granted claims whose leases are alive. */
    public List<Claim> holders() {
        LeaseTable table = keeper.table();
        return plait.snapshot(() -> claims.head(0).stream()
                .filter(claim -> table.isAlive(claim.lease()))
                .toList());
    }

    public Watch watchHolders(Consumer<List<Claim>> listener) {
        return plait.watches().value(claims, queue -> queue.head(0), seen -> listener.accept(seen.value()));
    }

    /** Throws unless the token is a holder's. In a transaction, the commit depends on that and on nothing else here. */
    public void check(long token, int leastWeight) {
        Claim claim = plait.collectionSupport().withoutConflicts(() -> claims.head(0)).stream()
                .filter(one -> one.token() == token && one.weight() >= leastWeight)
                .findAny()
                .orElse(null);
        if (claim == null || !claims.has(claim.id()) || !keeper.table().isAlive(claim.lease())) {
            throw lost(token);
        }
    }

    public LeaseLostException lost(long token) {
        return new LeaseLostException("'" + name + "' is not held with token " + token
                + ": it was released, or its lease ran out. Acquire it again.");
    }
}

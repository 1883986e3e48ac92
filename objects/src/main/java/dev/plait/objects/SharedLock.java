package dev.plait.objects;

import static java.util.Objects.requireNonNull;

import dev.plait.objects.internal.lease.Claimant;
import dev.plait.objects.internal.lease.Claims;
import dev.plait.objects.internal.lease.Holds;
import dev.plait.runtime.Plait;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.function.LongConsumer;
import lombok.AccessLevel;
import lombok.RequiredArgsConstructor;

/**
 * A fair, reentrant lock for all clients of a store. It belongs to the thread that took it through this object, and lasts
 * as long as that client's lease.
 *
 * <p>No lock can stop a holder that was paused from carrying on when it wakes. Call {@link #check} in the transactions
 * that the lock guards, and give {@link #token} to other systems, which should refuse any smaller than they have seen.
 */
@RequiredArgsConstructor(access = AccessLevel.PRIVATE)
public final class SharedLock implements Lock {
    private final Claimant claimant;
    private final Holds holds;
    private final boolean exclusive;

    /** Opens it with a lease of 10 seconds. */
    public static SharedLock open(Plait plait, String name) {
        return open(plait, name, Claimant.DEFAULT_TTL);
    }

    /** The time to live is how long a dead holder keeps others waiting; see {@link Lease#grant}. */
    public static SharedLock open(Plait plait, String name, Duration ttl) {
        Claimant claimant = new Claimant(plait, name, ttl, () -> plait.open(name, Claims.OfLock.class));
        return new SharedLock(claimant, new Holds(name, claimant), true);
    }

    SharedLock readSide() {
        return new SharedLock(claimant, holds, false);
    }

    @Override
    public void lock() {
        holds.enter(exclusive, (weight, onLost) -> claimant.acquireUninterruptibly(weight, Claimant.FOREVER, onLost));
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        var unused = tryLock(Claimant.FOREVER, TimeUnit.NANOSECONDS);
    }

    /** It does not jump the queue. */
    @Override
    public boolean tryLock() {
        return holds.enter(exclusive, (weight, onLost) -> claimant.acquireUninterruptibly(weight, 0, onLost));
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        return holds.enter(exclusive, (weight, onLost) -> claimant.acquire(weight, "", unit.toNanos(time), onLost));
    }

    /** It does not fail for a lost lock or an unreachable store: the release is then finished in the background. */
    @Override
    public void unlock() {
        holds.leave(exclusive);
    }

    /** The fencing token of this thread's hold. Each new hold of the lock has a greater one. */
    public long token() {
        return holds.token(exclusive);
    }

    /** Whether this thread holds it and, by this process's clock, still may. It does not ask the store. */
    public boolean isHeldByCurrentThread() {
        return holds.isHeld(exclusive);
    }

    /** Asks the store whether anybody holds it. */
    public boolean isLocked() {
        return claimant.holders().stream().anyMatch(claim -> (claim.weight() == Claims.EXCLUSIVE) == exclusive);
    }

    /** Like {@link #check(long)}, with this thread's token. */
    public void check() {
        check(token());
    }

    /** Throws {@link LeaseLostException} unless the token is a holder's. A transaction commits only while that is so. */
    public void check(long token) {
        claimant.check(token, exclusive ? Claims.EXCLUSIVE : 1);
    }

    /** The listener gets the token of each hold that is lost before its unlock, on a thread of the client's. */
    public void onLost(LongConsumer listener) {
        holds.onLost(requireNonNull(listener, "listener"));
    }

    @Override
    public Condition newCondition() {
        throw new UnsupportedOperationException(
                "A SharedLock has no conditions. Use Watches.await on the object that you wait for.");
    }
}

package dev.plait.objects.internal.lease;

import dev.plait.runtime.NoSuchObjectException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import lombok.AccessLevel;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * The holder's side of one lease. It counts as valid from the beginning of its last renewal for a little less than its time to
 * live, by this process's own clock. So the holder gives it up before the store does, though their clocks' rates differ
 * by a tenth. Thread-safe.
 */
@RequiredArgsConstructor(access = AccessLevel.PACKAGE)
public final class KeptLease {
    private static final int RENEWALS_PER_TTL = 4;

    private final Keeper keeper;
    private final long id;
    private final Duration ttl;
    private volatile long validUntilNanos;
    private volatile boolean ended;

    // Guarded by this.
    private final Set<Runnable> listeners = new LinkedHashSet<>();
    private final List<Future<?>> timers = new ArrayList<>(2);

    public long id() {
        return id;
    }

    void start() {
        long began = System.nanoTime();
        try {
            keeper.table().grant(id, ttl.toMillis());
        } catch (NoSuchObjectException e) {
            keeper.forgetTable();
            keeper.table().grant(id, ttl.toMillis());
        }
        extend(began);
    }

    public boolean isValid() {
        return !ended && validUntilNanos - System.nanoTime() > 0;
    }

    private synchronized void extend(long began) {
        timers.forEach(timer -> timer.cancel(false));
        timers.clear();
        if (!ended) {
            validUntilNanos = began + ttl.toNanos() - ttl.toNanos() / 10;
            long now = System.nanoTime();
            timers.add(keeper.after(validUntilNanos - now, this::loseIfLate));
            timers.add(keeper.after(began + ttl.toNanos() / RENEWALS_PER_TTL - now, () -> {
                var unused = keeper.persist(this::isValid, this::renew);
            }));
        }
    }

    private void renew() {
        long began = System.nanoTime();
        // One that has once looked lost stays so.
        if (isValid() && keeper.table().renew(id) && isValid()) {
            extend(began);
        } else {
            var unused = lose();
        }
    }

    private void loseIfLate() {
        if (!isValid()) {
            var unused = lose();
        }
    }

    /** The listener must not block. It is called at once if the lease has ended already. */
    public synchronized void onLost(Runnable listener) {
        if (ended) {
            listener.run();
        } else {
            listeners.add(listener);
        }
    }

    synchronized void removeListener(Runnable listener) {
        listeners.remove(listener);
    }

    /** Tells the listeners, and tries once to spare others the wait for its expiry. */
    CompletableFuture<Void> lose() {
        List<Runnable> told = end();
        if (told == null) {
            return CompletableFuture.completedFuture(null);
        }
        told.forEach(Runnable::run);
        return keeper.persist(() -> false, () -> keeper.table().revoke(id));
    }

    public void revoke() {
        keeper.requireNoTransaction("give a lease up");
        if (end() != null) {
            keeper.table().revoke(id);
        }
    }

    /** Returns the listeners, or null if it had ended already. */
    synchronized @Nullable List<Runnable> end() {
        if (ended) {
            return null;
        }
        ended = true;
        timers.forEach(timer -> timer.cancel(false));
        keeper.forget(this);
        List<Runnable> told = List.copyOf(listeners);
        listeners.clear();
        return told;
    }
}

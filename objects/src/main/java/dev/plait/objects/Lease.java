package dev.plait.objects;

import static java.util.Objects.requireNonNull;

import dev.plait.objects.internal.lease.Keeper;
import dev.plait.objects.internal.lease.KeptLease;
import dev.plait.runtime.Plait;
import java.time.Duration;
import lombok.AccessLevel;
import lombok.RequiredArgsConstructor;

/**
 * A sign of life. The client renews it in the background until it is closed; if the client dies, stalls or is cut off, the
 * store ends it after its time to live. Once ended, it never comes back. Thread-safe.
 */
@RequiredArgsConstructor(access = AccessLevel.PRIVATE)
public final class Lease implements AutoCloseable {
    private final Plait plait;
    private final KeptLease kept;

    /** The time to live is from 1 second to 1 day. Make it several times longer than a failover or a pause of yours. */
    public static Lease grant(Plait plait, Duration ttl) {
        return new Lease(plait, Keeper.of(plait).grant(ttl));
    }

    /** Asks the store about anybody's lease. In a transaction, the commit depends on the answer. */
    public static boolean isAlive(Plait plait, long id) {
        return Keeper.of(plait).table().isAlive(id);
    }

    public long id() {
        return kept.id();
    }

    /** Whether this process may still rely on it, by its own clock. It turns false before the store ends the lease. */
    public boolean isValid() {
        return kept.isValid();
    }

    /** Throws {@link LeaseLostException} if the store has ended it. In a transaction, so does an end before the commit. */
    public void check() {
        if (!isAlive(plait, id())) {
            throw new LeaseLostException(
                    "Lease " + id() + " has ended: it was closed, or not renewed in time. Take a new one.");
        }
    }

    /** The listener runs once, on a thread of the client's, when it stops being valid other than by {@link #close}. */
    public void onLost(Runnable listener) {
        requireNonNull(listener, "listener");
        Keeper keeper = Keeper.of(plait);
        kept.onLost(() -> keeper.callBack(listener));
    }

    @Override
    public void close() {
        kept.revoke();
    }
}

package dev.plait.runtime.internal.object;

import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.UnavailableException;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An object's state at one point of its history. It is exact for every address from {@link #address} to
 * {@link #through}, and only ever moves forward.
 *
 * <p>Once {@linkplain #freeze frozen}, its state never changes and needs no lock. Until then it belongs to one thread,
 * or is changed only between {@link #lockForPlayback} and {@link #unlock}.
 */
public final class Version {
    private final ObjectClass type;
    private final StampedLock lock = new StampedLock();
    /** Null until the object is created. */
    @Nullable
    Object state;
    /** The latest time that a call has seen. */
    Instant time = Instant.MIN;

    /** 0 while there is no object. */
    long revision;

    Ledger ledger = Ledger.EMPTY;

    private long address;
    private volatile long through;
    private boolean frozen;
    private boolean discarded;

    /** The version before the first entry. */
    public Version(ObjectClass type) {
        this.type = type;
    }

    public Version copy() {
        Version copy = new Version(type);
        copy.state = state == null ? null : type.copy(state);
        copy.time = time;
        copy.revision = revision;
        copy.ledger = ledger;
        copy.address = address;
        copy.through = through;
        return copy;
    }

    public @Nullable Object state() {
        return state;
    }

    public long revision() {
        return revision;
    }

    public Instant time() {
        return time;
    }

    public Ledger ledger() {
        return ledger;
    }

    /** Gives a version that no other thread has a state from a checkpoint. */
    public void restore(Object state, long revision, Instant time, Ledger ledger) {
        this.state = state;
        this.revision = revision;
        this.time = time;
        this.ledger = ledger;
    }

    /** This version or, if the object does not exist in it, one that has the state supplied. */
    public Version orElse(Supplier<Object> absent) {
        if (state != null) {
            return this;
        }
        Version assumed = copy();
        assumed.state = absent.get();
        return assumed;
    }

    /** The address of the last entry applied. */
    public long address() {
        return address;
    }

    /** The address up to which the stream is known to have no further entry. */
    public long through() {
        return through;
    }

    public void extendTo(long address) {
        through = Math.max(through, address);
    }

    /** Says that the state is that after the entry at this address. */
    public void applied(long address) {
        this.address = address;
        through = address;
    }

    /** Call it before other threads can see the version. */
    public Version freeze() {
        frozen = true;
        return this;
    }

    public boolean isFrozen() {
        return frozen;
    }

    /** Marks a state that playback left half changed. */
    void discard() {
        discarded = true;
    }

    public boolean isDiscarded() {
        return discarded;
    }

    public long lockForReading() {
        return type.accessorsMayWrite() ? lock(true) : frozen ? 0 : lock(false);
    }

    public long lockForPlayback() {
        return lock(true);
    }

    public void unlock(long stamp) {
        if (stamp != 0) {
            lock.unlock(stamp);
        }
    }

    /** The holder runs the application's code, which may never return, so the wait is bounded. */
    private long lock(boolean exclusive) {
        long stamp = exclusive ? lock.tryWriteLock() : lock.tryReadLock();
        if (stamp != 0) {
            return stamp;
        }
        try {
            long nanos = type.timeoutNanos();
            stamp = exclusive
                    ? lock.tryWriteLock(nanos, TimeUnit.NANOSECONDS)
                    : lock.tryReadLock(nanos, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedCallException("The thread was interrupted while it waited to read a shared object.");
        }
        if (stamp == 0) {
            throw new UnavailableException(
                    "A method of " + type.rawClass().getName() + " has not returned within the timeout,"
                            + " and holds up this read. Keep waits and long work out of a shared object's methods.");
        }
        return stamp;
    }
}

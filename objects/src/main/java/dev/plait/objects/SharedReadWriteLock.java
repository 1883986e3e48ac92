package dev.plait.objects;

import dev.plait.objects.internal.lease.Claimant;
import dev.plait.runtime.Plait;
import java.time.Duration;
import java.util.concurrent.locks.ReadWriteLock;
import lombok.AccessLevel;
import lombok.RequiredArgsConstructor;

/**
 * A fair read-write lock, whose two sides are {@link SharedLock}s. A writer may take the read lock and keep it; a reader
 * that asks for the write lock is refused. A {@code SharedLock} of the same name is its write lock.
 */
@RequiredArgsConstructor(access = AccessLevel.PRIVATE)
public final class SharedReadWriteLock implements ReadWriteLock {
    private final SharedLock read;
    private final SharedLock write;

    public static SharedReadWriteLock open(Plait plait, String name) {
        return open(plait, name, Claimant.DEFAULT_TTL);
    }

    public static SharedReadWriteLock open(Plait plait, String name, Duration ttl) {
        SharedLock write = SharedLock.open(plait, name, ttl);
        return new SharedReadWriteLock(write.readSide(), write);
    }

    @Override
    public SharedLock readLock() {
        return read;
    }

    @Override
    public SharedLock writeLock() {
        return write;
    }
}

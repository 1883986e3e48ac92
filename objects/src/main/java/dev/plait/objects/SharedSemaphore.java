package dev.plait.objects;

import dev.plait.objects.internal.lease.Claimant;
import dev.plait.objects.internal.lease.Claims;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import lombok.AccessLevel;
import lombok.RequiredArgsConstructor;

/** A fair semaphore for all clients of a store. The permits of a client whose lease ends come back. Thread-safe. */
@RequiredArgsConstructor(access = AccessLevel.PRIVATE)
public final class SharedSemaphore {
    private final String name;
    private final int permits;
    private final Claimant claimant;

    /** Some permits that are held together. Any thread may give them back. */
    public final class Permits implements AutoCloseable {
        private final Claimant.Grant grant;
        private final CompletableFuture<Void> lost;
        private final AtomicBoolean closed = new AtomicBoolean();

        private Permits(Claimant.Grant grant, CompletableFuture<Void> lost) {
            this.grant = grant;
            this.lost = lost;
        }

        /** Throws {@link LeaseLostException} unless they are still held. A transaction commits only while they are. */
        public void check() {
            claimant.check(grant.token(), 1);
        }

        /** The listener runs if they are lost before they are given back. */
        public void onLost(Runnable listener) {
            var unused = lost.thenRun(() -> claimant.callBack(listener));
        }

        @Override
        public void close() {
            claimant.requireNoTransaction();
            if (!closed.getAndSet(true)) {
                grant.release();
            }
        }
    }

    /** Opens it with a lease of 10 seconds. All who open it must name the same number of permits. */
    public static SharedSemaphore open(Plait plait, String name, int permits) {
        return open(plait, name, permits, Claimant.DEFAULT_TTL);
    }

    public static SharedSemaphore open(Plait plait, String name, int permits, Duration ttl) {
        if (permits < 1) {
            throw new PlaitException("A semaphore needs at least one permit, not " + permits + ".");
        }
        return new SharedSemaphore(name, permits, new Claimant(plait, name, ttl, () -> {
            Claims claims = plait.create(name, new Claims.OfSemaphore(permits));
            if (claims.capacity() != permits) {
                throw new PlaitException("Semaphore '" + name + "' has " + claims.capacity() + " permits, not "
                        + permits + ". Open it with that number, or delete it first.");
            }
            return claims;
        }));
    }

    public Permits acquire() throws InterruptedException {
        return acquire(1);
    }

    public Permits acquire(int count) throws InterruptedException {
        return tryAcquire(count, Duration.ofNanos(Claimant.FOREVER)).orElseThrow();
    }

    /** Empty if the time runs out. With zero it does not wait. */
    public Optional<Permits> tryAcquire(int count, Duration timeout) throws InterruptedException {
        if (count < 1 || count > permits) {
            throw new PlaitException(
                    "Semaphore '" + name + "' gives 1 to " + permits + " permits at a time, not " + count + ".");
        }
        CompletableFuture<Void> lost = new CompletableFuture<>();
        Claimant.Grant grant =
                claimant.acquire(count, "", TimeUnit.NANOSECONDS.convert(timeout), token -> lost.complete(null));
        return Optional.ofNullable(grant).map(granted -> new Permits(granted, lost));
    }

    public int availablePermits() {
        return permits
                - claimant.holders().stream().mapToInt(Claims.Claim::weight).sum();
    }
}

package dev.plait.objects;

import static java.util.Objects.requireNonNull;

import dev.plait.objects.internal.lease.Claimant;
import dev.plait.objects.internal.lease.Claims;
import dev.plait.runtime.ClosedException;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StoreFullException;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.Watch;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import lombok.AccessLevel;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/** Makes one of its candidates the leader at a time, in the order in which they joined. Thread-safe. */
@Slf4j
@RequiredArgsConstructor(access = AccessLevel.PRIVATE)
public final class LeaderElection {
    private static final int MAX_LABEL_CHARS = 1024;
    private static final long RETRY_MILLIS = 200;

    private final String name;
    private final Claimant claimant;

    /** A leader's label, and the fencing token of its term. Each term has a greater one. */
    public record Leader(String label, long token) {}

    /** Its methods are called in turn on the candidacy's own thread, and should return quickly. If one throws, the candidacy ends. */
    public interface Listener {
        void onElected(long token);

        /** Stop leading. Unless this process has stalled, no other is elected before this is called. */
        void onDeposed();
    }

    /** Opens it with a lease of 10 seconds. */
    public static LeaderElection open(Plait plait, String name) {
        return open(plait, name, Claimant.DEFAULT_TTL);
    }

    public static LeaderElection open(Plait plait, String name, Duration ttl) {
        return new LeaderElection(
                name, new Claimant(plait, name, ttl, () -> plait.open(name, Claims.OfElection.class)));
    }

    /** Stands until the candidacy or its client is closed, and again after each lost term. The label might be an address. */
    public Candidacy join(String label, Listener listener) {
        if (label.length() > MAX_LABEL_CHARS) {
            throw new PlaitException("A candidate's label takes at most " + MAX_LABEL_CHARS + " characters.");
        }
        Candidacy candidacy = new Candidacy(label, requireNonNull(listener, "listener"));
        candidacy.thread.start();
        return candidacy;
    }

    public Optional<Leader> leader() {
        return leaderOf(claimant.holders());
    }

    /** Tells of the leader now, and of later ones. A dead leader is shown until another candidate takes over. */
    public Watch watch(Consumer<Optional<Leader>> listener) {
        return claimant.watchHolders(holders -> listener.accept(leaderOf(holders)));
    }

    private static Optional<Leader> leaderOf(List<Claims.Claim> holders) {
        return holders.stream().findFirst().map(claim -> new Leader(claim.label(), claim.token()));
    }

    /** Throws {@link LeaseLostException} unless the token is the leader's. A transaction commits only while it is. */
    public void check(long token) {
        claimant.check(token, 1);
    }

    /** One candidate, with a thread of its own. */
    public final class Candidacy implements AutoCloseable {
        private final String label;
        private final Listener listener;
        private final Thread thread = new Thread(this::stand, "plait-election");
        private volatile Claimant.@Nullable Grant term;
        private volatile boolean closed;

        private Candidacy(String label, Listener listener) {
            this.label = label;
            this.listener = listener;
            thread.setDaemon(true);
        }

        /** Whether it leads and, by this process's clock, still may. It does not ask the store. */
        public boolean isLeader() {
            Claimant.Grant now = term;
            return now != null && now.isValid();
        }

        private void stand() {
            try {
                while (!closed) {
                    CountDownLatch lost = new CountDownLatch(1);
                    Claimant.Grant grant = campaign(lost);
                    if (grant != null) {
                        lead(grant, lost);
                    }
                }
            } catch (InterruptedException | ClosedException e) {
                log.debug("'{}' has left election '{}'", label, name, e);
            } catch (RuntimeException e) {
                log.error("'{}' is no longer a candidate in election '{}'", label, name, e);
            }
        }

        private Claimant.@Nullable Grant campaign(CountDownLatch lost) throws InterruptedException {
            try {
                return claimant.acquire(1, label, Claimant.FOREVER, token -> lost.countDown());
            } catch (UnavailableException | StoreFullException | ConflictException e) {
                log.debug("Election '{}' waits for the store", name, e);
                Thread.sleep(RETRY_MILLIS);
                return null;
            }
        }

        private void lead(Claimant.Grant grant, CountDownLatch lost) throws InterruptedException {
            try {
                term = grant;
                listener.onElected(grant.token());
                // The listener may have swallowed the interrupt of a close.
                if (!closed) {
                    lost.await();
                }
            } finally {
                term = null;
                var unused = Thread.interrupted();
                try {
                    listener.onDeposed();
                } finally {
                    grant.release();
                }
            }
        }

        /** Steps down, and returns once the listener has been told and the place given up. An interrupt ends the wait. */
        @Override
        public void close() {
            if (!closed) {
                closed = true;
                thread.interrupt();
            }
            try {
                if (!thread.equals(Thread.currentThread())) {
                    thread.join();
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}

package dev.plait.txn.internal;

import dev.plait.runtime.ClosedException;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StoreFullException;
import dev.plait.runtime.UnavailableException;
import dev.plait.txn.NotOwnerException;
import dev.plait.txn.TableDefinitionException;
import dev.plait.txn.internal.log.Catalog;
import dev.plait.txn.internal.log.Follower;
import dev.plait.txn.internal.log.Streams;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/** Follows the log on a thread of its own, until it has made this process the owner or is closed. */
@Slf4j
final class Standby {
    private static final long POLL_MILLIS = 10;

    /** A poll that took longer shows that the log or this process was stalled, and says nothing about the owner. */
    private static final long MAX_SILENCE_PER_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Settings settings;
    private final Streams streams;
    private final Follower follower;
    private final @Nullable Duration takeOverAfter;
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(work -> Threads.create("standby", work));

    /** Completes with the owner that it has become, or with why it has stopped. */
    final CompletableFuture<Owner> outcome = new CompletableFuture<>();

    private @Nullable Catalog checked;
    private long silenceNanos;
    private long lastPollNanos = System.nanoTime();

    /** Takes a follower that has caught up once. */
    @SuppressWarnings("FutureReturnValueIgnored") // A poll's failure goes to the outcome.
    Standby(Settings settings, Streams streams, Follower follower, @Nullable Duration takeOverAfter) {
        this.settings = settings;
        this.streams = streams;
        this.follower = follower;
        this.takeOverAfter = takeOverAfter;
        thread.scheduleWithFixedDelay(() -> step(this::poll), POLL_MILLIS, POLL_MILLIS, TimeUnit.MILLISECONDS);
    }

    void catchUp() {
        ask(follower::catchUp, settings.timeout().toNanos());
    }

    /** It takes as long as the replay and any new index do; each call to the log has the client's timeout. */
    void takeOver() {
        ask(
                () -> {
                    if (!claim(false)) {
                        throw streams.lostRace();
                    }
                },
                Long.MAX_VALUE);
    }

    /** Throws if it has stopped. */
    void check() {
        try {
            outcome.getNow(null);
        } catch (CompletionException e) {
            RuntimeException cause = Threads.unwrap(e);
            throw cause instanceof ClosedException
                    ? new ClosedException(String.valueOf(cause.getMessage()))
                    : new PlaitException(
                            "This standby of " + settings.label() + " has stopped. " + cause.getMessage(), cause);
        }
    }

    void close() {
        outcome.completeExceptionally(settings.closed());
        Threads.stop(thread, settings.timeout());
        follower.close();
    }

    private void poll() {
        long before = silenceNanos;
        silenceNanos = 0;
        if (!follower.catchUp()) {
            silenceNanos = before + Math.min(System.nanoTime() - lastPollNanos, MAX_SILENCE_PER_POLL_NANOS);
        }
        lastPollNanos = System.nanoTime();
        warnIfUnfit();
        if (takeOverAfter != null && silenceNanos >= takeOverAfter.toNanos()) {
            silenceNanos = 0;
            claim(true);
        }
    }

    /** The time to learn that it cannot take over is before the owner dies. */
    private void warnIfUnfit() {
        Catalog catalog = follower.replica().catalog();
        if (takeOverAfter != null && !catalog.equals(checked)) {
            checked = catalog;
            try {
                follower.checkCanOwn();
            } catch (TableDefinitionException e) {
                log.error(
                        "The standby of {} still serves reads, but could not take over: {}",
                        settings.label(),
                        e.getMessage());
            }
        }
    }

    private boolean claim(boolean onlyIfSilent) {
        if (!follower.claim(onlyIfSilent)) {
            return false;
        }
        follower.close();
        thread.shutdown();
        try {
            Owner owner = new Owner(settings, follower.replica(), streams);
            if (!outcome.complete(owner)) {
                owner.close();
            }
        } catch (RuntimeException e) {
            // The trees may hold writes that the log lacks, so they cannot follow it again.
            stop(e);
            throw e;
        }
        return true;
    }

    /** Returns what the work threw, if anything. */
    private @Nullable RuntimeException step(Runnable work) {
        try {
            if (!outcome.isDone()) {
                work.run();
            }
            return null;
        } catch (UnavailableException | StoreFullException | NotOwnerException e) {
            return e;
        } catch (RuntimeException e) {
            stop(e);
            return e;
        } catch (Error e) {
            stop(new PlaitException("It met an error (" + e + "). Open it again.", e));
            return null;
        }
    }

    private void stop(RuntimeException cause) {
        if (outcome.completeExceptionally(cause) && !(cause instanceof ClosedException)) {
            log.error("The standby of {} has stopped: {}", settings.label(), cause.getMessage());
        }
        thread.shutdown();
    }

    private void ask(Runnable work, long limitNanos) {
        check();
        try {
            Future<@Nullable RuntimeException> asked = thread.submit(() -> step(work));
            try {
                RuntimeException failure = asked.get(limitNanos, TimeUnit.NANOSECONDS);
                if (failure != null) {
                    throw failure;
                }
            } finally {
                asked.cancel(false);
            }
        } catch (RejectedExecutionException | CancellationException e) {
            // It has stopped, or is becoming the owner.
            outcome.handle((owner, failure) -> true).join();
        } catch (TimeoutException e) {
            throw new UnavailableException("The standby of " + settings.label() + " had not caught up after "
                    + settings.timeout().toMillis() + " ms. Check the store, or allow a longer timeout.");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedCallException("The thread was interrupted. A takeover that has begun goes on.");
        } catch (ExecutionException e) {
            throw Threads.unwrap(e);
        }
        check();
    }
}

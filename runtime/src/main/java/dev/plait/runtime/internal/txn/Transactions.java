package dev.plait.runtime.internal.txn;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.Transaction;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.object.Counters;
import dev.plait.runtime.internal.view.Snapshots;
import java.time.Clock;
import java.util.function.Function;
import java.util.function.Supplier;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Begins one client's transactions, and runs their bodies. */
@RequiredArgsConstructor
public final class Transactions {
    private static final ThreadLocal<@Nullable Attempt> CURRENT = new ThreadLocal<>();
    private final LogAccess log;
    private final Snapshots snapshots;
    private final Clock clock;
    final Counters counters;
    private volatile boolean closed;

    /** The clock of the client whose transaction this thread is in, or the system's. */
    public static Clock clockOfThread() {
        Attempt attempt = CURRENT.get();
        return attempt == null ? Clock.systemUTC() : attempt.owner.clock;
    }

    /** The calling thread's transaction, if it has one. */
    public @Nullable Attempt current() {
        Attempt attempt = CURRENT.get();
        if (attempt != null && attempt.owner != this) {
            if (attempt.owner.closed) {
                return null;
            }
            throw new PlaitException("This thread is in a transaction of another Plait client, which cannot cover this"
                    + " one's objects. Open them all through one client, or make this call outside the transaction.");
        }
        return attempt;
    }

    public Transaction begin() {
        return enterWithSnapshot(false);
    }

    public Transaction beginSnapshot() {
        return enterWithSnapshot(true);
    }

    /** Makes this the thread's transaction, as when a framework sets one aside and takes it up again. */
    public static void switchTo(@Nullable Attempt attempt) {
        CURRENT.set(attempt);
    }

    public <R extends @Nullable Object, E extends Throwable> R snapshot(Plait.Body<R, E> body) throws E {
        return runIn(enterWithSnapshot(true), body);
    }

    public static <R extends @Nullable Object> R outside(Supplier<R> body) {
        Attempt outer = CURRENT.get();
        CURRENT.set(null);
        try {
            return body.get();
        } finally {
            CURRENT.set(outer);
        }
    }

    /** Sets the thread's transaction aside meanwhile. The address is committed. */
    public <R extends @Nullable Object, E extends Throwable> R snapshotAt(long address, Plait.Body<R, E> body)
            throws E {
        Attempt outer = CURRENT.get();
        CURRENT.set(null);
        try {
            Scope scope = enter(true);
            scope.attempt.standAt(address);
            return runIn(scope, body);
        } finally {
            CURRENT.set(outer);
        }
    }

    /** Runs work as part of the thread's transaction, or as one that the statistics do not count. */
    public <R extends @Nullable Object> R within(Function<Attempt, R> work) {
        boolean own = current() == null;
        return this.<R, RuntimeException>transact(() -> {
            Attempt attempt = requireNonNull(current());
            if (own) {
                attempt.leaveUncounted();
            }
            return work.apply(attempt);
        });
    }

    public <R extends @Nullable Object, E extends Throwable> R transact(Plait.Body<R, E> body) throws E {
        if (current() != null) {
            return runIn(enter(false), body);
        }
        Retries retries = retries();
        while (true) {
            try {
                return runIn(retries.begin(), body);
            } catch (PlaitException e) {
                if (!retries.awaitNextAfter(e)) {
                    throw e;
                }
            }
        }
    }

    public Retries retries() {
        return new Retries(this, log);
    }

    public void afterCommit(Runnable work) {
        Attempt attempt = current();
        if (attempt == null) {
            Scope.runAfterCommit(work);
        } else {
            attempt.afterCommit.add(work);
        }
    }

    /** From now on, a transaction that was left open does not keep its thread from other clients. */
    public void close() {
        closed = true;
    }

    void end(Attempt attempt) {
        if (CURRENT.get() == attempt) {
            CURRENT.set(null);
        }
        attempt.release();
    }

    Scope enter(boolean readOnly) {
        Attempt attempt = current();
        if (attempt == null) {
            attempt = new Attempt(this, log, snapshots);
            CURRENT.set(attempt);
        }
        return new Scope(attempt, readOnly);
    }

    private Scope enterWithSnapshot(boolean readOnly) {
        Scope scope = enter(readOnly);
        try {
            scope.attempt.snapshot();
            return scope;
        } catch (RuntimeException | Error e) {
            scope.close();
            throw e;
        }
    }

    private static <R extends @Nullable Object, E extends Throwable> R runIn(Transaction scope, Plait.Body<R, E> body)
            throws E {
        try (scope) {
            R result = body.run();
            scope.commit();
            return result;
        }
    }
}

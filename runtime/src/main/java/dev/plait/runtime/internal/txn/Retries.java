package dev.plait.runtime.internal.txn;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.Transaction;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.internal.client.LogAccess;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The runs of one outermost transaction, for whoever loops over them. It belongs to that thread.
 *
 * <p>A refused transaction backs off for a random, growing time. After a few refusals it queues at the sequencer for a
 * turn on its keys instead and, if its keys keep changing, on its whole objects.
 */
public final class Retries {
    private static final int REFUSALS_BEFORE_TURN = 3;
    private static final int REFUSALS_BEFORE_WHOLE_TURN = 6;
    private static final long FIRST_BACK_OFF_NANOS = 100_000;
    private static final long MAX_BACK_OFF_NANOS = 20_000_000;
    private static final long MIN_HOLD_NANOS = 100_000_000;

    private final Transactions owner;
    private final LogAccess log;
    private final long deadline;
    private List<KeyHash> claims = List.of();
    private @Nullable Attempt last;
    private int runs;
    private long startNanos;
    private long longestNanos;

    Retries(Transactions owner, LogAccess log) {
        this.owner = owner;
        this.log = log;
        this.deadline = log.deadline();
    }

    /** Begins the next run, on a thread that is in no transaction. */
    public Transaction begin() {
        Scope scope = owner.enter(false);
        last = scope.attempt;
        runs++;
        try {
            if (!claims.isEmpty()) {
                scope.attempt.takeTurn(claims, MIN_HOLD_NANOS + 4 * longestNanos);
            }
        } catch (RuntimeException | Error e) {
            scope.close();
            throw e;
        }
        startNanos = log.nanos();
        return scope;
    }

    /** Whether another run should follow one that has ended, uncommitted, in this failure. If so, it waits until then. */
    public boolean awaitNextAfter(PlaitException failure) {
        Attempt attempt = requireNonNull(last);
        long now = log.nanos();
        if (now - deadline >= 0) {
            return false;
        } else if (failure instanceof TrimmedException trimmed) {
            // A snapshot that has left the history window is one more reason to run again.
            return attempt.hasSnapshot() && attempt.snapshot() <= trimmed.trimmedThrough();
        }
        if (!(failure instanceof ConflictException conflict) || !attempt.wasRefusedWith(conflict)) {
            return false;
        }
        longestNanos = Math.max(longestNanos, now - startNanos);
        // Others are already queueing if it had to yield, and backing off would only leave it behind them.
        if (!claims.isEmpty()
                || runs >= REFUSALS_BEFORE_TURN
                || conflict.reason() == ConflictException.Reason.YIELDED) {
            claims = attempt.claims(runs >= REFUSALS_BEFORE_WHOLE_TURN);
        }
        if (claims.isEmpty() || runs > REFUSALS_BEFORE_WHOLE_TURN) {
            // An interrupt ends the wait early, and the next run's first request reports it.
            long limit = Math.min(FIRST_BACK_OFF_NANOS << Math.min(runs - 1, 20), MAX_BACK_OFF_NANOS);
            log.pause(log.random().nextLong(limit));
        }
        return true;
    }
}

package dev.plait.txn.internal.engine;

import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.PlaitException;
import dev.plait.txn.internal.Threads;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of the serial order, which becomes durable as a whole. It is open until the next one begins, and is
 * <em>settled</em> once it is durable or has failed. Nothing commits in an epoch that has failed.
 */
public final class Epoch {

    final long number;

    /** The earlier epochs that snapshots had pinned when this one began, ascending. No more can join them. */
    final long[] pins;

    /** The tables and indexes that are complete at its end. */
    final Schema schema;

    final CompletableFuture<Epoch> settled = new CompletableFuture<>();

    /** Whether anything waits for it to close, sooner or later. */
    volatile boolean used;

    /** Whether a thread is blocked until it closes. */
    volatile boolean wanted;

    private final long owner;
    private final Runnable wakeCloser;
    private volatile @Nullable Failure failure;
    private volatile long address;

    Epoch(long number, long[] pins, Schema schema, long owner, Runnable wakeCloser) {
        this.schema = schema;
        this.number = number;
        this.pins = pins;
        this.owner = owner;
        this.wakeCloser = wakeCloser;
    }

    /** One that was read back from the log. */
    static Epoch replayed(long number, Schema schema) {
        Epoch epoch = new Epoch(number, new long[0], schema, 0, () -> {});
        epoch.release(0);
        return epoch;
    }

    public long number() {
        return number;
    }

    /** Once it is durable, an address through which the redo holds this epoch and no later one. */
    public long address() {
        return address;
    }

    synchronized void release(long logAddress) {
        address = logAddress;
        settled.complete(this);
    }

    synchronized void fail(Failure cause) {
        if (!settled.isDone()) {
            failure = cause;
            settled.complete(this);
        }
    }

    void checkNotFailed() {
        Failure cause = failure;
        if (cause != null) {
            throw cause.refusal();
        }
    }

    void markUsed() {
        if (!used) {
            used = true;
        }
    }

    /** Asks for it to be closed early. */
    void want() {
        if (!settled.isDone()) {
            if (!wanted) {
                wanted = true;
            }
            wakeCloser.run();
        }
    }

    /** Blocks until it is durable, or throws. The owner's watchdog bounds the wait. */
    public void await(boolean wrote) {
        want();
        try {
            settled.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw wrote ? unknown("the thread was interrupted.") : Threads.interrupted();
        } catch (ExecutionException e) {
            throw new IllegalStateException("An epoch never completes exceptionally.", e);
        }
        PlaitException problem = problem(wrote);
        if (problem != null) {
            throw problem;
        }
    }

    /** What a transaction of this settled epoch ends with, if not with its result. */
    @Nullable
    PlaitException problem(boolean wrote) {
        Failure cause = failure;
        if (cause == null) {
            return null;
        }
        return wrote && cause.inDoubt() ? unknown(cause.refusal().getMessage()) : cause.refusal();
    }

    private OutcomeUnknownException unknown(@Nullable String why) {
        return new OutcomeUnknownException(
                "The transaction may or may not become durable; give this exception's token to Database.outcome to find"
                        + " out. The wait ended because: " + why,
                new Token(owner, number).toString());
    }
}

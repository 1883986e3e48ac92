package dev.plait.runtime.internal.txn;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.PlaitException;
import dev.plait.runtime.Transaction;
import lombok.extern.slf4j.Slf4j;

/**
 * One level of a transaction. The outermost commits it. An inner one is a savepoint: if it ends without committing, its
 * writes and after-commit work are gone, and the outer one can go on.
 */
@Slf4j
final class Scope implements Transaction {
    final Attempt attempt;
    final boolean readOnly;
    private final Thread thread = Thread.currentThread();
    private final int writesBefore;
    private final int workBefore;
    private boolean open = true;

    Scope(Attempt attempt, boolean readOnly) {
        this.attempt = attempt;
        this.readOnly = readOnly || (!attempt.scopes.isEmpty() && attempt.isReadOnly());
        this.writesBefore = attempt.writeCount();
        this.workBefore = attempt.afterCommit.size();
        attempt.scopes.addLast(this);
    }

    @Override
    public void commit() {
        requireOpen();
        if (attempt.scopes.getLast() != this) {
            close();
            throw new PlaitException("A transaction that was begun inside this one is still open, so both were"
                    + " discarded. Begin each in a try-with-resources statement.");
        }
        open = false;
        attempt.scopes.removeLast();
        if (!attempt.scopes.isEmpty()) {
            return;
        }
        try {
            attempt.commit();
        } finally {
            attempt.owner.end(attempt);
        }
        attempt.afterCommit.forEach(Scope::runAfterCommit);
    }

    @Override
    public void afterCommit(Runnable work) {
        requireOpen();
        attempt.afterCommit.add(requireNonNull(work, "work"));
    }

    @Override
    public void close() {
        if (!open) {
            return;
        }
        requireOwnThread();
        while (open) {
            attempt.scopes.removeLast().open = false;
        }
        if (attempt.scopes.isEmpty()) {
            attempt.owner.end(attempt);
        } else {
            attempt.rollBackTo(writesBefore);
            attempt.afterCommit.subList(workBefore, attempt.afterCommit.size()).clear();
        }
    }

    /** An exception that reached the caller would tell it, wrongly, that nothing was written. */
    static void runAfterCommit(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException e) {
            log.error("Work registered with afterCommit failed. The transaction has committed.", e);
        }
    }

    private void requireOpen() {
        requireOwnThread();
        if (!open) {
            throw new PlaitException(
                    "This transaction is over: it has been committed, refused or closed. Begin another.");
        }
    }

    private void requireOwnThread() {
        if (!thread.equals(Thread.currentThread())) {
            throw new PlaitException("This transaction belongs to " + thread + ", and cannot be used from "
                    + Thread.currentThread() + ". Begin, use and end it on one thread.");
        }
    }
}

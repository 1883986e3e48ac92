package dev.plait.spring;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.Transaction;
import dev.plait.runtime.internal.engine.Engine;
import dev.plait.runtime.internal.txn.Attempt;
import dev.plait.runtime.internal.txn.Transactions;
import dev.plait.spring.internal.Runs;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.TransactionTimedOutException;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.CallbackPreferringPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.SmartTransactionObject;
import org.springframework.transaction.support.TransactionCallback;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Runs Spring's transactions as those of one client. They are strictly serializable whatever isolation is asked for, and a
 * read-only one is a snapshot.
 *
 * <p>After a conflict, a {@code @Transactional} method or a {@code TransactionTemplate}'s callback runs again, as the body of
 * {@link Plait#transact} does. Whoever calls {@link #commit} directly gets the {@code ConflictException} instead. Nothing
 * runs again after an {@link OutcomeUnknownException}.
 */
public final class PlaitTransactionManager extends AbstractPlatformTransactionManager
        implements CallbackPreferringPlatformTransactionManager {
    private final Plait plait;

    /** One transaction or savepoint. The innermost is bound to the thread, with the client as its key. */
    @RequiredArgsConstructor
    private static final class Level {
        final @Nullable Level outer;
        final Transaction scope;
        final Attempt attempt;
        final Runs runs;
        final int timeoutSeconds;
        boolean rollbackOnly;
        boolean ended;

        boolean isOverdue() {
            return timeoutSeconds >= 0
                    && System.nanoTime() - runs.startNanos() > TimeUnit.SECONDS.toNanos(timeoutSeconds);
        }
    }

    /** What one transactional call has begun or joined. */
    private static final class Handle implements SmartTransactionObject {
        @Nullable
        Level level;

        @Override
        public boolean isRollbackOnly() {
            return level != null && level.rollbackOnly;
        }
    }

    /** Spring tells synchronizations that the outcome is unknown only for its own exceptions. */
    private static final class UnknownOutcome extends TransactionSystemException {
        final OutcomeUnknownException original;

        UnknownOutcome(OutcomeUnknownException original) {
            super(String.valueOf(original.getMessage()), original);
            this.original = original;
        }
    }

    /** And that it was rolled back only for others. */
    private static final class Overdue extends PlaitException {
        Overdue(int seconds) {
            super("The transaction was not ready to commit within " + seconds
                    + " s, retries included. Nothing was written.");
        }
    }

    public PlaitTransactionManager(Plait plait) {
        this.plait = requireNonNull(plait, "plait");
        setNestedTransactionAllowed(true);
    }

    @Override
    public <T> @Nullable T execute(@Nullable TransactionDefinition given, TransactionCallback<T> callback) {
        TransactionDefinition definition = given == null ? TransactionDefinition.withDefaults() : given;
        Plait.Body<Optional<T>, RuntimeException> once = () -> Optional.ofNullable(runOnce(definition, callback));
        // A method's callback cannot be repeated. RetryingAdvice repeats the whole call.
        return (definition instanceof TransactionAttribute ? once.run() : Runs.repeat(definition, once)).orElse(null);
    }

    private <T> @Nullable T runOnce(TransactionDefinition definition, TransactionCallback<T> callback) {
        TransactionStatus status = getTransaction(definition);
        T result;
        try {
            result = callback.doInTransaction(status);
            if (definition instanceof TransactionAttribute rules && rollsBack(result, rules)) {
                status.setRollbackOnly();
            }
        } catch (Throwable e) {
            rollback(status);
            throw e;
        }
        try {
            commit(status);
        } catch (Overdue e) {
            throw new TransactionTimedOutException(String.valueOf(e.getMessage()));
        } catch (UnknownOutcome e) {
            throw e.original;
        }
        return result;
    }

    /** Spring applies the rules to a failed future only for managers that take no callback. */
    private static boolean rollsBack(@Nullable Object result, TransactionAttribute rules) {
        if (result instanceof Future<?> future && future.isDone()) {
            try {
                future.get();
            } catch (ExecutionException e) {
                return rules.rollbackOn(Objects.requireNonNullElse(e.getCause(), e));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
        return false;
    }

    @Override
    protected Object doGetTransaction() {
        Handle handle = new Handle();
        handle.level = (Level) TransactionSynchronizationManager.getResource(plait);
        if (transactions().current() != (handle.level == null ? null : handle.level.attempt)) {
            throw new IllegalTransactionStateException(
                    "This thread is in a transaction that Plait.transact, snapshot or"
                            + " begin started, and Spring cannot follow its commit. Start the outermost one with @Transactional"
                            + " or a TransactionTemplate.");
        }
        return handle;
    }

    @Override
    protected boolean isExistingTransaction(Object transaction) {
        return ((Handle) transaction).level != null;
    }

    /** A nested {@code begin} is Plait's savepoint. */
    @Override
    protected boolean useSavepointForNestedTransaction() {
        return false;
    }

    @Override
    protected void doBegin(Object transaction, TransactionDefinition definition) {
        Handle handle = (Handle) transaction;
        Transactions transactions = transactions();
        Runs runs = Runs.of(definition);
        Transaction scope = definition.isReadOnly()
                ? transactions.beginSnapshot()
                : handle.level == null ? runs.begin(transactions) : transactions.begin();
        handle.level = new Level(
                handle.level, scope, requireNonNull(transactions.current()), runs, determineTimeout(definition));
        bind(handle.level);
    }

    @Override
    protected Object doSuspend(Object transaction) {
        Handle handle = (Handle) transaction;
        Level suspended = requireNonNull(handle.level);
        handle.level = null;
        bind(null);
        Transactions.switchTo(null);
        return suspended;
    }

    @Override
    protected void doResume(@Nullable Object transaction, Object suspended) {
        Level level = (Level) suspended;
        bind(level);
        Transactions.switchTo(level.attempt);
    }

    @Override
    protected void doCommit(DefaultTransactionStatus status) {
        Level level = levelOf(status);
        // Marked during beforeCommit. Spring has seen that too, and tells the caller.
        if (level.rollbackOnly) {
            doRollback(status);
            return;
        } else if (level.isOverdue()) {
            throw new Overdue(level.timeoutSeconds);
        }
        end(level);
        try {
            level.scope.commit();
        } catch (OutcomeUnknownException e) {
            throw new UnknownOutcome(e);
        }
        level.runs.onCommitted();
    }

    @Override
    protected void doRollback(DefaultTransactionStatus status) {
        Level level = levelOf(status);
        end(level);
        level.scope.close();
    }

    @Override
    protected void doSetRollbackOnly(DefaultTransactionStatus status) {
        levelOf(status).rollbackOnly = true;
    }

    /** It is unbound at once, so that work after the commit begins a transaction of its own and joins no dead one. */
    private void end(Level level) {
        if (!level.ended) {
            level.ended = true;
            bind(level.outer);
        }
    }

    private void bind(@Nullable Level level) {
        TransactionSynchronizationManager.unbindResourceIfPossible(plait);
        if (level != null) {
            TransactionSynchronizationManager.bindResource(plait, level);
        }
    }

    private static Level levelOf(DefaultTransactionStatus status) {
        return requireNonNull(((Handle) status.getTransaction()).level);
    }

    /** Asked for late, so that a test's context can start with a mock. */
    private Transactions transactions() {
        if (plait instanceof Engine engine) {
            return engine.transactions();
        }
        throw new IllegalTransactionStateException("Transactions need a client from Plait.connect, and this is a "
                + plait.getClass().getName() + ". In a test, use plait.url=mem: instead of a mock.");
    }
}

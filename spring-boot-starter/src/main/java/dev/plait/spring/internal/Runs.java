package dev.plait.spring.internal;

import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.Transaction;
import dev.plait.runtime.internal.txn.Retries;
import dev.plait.runtime.internal.txn.Transactions;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionDefinition;

/**
 * The runs of one transactional method or callback, on one thread. It is repeated only if Plait's manager began an outermost
 * transaction for it, so one that joins another, or belongs to another manager, runs once.
 */
public final class Runs {
    private static final ThreadLocal<@Nullable Runs> INNERMOST = new ThreadLocal<>();

    private final TransactionDefinition definition;
    private final long startNanos = System.nanoTime();
    private @Nullable Retries retries;

    private Runs(TransactionDefinition definition) {
        this.definition = definition;
    }

    public static <R extends @Nullable Object, E extends Throwable> R repeat(
            TransactionDefinition definition, Plait.Body<R, E> body) throws E {
        Runs outer = INNERMOST.get();
        Runs runs = new Runs(definition);
        INNERMOST.set(runs);
        try {
            while (true) {
                try {
                    return body.run();
                } catch (PlaitException e) {
                    if (runs.retries == null || !runs.retries.awaitNextAfter(e)) {
                        throw e;
                    }
                }
            }
        } finally {
            INNERMOST.set(outer);
        }
    }

    /** The runs that are being repeated for this very definition, or else a single one. */
    @SuppressWarnings("ReferenceEquality") // Those of different methods may be equal.
    public static Runs of(TransactionDefinition definition) {
        Runs innermost = INNERMOST.get();
        return innermost != null && innermost.definition == definition ? innermost : new Runs(definition);
    }

    public long startNanos() {
        return startNanos;
    }

    public Transaction begin(Transactions transactions) {
        if (retries == null) {
            retries = transactions.retries();
        }
        return retries.begin();
    }

    /** What is thrown after a commit, as by a listener, must not cause another. */
    public void onCommitted() {
        retries = null;
    }
}

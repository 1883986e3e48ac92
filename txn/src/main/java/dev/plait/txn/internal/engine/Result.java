package dev.plait.txn.internal.engine;

import dev.plait.runtime.PlaitException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's future. Blocking on it, or on a stage that depends on it, closes its epoch early.
 *
 * @param <T> the result
 */
final class Result<T extends @Nullable Object> extends CompletableFuture<T> {
    private final Epoch epoch;

    private final Admission admission;

    Result(Epoch epoch, Admission admission) {
        this.admission = admission;
        this.epoch = epoch;
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new Result<>(epoch, admission);
    }

    @Override
    public T join() {
        beforeWaiting();
        return super.join();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        beforeWaiting();
        return super.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        beforeWaiting();
        return super.get(timeout, unit);
    }

    private void beforeWaiting() {
        if (!isDone() && Thread.currentThread() == admission.deliverer) {
            throw new PlaitException("A future's callback cannot wait for another future of its database, since one"
                    + " thread completes them all. That transaction is not undone. Use thenCompose, or transact.");
        }
        epoch.want();
    }
}

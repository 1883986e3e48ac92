package dev.plait.runtime.internal.client;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.thread.Lingering;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.PlaitException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;

/**
 * The answer to a request of the log client. It completes on the client's loop, so what is chained to it must be brief
 * and must not be application code. It always completes by its deadline, and fails only with a {@link PlaitException}.
 */
public final class Call<T> extends CompletableFuture<T> {
    private static final ThreadLocal<Lingering> LINGERING = ThreadLocal.withInitial(Lingering::new);

    private final Consumer<Call<?>> abandon;

    /** Takes the way to make the client give up on a call; that must complete it soon. */
    public Call(Consumer<Call<?>> abandon) {
        this.abandon = abandon;
    }

    /** Makes the client give the request up, as an interrupt of its caller would. */
    public void abandon() {
        abandon.accept(this);
    }

    /**
     * Blocks for the answer. An interrupt gives the request up and stays set: a write that was already sent then throws
     * {@link OutcomeUnknownException}, and anything else {@link InterruptedCallException}.
     */
    public T await() {
        var unused = isDone() || LINGERING.get().awaitBriefly(this::isDone);
        try {
            try {
                return get();
            } catch (InterruptedException e) {
                abandon.accept(this);
                Thread.currentThread().interrupt();
                return join();
            }
        } catch (ExecutionException | CompletionException e) {
            // The failure was made on the loop for this call alone; the caller's stack is the one worth showing.
            throw (PlaitException) requireNonNull(e.getCause()).fillInStackTrace();
        }
    }
}

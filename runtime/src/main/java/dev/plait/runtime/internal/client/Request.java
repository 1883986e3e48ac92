package dev.plait.runtime.internal.client;

import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.PlaitException;
import java.util.Collection;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A caller's wait for one answer. The caller makes it; from its submission on, the client's loop owns it. */
public final class Request<T> {
    private final Call<T> call;
    long deadline;
    boolean interrupted;

    /** Set while a write may have landed without this client knowing. */
    @Nullable
    WriteToken inDoubt;

    private @Nullable Collection<Request<?>> registry;

    /** Takes the way to tell the client that the caller was interrupted. */
    public Request(long deadline, Consumer<Request<?>> onInterrupt) {
        this.deadline = deadline;
        this.call = new Call<>(ignored -> onInterrupt.accept(this));
    }

    public Call<T> call() {
        return call;
    }

    /** Stays in the collection until it is done. */
    void join(Collection<Request<?>> open) {
        registry = open;
        open.add(this);
    }

    boolean isOpen() {
        return !call.isDone();
    }

    void complete(T result) {
        leave();
        call.complete(result);
    }

    /** Fails for a reason that says nothing about a write's fate, so one that is in doubt is reported as such. */
    void giveUp(PlaitException why) {
        leave();
        call.completeExceptionally(
                inDoubt == null
                        ? why
                        : new OutcomeUnknownException(
                                "The write may or may not have happened. " + why.getMessage()
                                        + " To find out, give this token to Log.outcome: " + inDoubt,
                                inDoubt.toString()));
    }

    private void leave() {
        if (registry != null) {
            registry.remove(this);
        }
    }
}

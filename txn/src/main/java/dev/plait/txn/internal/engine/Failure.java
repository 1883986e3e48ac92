package dev.plait.txn.internal.engine;

import dev.plait.runtime.PlaitException;
import java.util.function.Supplier;

/**
 * Why the transactions of an epoch are not released.
 *
 * @param reason makes each caller an exception of its own
 * @param inDoubt whether the epoch's writes may be in the log all the same, now or later
 */
public record Failure(Supplier<PlaitException> reason, boolean inDoubt) {
    public static Failure certain(Supplier<PlaitException> reason) {
        return new Failure(reason, false);
    }

    public static Failure doubtful(Supplier<PlaitException> reason) {
        return new Failure(reason, true);
    }

    /** For a call that has written nothing. */
    PlaitException refusal() {
        return reason.get();
    }
}

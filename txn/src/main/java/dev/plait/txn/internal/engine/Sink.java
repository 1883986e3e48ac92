package dev.plait.txn.internal.engine;

import dev.plait.runtime.PlaitException;
import dev.plait.txn.internal.codec.Output;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where closed epochs go. Only the epoch thread calls it, except for {@link #trouble}. */
public interface Sink {
    /** The sink can never be written again. */
    final class Stopped extends RuntimeException {
        final transient Failure failure;

        public Stopped(Failure failure) {
            super(null, null, false, false);
            this.failure = failure;
        }
    }

    /** Identifies this ownership in tokens. */
    long owner();

    /** Blocks until the epoch is durable and this process is known to have owned the database; returns an address. */
    long write(long epoch, List<Output> chunks);

    /** The last error that {@link #write} is still retrying after, if any. */
    @Nullable
    PlaitException trouble();
}

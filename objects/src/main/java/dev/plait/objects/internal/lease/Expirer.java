package dev.plait.objects.internal.lease;

import dev.plait.runtime.Plait;
import java.util.concurrent.TimeUnit;

/** Moves the leases' clock and ends those that have run out. One node runs it, though several at once would do no harm. */
public final class Expirer {
    private final LeaseTable table;

    // The clock has shown this since before then.
    private long clock;
    private long seenNanos;

    public Expirer(Plait plait) {
        table = new LeaseTable(plait);
        clock = table.clock();
        seenNanos = System.nanoTime();
    }

    /** To be called about twice in each {@link LeaseTable#MAX_STEP_MILLIS}. Returns whether there are leases; if not, it writes nothing. */
    public boolean step() {
        if (table.deadlines().isEmpty()) {
            return false;
        }
        clock = table.advance(clock, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - seenNanos));
        seenNanos = System.nanoTime();
        table.deadlines().forEach((id, deadline) -> {
            if (deadline <= clock) {
                table.expire(id, clock);
            }
        });
        return true;
    }
}

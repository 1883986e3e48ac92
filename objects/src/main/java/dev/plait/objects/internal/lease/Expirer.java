package dev.plait.objects.internal.lease;

import dev.plait.runtime.Plait;
import java.util.concurrent.TimeUnit;

/** Moves the leases' clock and ends those that have run out. One node runs it, though several at once would do no harm. */
public final class Expirer {
    private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(LeaseTable.MAX_STEP_MILLIS / 2);
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final LeaseTable table;

    // The clock has shown this since before then.
    private long clock;
    private long seenNanos;

    public Expirer(Plait plait) {
        table = new LeaseTable(plait);
        clock = table.clock();
        seenNanos = System.nanoTime();
    }

    /** Does what is due, and returns how long to wait. With no lease, it writes nothing. */
    public long step() {
        if (table.deadlines().isEmpty()) {
            return IDLE_NANOS;
        }
        clock = table.advance(clock, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - seenNanos));
        seenNanos = System.nanoTime();
        table.deadlines().forEach((id, deadline) -> {
            if (deadline <= clock) {
                table.expire(id, clock);
            }
        });
        return PERIOD_NANOS;
    }
}

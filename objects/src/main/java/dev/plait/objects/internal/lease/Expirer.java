package dev.plait.objects.internal.lease;

import dev.plait.objects.internal.map.Expiries;
import dev.plait.runtime.Plait;
import java.util.concurrent.TimeUnit;

/** Moves the leases' clock ends those that have run out, and removes expired map entries. One node runs it, though several at once would do no harm. */
public final class Expirer {
    private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(LeaseTable.MAX_STEP_MILLIS / 2);
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final LeaseTable table;
    private final Expiries entries;

    // The clock has shown this since before then.
    private long clock;
    private long seenNanos;

    public Expirer(Plait plait) {
        table = new LeaseTable(plait);
        entries = new Expiries(plait);
        clock = table.clock();
        seenNanos = System.nanoTime();
    }

    /** Does what is due, and returns how long to wait. With no lease, it writes nothing. */
    public long step() {
        boolean leases = !table.deadlines().isEmpty();
        if (leases) {
            tick();
        }
        return entries.step(System.currentTimeMillis(), table::isAlive) || leases ? PERIOD_NANOS : IDLE_NANOS;
    }

    private void tick() {
        clock = table.advance(clock, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - seenNanos));
        seenNanos = System.nanoTime();
        table.deadlines().forEach((id, deadline) -> {
            if (deadline <= clock) {
                table.expire(id, clock);
            }
        });
    }
}

package dev.plait.runtime.internal.view;

import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.Outcome;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongArray;
import lombok.RequiredArgsConstructor;
import lombok.experimental.Delegate;

/**
 * A log that counts this client's writes, so that a view which may be stale can tell whether it might miss one. Streams
 * share counters, which costs an unneeded round trip now and then and keeps nothing per stream.
 */
@RequiredArgsConstructor
public final class OwnWrites implements LogAccess {
    static final long IN_FLIGHT = -1;
    private static final int COUNTERS = 4096;

    @Delegate(types = LogAccess.class, excludes = Own.class)
    private final LogAccess log;

    private final AtomicLongArray begun = new AtomicLongArray(COUNTERS);
    private final AtomicLongArray ended = new AtomicLongArray(COUNTERS);

    @SuppressWarnings("UnusedMethod") // Lombok reads them.
    private interface Own {
        Call<Outcome> append(Proposal proposal, Map<String, Long> streamsRead, long deadline);

        Call<Outcome> append(Proposal proposal, long deadline);
    }

    /** The client itself, for what a {@link LogAccess} cannot do. Writes through it are not counted. */
    public LogAccess client() {
        return log;
    }

    @Override
    public Call<Outcome> append(Proposal proposal, Map<String, Long> streamsRead, long deadline) {
        List<Write> writes = proposal.writes();
        int[] counters = new int[writes.size()];
        Arrays.setAll(counters, i -> counterOf(writes.get(i).part().stream()));
        count(begun, counters);
        Call<Outcome> call;
        try {
            call = log.append(proposal, streamsRead, deadline);
        } catch (RuntimeException | Error e) {
            count(ended, counters);
            throw e;
        }
        var unused = call.whenComplete((outcome, failure) -> count(ended, counters));
        return call;
    }

    long begun(String stream) {
        return begun.get(counterOf(stream));
    }

    /** How many writes a read that is sent from now on is sure to cover, or {@link #IN_FLIGHT} if not all. */
    long settled(String stream) {
        long done = ended.get(counterOf(stream));
        return done == begun(stream) ? done : IN_FLIGHT;
    }

    private static void count(AtomicLongArray tally, int[] counters) {
        for (int counter : counters) {
            tally.incrementAndGet(counter);
        }
    }

    private static int counterOf(String stream) {
        return Math.floorMod(stream.hashCode(), COUNTERS);
    }
}

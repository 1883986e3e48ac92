package dev.plait.logunit.internal.store;

import dev.plait.protocol.internal.seam.Loop;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * Tells each kind of upkeep how long to rest after a step, so that it yields to clients and to more urgent upkeep. Nothing
 * ever waits for good. It belongs to the loop.
 */
@RequiredArgsConstructor
public final class Pace {
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    /** At fewer requests a second, clients leave the machine mostly idle. */
    private static final int BUSY_RATE = 500;

    /** The most urgent comes first. */
    @RequiredArgsConstructor
    public enum Task {
        /** Restoring the copy count, moving shards and repairing. Its steps are mostly waits for syncs. */
        COPYING(1),
        /** It is as much work as the writes make it, so putting it off would only fill the disk. */
        COMPACTION(0),
        SCRUBBING(19),
        COOLING(19);

        private final int restPerWork;
    }

    private final Loop loop;
    private final Map<Task, Long> lastSteps = new EnumMap<>(Task.class);
    private final long[] workedNanos = new long[Task.values().length];

    private long requests;
    private @Nullable Long countingSince;
    private boolean busy;

    /** Clients have asked for so much more. */
    public void onRequests(int count) {
        requests += count;
    }

    /** Notes a step that began then and has just ended, and returns how long the task has to rest. */
    @SuppressWarnings("EnumOrdinal")
    public long restAfter(Task task, long startNanos) {
        long now = loop.nanos();
        long worked = now - startNanos;
        workedNanos[task.ordinal()] += worked;
        lastSteps.put(task, now);
        if (task.restPerWork == 0) {
            return 0;
        }
        // A step that waited long for something else must not be paid for.
        long rest = isBusy(now) ? Math.min(worked, SECOND) * task.restPerWork : 0;
        boolean outranked = lastSteps.entrySet().stream()
                .anyMatch(other -> other.getKey().compareTo(task) < 0 && now - other.getValue() < SECOND);
        return outranked ? Math.max(rest, SECOND / 2) : rest;
    }

    private boolean isBusy(long now) {
        if (countingSince == null || now - countingSince >= SECOND / 10) {
            busy = countingSince != null && requests >= BUSY_RATE * ((double) (now - countingSince) / SECOND);
            countingSince = now;
            requests = 0;
        }
        return busy;
    }

    @SuppressWarnings("EnumOrdinal")
    public long workedNanos(Task task) {
        return workedNanos[task.ordinal()];
    }
}

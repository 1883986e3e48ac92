package dev.plait.runtime.internal.object;

import dev.plait.runtime.Statistics;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import lombok.extern.slf4j.Slf4j;

/** The totals of one client. */
@Slf4j
public final class Counters implements Statistics {
    private static final int MAX_ALARMS = 64;

    private final Deque<String> alarms = new ArrayDeque<>();
    public final LongAdder checkpoints = new LongAdder();
    public final LongAdder evictions = new LongAdder();
    public final LongAdder commits = new LongAdder();
    public final LongAdder conflicts = new LongAdder();
    final LongAdder entriesPlayed = new LongAdder();
    final LongAdder copies = new LongAdder();
    final LongAdder mutatorFailures = new LongAdder();

    @Override
    public long commits() {
        return commits.sum();
    }

    @Override
    public long conflicts() {
        return conflicts.sum();
    }

    @Override
    public long entriesPlayed() {
        return entriesPlayed.sum();
    }

    @Override
    public long copies() {
        return copies.sum();
    }

    @Override
    public long mutatorFailures() {
        return mutatorFailures.sum();
    }

    @Override
    public long checkpoints() {
        return checkpoints.sum();
    }

    @Override
    public long evictions() {
        return evictions.sum();
    }

    @Override
    public synchronized List<String> alarms() {
        return List.copyOf(alarms);
    }

    public synchronized void raise(String alarm) {
        if (!alarms.contains(alarm)) {
            log.error("{}", alarm);
            alarms.addLast(alarm);
        }
        if (alarms.size() > MAX_ALARMS) {
            alarms.removeFirst();
        }
    }

    @Override
    public String toString() {
        return "commits=" + commits + " conflicts=" + conflicts + " entriesPlayed=" + entriesPlayed + " copies="
                + copies + " mutatorFailures=" + mutatorFailures + " checkpoints=" + checkpoints + " evictions="
                + evictions;
    }
}

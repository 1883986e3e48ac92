package dev.plait.runtime.internal.object;

import dev.plait.runtime.Statistics;
import java.util.concurrent.atomic.LongAdder;

/** The totals of one client. */
public final class Counters implements Statistics {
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
    public String toString() {
        return "commits=" + commits + " conflicts=" + conflicts + " entriesPlayed=" + entriesPlayed + " copies="
                + copies + " mutatorFailures=" + mutatorFailures;
    }
}

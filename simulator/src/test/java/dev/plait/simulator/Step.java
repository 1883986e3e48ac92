package dev.plait.simulator;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** One call, or one attempt of a transaction, on lists that are known by a key. It appends its own number. */
final class Step {
    final long number;
    final Map<String, List<Long>> reads = new TreeMap<>();
    final Set<String> appends = new TreeSet<>();
    Operation.Fate fate = Operation.Fate.FAILED;

    /** It took effect between these two ticks. */
    long began;

    long ended = Long.MAX_VALUE;

    Step(long number, long began) {
        this.number = number;
        this.began = began;
    }

    /** Notes what a read gave, which must show the step's own append and agree with its earlier reads. */
    void saw(String key, List<Long> list) {
        List<Long> before = new ArrayList<>(list);
        if (appends.contains(key) && (before.isEmpty() || before.remove(before.size() - 1) != number)) {
            throw new Violation(this + " misses its own write in " + key + ": " + list);
        }
        if (!reads.computeIfAbsent(key, first -> before).equals(before)) {
            throw new Violation(this + " then read " + list + " in " + key);
        }
    }

    @Override
    public String toString() {
        return "step " + number + " (" + fate + ", appends " + appends + ", reads " + reads + ")";
    }
}

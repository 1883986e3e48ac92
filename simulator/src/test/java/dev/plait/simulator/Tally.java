package dev.plait.simulator;

import dev.plait.protocol.internal.entry.KeyHash;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** What many runs went through together. */
final class Tally {
    final Map<Fault, Integer> seedsWith = new EnumMap<>(Fault.class);
    final Set<Integer> sizes = new TreeSet<>();
    final Map<Feat, Long> feats = new EnumMap<>(Feat.class);
    long seeds;
    long digest;
    private long commits;
    private long epochChanges;

    void add(Simulation.Result result) {
        seeds++;
        commits += result.commits();
        epochChanges += result.epochChanges();
        digest = KeyHash.mix(digest + result.digest());
        sizes.add(result.nodes());
        result.feats().forEach((feat, count) -> feats.merge(feat, (long) count, Long::sum));
        result.faults().keySet().forEach(fault -> seedsWith.merge(fault, 1, Integer::sum));
    }

    double commitsEach() {
        return (double) commits / seeds;
    }

    double epochChangesEach() {
        return (double) epochChanges / seeds;
    }
}

package dev.plait.server.internal.node;

import dev.plait.protocol.internal.layout.Member;
import java.util.function.ToDoubleFunction;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.message.NodeMessage.Condition;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Gives shards to log units by rendezvous hashing: each shard ranks the nodes, and goes to the first few that serve. Chance
 * leaves some nodes with far more than others, so shards then pass from the fullest to the emptiest, stripes and partitions
 * apart. A node's share follows its quota, if all have one. That is done over the whole roster, and then the next
 * in rank stand in for the nodes that are away. So a node that fails moves only its own shards, and gets the same ones back.
 *
 * <p>Until a shard's chosen replicas all have it whole, its former ones stay replicas too. So a move never takes away a
 * complete copy, and draining a node is just a move.
 *
 * @param settled whether every shard is whole on all its chosen replicas
 */
record Placement(Map<NodeId, Long> shards, boolean settled) {
    /**
     * @param chosen the log units to choose among
     * @param serving all that may keep what they have
     */
    static Placement of(Layout old, List<Census.Report> chosen, List<Census.Report> serving) {
        long[] wanted = new long[chosen.size()];
if (chosen.size() <= old.copies()) {
    Arrays.fill(wanted, Shards.ALL);
} else {
    spread(old, chosen, wanted);
}
Map<NodeId, Long> shards = new TreeMap<>();
        long unsettled = 0;
        for (int i = 0; i < wanted.length; i++) {
            Condition node = chosen.get(i).condition();
            shards.put(chosen.get(i).id(), wanted[i]);
            unsettled |= wanted[i] & ~(node.epoch() == old.epoch() ? node.complete() : 0);
        }
        for (Census.Report node : serving) {
            shards.merge(node.id(), old.shardsOf(node.id()) & unsettled, (a, b) -> a | b);
        }
        return new Placement(shards, unsettled == 0);
    }

    private static void spread(Layout old, List<Census.Report> chosen, long[] wanted) {
    // A quota is known only while its node is up.
    boolean quotas = chosen.stream().allMatch(node -> node.condition().quotaBytes() > 0);
    ToDoubleFunction<Census.Report> weight = node -> quotas ? (double) node.condition().quotaBytes() : 1;
    double mean = chosen.stream().mapToDouble(weight).average().orElseThrow();
    Map<NodeId, Double> roster = new TreeMap<>();
    old.roster().stream()
            .filter(member -> member.logUnit() && member.standing() == Member.Standing.STAYING)
            .forEach(member -> roster.put(member.id(), mean));
    chosen.forEach(node -> roster.put(node.id(), weight.applyAsDouble(node)));

    List<NodeId> all = List.copyOf(roster.keySet());
    long[][] scores = scoresOf(all);
    long[] shares = new long[all.size()];
    fillUp(shares, scores, old.copies());
    double[] weights = roster.values().stream().mapToDouble(Double::doubleValue).toArray();
    for (long kind : new long[] {Shards.ALL_STRIPES, Shards.ALL_PARTITIONS}) {
        for (boolean moved = true; moved; ) {
            moved = passOne(kind, shares, weights, scores);
        }
    }
    List<NodeId> present = chosen.stream().map(Census.Report::id).toList();
    Arrays.setAll(wanted, i -> shares[all.indexOf(present.get(i))]);
    fillUp(wanted, scoresOf(present), old.copies());
}

/** By shard and node. The lowest ranks first. */
private static long[][] scoresOf(List<NodeId> nodes) {
    long[][] scores = new long[Shards.COUNT][nodes.size()];
    for (int shard = 0; shard < Shards.COUNT; shard++) {
        long salt = KeyHash.mix(shard + 1);
        Arrays.setAll(scores[shard], i -> KeyHash.mix(nodes.get(i).incarnation().getLeastSignificantBits() ^ salt));
    }
    return scores;
}

/** Gives each shard that is short of copies to the first in rank that lack it. */
private static void fillUp(long[] shares, long[][] scores, int copies) {
    for (int shard = 0; shard < Shards.COUNT; shard++) {
        for (int have = 0; have < copies; ) {
            int best = -1;
            have = 0;
            for (int i = 0; i < shares.length; i++) {
                if (Shards.contains(shares[i], shard)) {
                    have++;
                } else if (best < 0 || scores[shard][i] < scores[shard][best]) {
                    best = i;
                }
            }
            if (have++ < copies) {
                shares[best] |= 1L << shard;
            }
        }
    }
}

/** Makes the move that evens the loads most, unless none would leave its taker emptier than its giver was. */
private static boolean passOne(long kind, long[] wanted, double[] weights, long[][] scores) {
    double bestGain = 0;
    int giver = -1;
    int taker = -1;
    for (int from = 0; from < wanted.length; from++) {
        for (int to = 0; to < wanted.length; to++) {
            double gain = Long.bitCount(wanted[from] & kind) / weights[from] - (Long.bitCount(wanted[to] & kind) + 1) / weights[to];
            if (gain > bestGain && (wanted[from] & ~wanted[to] & kind) != 0) {
                bestGain = gain;
                giver = from;
                taker = to;
            }
        }
    }
    if (giver < 0) {
        return false;
    }
    int best = -1;
    for (long left = wanted[giver] & ~wanted[taker] & kind; left != 0; left &= left - 1) {
        int shard = Long.numberOfTrailingZeros(left);
        best = best < 0 || scores[shard][taker] < scores[best][taker] ? shard : best;
    }
    wanted[giver] ^= 1L << best;
    wanted[taker] ^= 1L << best;
    return true;
}


}

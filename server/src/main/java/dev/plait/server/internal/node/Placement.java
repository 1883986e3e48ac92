package dev.plait.server.internal.node;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.message.NodeMessage.Condition;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/**
 * Gives shards to log units by rendezvous hashing with bounded loads: each pair of a shard and a node has a rank, and the first
 * pairs are taken unless the node has its share already. Shares follow the quotas, if all have one. That is done over the whole
 * roster, and then the next in rank stand in for those that are away. So, where shares are equal, a node that fails moves only its own shards, and gets
 * the same ones back.
 *
 * <p>Until a shard's chosen replicas all have it whole, its former ones stay replicas too. So a move never takes away a
 * complete copy, and draining a node is just a move.
 *
 * @param settled whether every shard is whole on all its chosen replicas
 */
record Placement(Map<NodeId, Long> shards, boolean settled) {
    /**
     * @param members the next roster, with those that are away
     * @param chosen the log units to choose among
     * @param serving all that may keep what they have
     */
    static Placement of(Layout old, List<Member> members, List<Census.Report> chosen, List<Census.Report> serving) {
        Map<NodeId, Long> shards = new TreeMap<>();
        if (chosen.size() <= old.copies()) {
            chosen.forEach(node -> shards.put(node.id(), Shards.ALL));
        } else {
            spread(old.copies(), members, chosen, shards);
        }
        long unsettled = 0;
        for (Census.Report node : chosen) {
            Condition condition = node.condition();
            unsettled |=
                    shards.getOrDefault(node.id(), 0L) & ~(condition.epoch() == old.epoch() ? condition.complete() : 0);
        }
        for (Census.Report node : serving) {
            shards.merge(node.id(), old.shardsOf(node.id()) & unsettled, (a, b) -> a | b);
        }
        return new Placement(shards, unsettled == 0);
    }

    private static void spread(int copies, List<Member> members, List<Census.Report> chosen, Map<NodeId, Long> shards) {
        // A quota is known only while its node is up.
        boolean quotas = chosen.stream().allMatch(node -> node.condition().quotaBytes() > 0);
        ToDoubleFunction<Census.Report> weight =
                node -> quotas ? (double) node.condition().quotaBytes() : 1;
        double mean = chosen.stream().mapToDouble(weight).average().orElseThrow();
        Map<NodeId, Double> weights = new TreeMap<>();
        members.stream()
                .filter(member -> member.logUnit() && member.standing() == Member.Standing.STAYING)
                .forEach(member -> weights.put(member.id(), mean));
        chosen.forEach(node -> weights.put(node.id(), weight.applyAsDouble(node)));

        List<NodeId> roster = List.copyOf(weights.keySet());
        double total =
                weights.values().stream().mapToDouble(Double::doubleValue).sum();
        double[] fractions = weights.values().stream()
                .mapToDouble(one -> copies * one / total)
                .toArray();
        long[] pairs = ranked(roster);
        long[] taken = new long[roster.size()];
        for (int slack = 0; !fill(pairs, taken, copies, fractions, slack); ) {
            slack++;
        }
        List<NodeId> present = chosen.stream().map(Census.Report::id).toList();
        for (int i = 0; i < taken.length; i++) {
            fractions[i] = present.contains(roster.get(i)) ? 1 : 0;
            taken[i] *= (long) fractions[i];
        }
        var unused = fill(pairs, taken, copies, fractions, 0);
        present.forEach(node -> shards.put(node, taken[roster.indexOf(node)]));
    }

    /** Every pair, in order of rank, with its node's index in the second byte and its shard in the first. */
    private static long[] ranked(List<NodeId> nodes) {
        long[] pairs = new long[nodes.size() * Shards.COUNT];
        Arrays.setAll(pairs, i -> {
            int node = i / Shards.COUNT;
            int shard = i % Shards.COUNT;
            long rank = KeyHash.mix(nodes.get(node).incarnation().getLeastSignificantBits() ^ KeyHash.mix(shard + 1));
            return (rank << 16) | ((long) node << 8) | shard;
        });
        Arrays.sort(pairs);
        return pairs;
    }

    /** Lets each node have its fraction of the stripes and of the partitions, and so many more. Returns whether that was enough. */
    private static boolean fill(long[] pairs, long[] taken, int copies, double[] fractions, int slack) {
        int[] held = new int[Shards.COUNT];
        Arrays.setAll(held, shard -> (int)
                Arrays.stream(taken).filter(own -> Shards.contains(own, shard)).count());
        for (long pair : pairs) {
            int node = (int) (pair >> 8) & 0xff;
            int shard = (int) pair & 0xff;
            long kind = shard < Shards.STRIPES ? Shards.ALL_STRIPES : Shards.ALL_PARTITIONS;
            if (held[shard] < copies
                    && !Shards.contains(taken[node], shard)
                    && Long.bitCount(taken[node] & kind) < fractions[node] * Long.bitCount(kind) + slack) {
                taken[node] |= 1L << shard;
                held[shard]++;
            }
        }
        return Arrays.stream(held).allMatch(count -> count == copies);
    }
}

package dev.plait.server.internal.node;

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
 * Gives shards to log units by rendezvous hashing: each shard ranks the nodes, and goes to the first few that serve. A
 * node that comes or goes therefore moves only its own shards, and gets the same ones back.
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
        long[] scores = new long[chosen.size()];
        for (int shard = 0; shard < Shards.COUNT; shard++) {
            long salt = KeyHash.mix(shard + 1);
            Arrays.setAll(
                    scores, i -> KeyHash.mix(chosen.get(i).id().incarnation().getLeastSignificantBits() ^ salt));
            for (int i = 0; i < scores.length; i++) {
                wanted[i] |= rankOf(i, scores) < old.copies() ? 1L << shard : 0;
            }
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

    private static int rankOf(int node, long[] scores) {
        int rank = 0;
        for (int other = 0; other < scores.length; other++) {
            rank += scores[other] < scores[node] || (scores[other] == scores[node] && other < node) ? 1 : 0;
        }
        return rank;
    }
}

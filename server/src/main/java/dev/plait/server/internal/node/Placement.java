package dev.plait.server.internal.node;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.layout.Shards;
import java.util.ArrayList;
import java.util.Comparator;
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
        Map<NodeId, Long> shards = new TreeMap<>();
        long unsettled = 0;
        List<Census.Report> ranked = new ArrayList<>(chosen);
        for (int shard = 0; shard < Shards.COUNT; shard++) {
            long salt = KeyHash.mix(shard + 1);
            if (ranked.size() > old.copies()) {
                ranked.sort(Comparator.comparingLong(
                        node -> KeyHash.mix(node.id().incarnation().getLeastSignificantBits() ^ salt)));
            }
            for (Census.Report node : ranked.subList(0, Math.min(old.copies(), ranked.size()))) {
                shards.merge(node.id(), 1L << shard, (a, b) -> a | b);
                boolean whole = node.condition().epoch() == old.epoch()
                        && Shards.contains(node.condition().complete(), shard);
                unsettled |= whole ? 0 : 1L << shard;
            }
        }
        for (Census.Report node : serving) {
            shards.merge(node.id(), old.shardsOf(node.id()) & unsettled, (a, b) -> a | b);
        }
        return new Placement(shards, unsettled == 0);
    }
}

package dev.plait.server.internal.node;

import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.seam.Endpoint;
import java.util.Comparator;
import java.util.List;

/**
 * How a node takes part in a cluster.
 *
 * @param address where the other nodes and the clients reach it
 * @param seeds the founding nodes; may be empty if the layout store is the user's own
 * @param copies the replicas of each shard, from 2; it counts only on the node that founds the cluster
 * @param copyBytesPerSecond the most that it takes from others while it catches up
 */
public record ClusterConfig(
        Endpoint address,
        List<Endpoint> seeds,
        boolean sequencer,
        boolean logUnit,
        int copies,
        long copyBytesPerSecond) {
    public static final int DEFAULT_COPIES = 3;
    public static final long DEFAULT_COPY_BYTES_PER_SECOND = 64 << 20;

    public ClusterConfig {
        seeds = seeds.stream()
                .distinct()
                .sorted(Comparator.comparing(Endpoint::toString))
                .toList();
        if (copies < 2
                || copies > Layout.MAX_NODES
                || seeds.size() > Layout.MAX_NODES
                || copyBytesPerSecond < 1
                || !(sequencer || logUnit)) {
            throw new IllegalArgumentException("A node needs a role, a positive copy rate, 2 to " + Layout.MAX_NODES
                    + " copies and at most as many seeds.");
        }
    }
}

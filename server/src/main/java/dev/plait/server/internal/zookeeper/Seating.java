package dev.plait.server.internal.zookeeper;

import dev.plait.protocol.internal.seam.Endpoint;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * What a layout says about who should vote.
 *
 * @param founders how many seeds founded the cluster
 * @param known every node that has not been removed
 * @param staying those that are not leaving either, up or down: they keep a vote that they have
 * @param serving those that are also in the epoch, in an order that all nodes share: they may be given one
 */
record Seating(UUID cluster, int founders, List<Endpoint> known, List<Endpoint> staying, List<Endpoint> serving) {
    static final int MAX_VOTERS = 7;
    private static final int MIN_VOTERS = 3;

    /** The nodes that should vote, given those that do. */
    List<Endpoint> wanted(Voters voters) {
        List<Endpoint> wanted = Stream.concat(voters.nodes().stream().filter(staying::contains), serving.stream())
                .distinct()
                .limit(Math.min(Math.max(founders, MIN_VOTERS), MAX_VOTERS))
                .toList();
        return wanted.isEmpty() ? voters.nodes() : wanted;
    }
}

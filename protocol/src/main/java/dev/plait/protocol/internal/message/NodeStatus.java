package dev.plait.protocol.internal.message;

import dev.plait.protocol.internal.layout.Member;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What an operator sees of a store, through one node.
 *
 * @param fullReason why writes are refused, or null if they are not
 * @param copies the fewest complete replicas that any shard has
 * @param nodes the roster; empty for a node that stands alone
 */
public record NodeStatus(
        UUID cluster,
        long epoch,
        long mark,
        long diskBytes,
        long connections,
        @Nullable String fullReason,
        int copies,
        List<MemberStatus> nodes) {

    /**
     * One node of a cluster. The numbers of a node that is down are 0.
     *
     * @param sequencer whether it is the sequencer of this epoch
     * @param shards the {@code Shards} of which it is a replica
     * @param missingAddresses how much of the log it has yet to copy
     */
    public record MemberStatus(
            Member member, State state, boolean sequencer, long shards, long missingAddresses, long diskBytes) {}

    /** A constant's position is its code on the wire. */
    public enum State {
        SERVING,
        /** It serves, and copies what it missed. */
        CATCHING_UP,
        /** It is up, but has left its epoch, or has yet to stay connected to all the others for long enough. */
        WAITING,
        SLOW,
        FULL,
        DOWN
    }
}

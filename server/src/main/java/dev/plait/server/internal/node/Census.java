package dev.plait.server.internal.node;

import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.Message.PeerHello;
import dev.plait.protocol.internal.message.NodeMessage.Condition;
import dev.plait.protocol.internal.message.NodeMessage.Presence;
import dev.plait.protocol.internal.seam.Loop;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * What a node knows of the others' health, from their presences. Owned by the node's loop.
 *
 * <p>A node is <em>up</em> while it echoes recent presences, which fails for one that is dead, frozen, cut off in either
 * direction or behind a slow network. One that was dropped has to stay well for a time before it is taken back, and that
 * time doubles with each drop, so a node that comes and goes costs ever fewer epochs.
 */
@RequiredArgsConstructor
final class Census {
    static final long SILENCE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long PROBATION_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int MAX_DOUBLINGS = 5;
    private static final long PARDON_NANOS = TimeUnit.MINUTES.toNanos(5);

    /**
     * A node that is up.
     *
     * @param proven whether it may be given a seat
     * @param steady whether it has been well for so long that its connections are all made
     */
    record Report(Member member, Condition condition, boolean proven, boolean steady) {
        NodeId id() {
            return member.id();
        }

        boolean talksWith(Report other) {
            return id().equals(other.id())
                    || (condition.reaches().contains(other.id())
                            && other.condition.reaches().contains(id()));
        }
    }

    private static final class Known {
        @Nullable
        PeerHello hello;

        @Nullable
        Presence presence;

        long run;
        int drops;
        long droppedNanos;
        long unwellNanos;
    }

    private final Loop loop;
    private final Map<NodeId, Known> records = new TreeMap<>();

    private Known recordOf(NodeId node) {
        return records.computeIfAbsent(node, id -> new Known());
    }

    void onConnected(PeerHello hello) {
        Known node = recordOf(hello.member().id());
        node.hello = hello;
        // A restart is likely to have mended whatever it was.
        node.drops = node.run == hello.run() ? node.drops : Math.min(node.drops, 1);
        node.run = hello.run();
        node.unwellNanos = loop.nanos();
    }

    void onLost(NodeId id) {
        Known node = recordOf(id);
        node.presence = null;
        node.unwellNanos = loop.nanos();
    }

    /** Returns whether it deserves an answer at once, since the two are not yet known to reach each other. */
    boolean onPresence(NodeId from, Presence presence) {
        Known node = recordOf(from);
        Presence before = node.presence;
        node.presence = presence;
        return before == null || (before.echoNanos() == null && presence.echoNanos() != null);
    }

    /** Forgets the nodes that never joined and are gone, and notes which the epoch has dropped. */
    void onLayout(@Nullable Layout old, Layout next) {
        records.entrySet()
                .removeIf(node -> next.member(node.getKey()) == null
                        && node.getValue().presence == null
                        && loop.nanos() - node.getValue().unwellNanos > PARDON_NANOS);
        for (NodeId id : old == null || !old.isFormed() ? List.<NodeId>of() : old.members()) {
            if (!next.hasSeat(id)) {
                Known node = recordOf(id);
                node.drops = node.drops > 0 && loop.nanos() - node.droppedNanos < PARDON_NANOS ? node.drops + 1 : 1;
                node.droppedNanos = loop.nanos();
                node.unwellNanos = loop.nanos();
            }
        }
    }

    /** Starts the probation again for all but these. */
    void noteWell(Collection<NodeId> well) {
        records.forEach((id, node) ->
                node.unwellNanos = well.contains(id) || node.presence == null ? node.unwellNanos : loop.nanos());
    }

    /** The nodes that have been connected, whether or not they still are. */
    List<NodeId> known() {
        return List.copyOf(records.keySet());
    }

    @Nullable
    Long echoFor(NodeId id) {
        Presence presence = recordOf(id).presence;
        return presence == null ? null : presence.sentNanos();
    }

    /** The other nodes that are up, by id. */
    List<Report> up() {
        long now = loop.nanos();
        List<Report> up = new ArrayList<>();
        for (Known node : records.values()) {
            Long echo = node.presence == null ? null : node.presence.echoNanos();
            if (node.hello != null && node.presence != null && echo != null && now - echo < SILENCE_NANOS) {
                long probation = node.drops == 0 ? 0 : PROBATION_NANOS << Math.min(node.drops - 1, MAX_DOUBLINGS);
                up.add(new Report(
                        node.hello.member(),
                        node.presence.condition(),
                        now - node.unwellNanos >= probation,
                        now - node.unwellNanos >= 2 * SILENCE_NANOS));
            }
        }
        return up;
    }
}

package dev.plait.server.internal.node;

import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.layout.Member.Standing;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.message.Message.Site;
import dev.plait.protocol.internal.message.NodeMessage.Condition;
import dev.plait.protocol.internal.message.NodeStatus.MemberStatus;
import dev.plait.protocol.internal.message.NodeStatus.State;
import dev.plait.server.internal.node.Census.Report;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/** The cluster's nodes as operators and clients see them. */
final class Roster {
    private static final int SHORT_ID = 8;

    private Roster() {}

    /** In a small cluster the sequencer has every entry, and writing through it saves two hops. */
    static List<Site> sites(Layout layout, NodeId self) {
        boolean small = layout.shardsOf(layout.sequencer()) == Shards.ALL;
        List<Site> sites = new ArrayList<>();
        for (Member member : layout.isAlone() ? List.<Member>of() : layout.roster()) {
            long shards = layout.shardsOf(member.id());
            boolean appender = small ? member.id().equals(layout.sequencer()) : shards != 0;
            if (member.standing() != Standing.REMOVED) {
                sites.add(new Site(member.address(), shards, member.id().equals(self), appender));
            }
        }
        return sites;
    }

    static List<MemberStatus> statuses(Layout layout, List<Report> up) {
        Map<NodeId, MemberStatus> nodes = new LinkedHashMap<>();
        for (Member member : layout.roster()) {
            nodes.put(
                    member.id(),
                    new MemberStatus(
                            member,
                            State.DOWN,
                            member.id().equals(layout.sequencer()),
                            layout.shardsOf(member.id()),
                            0,
                            0));
        }
        for (Report node : up) {
            Condition condition = node.condition();
            long shards = layout.shardsOf(node.id());
            State state = condition.fullReason() != null || condition.overQuota()
                    ? State.FULL
                    : Plan.isSlow(node, up, layout)
                            ? State.SLOW
                            : !layout.hasSeat(node.id()) || (condition.retired() && condition.epoch() == layout.epoch())
                                    ? State.WAITING
                                    : (shards & ~condition.complete()) != 0 || condition.epoch() != layout.epoch()
                                            ? State.CATCHING_UP
                                            : State.SERVING;
            Member member = Objects.requireNonNullElse(layout.member(node.id()), node.member());
            nodes.put(
                    node.id(),
                    new MemberStatus(
                            member,
                            state,
                            node.id().equals(layout.sequencer()),
                            shards,
                            condition.missingAddresses(),
                            condition.diskBytes()));
        }
        return nodes.values().stream()
                .sorted(Comparator.comparing(node -> node.member().address().toString()))
                .toList();
    }

    static String quotaReason(String who, long quotaBytes) {
        return who + " has reached its disk quota of " + (quotaBytes >> 20)
                + " MiB. Raise it, or remove data, whose space"
                + " comes back once the history window and every snapshot have passed it.";
    }

    /** The fewest complete replicas that any shard has. */
    static int copies(List<Report> up) {
        return IntStream.range(0, Shards.COUNT)
                .map(shard -> (int) up.stream()
                        .filter(node -> Shards.contains(node.condition().complete(), shard))
                        .count())
                .min()
                .orElseThrow();
    }

    /** The node with this address or id, if the cluster can do without it. The exception's message is for the user. */
    static Member toRemove(Layout layout, List<Report> up, Set<NodeId> leaving, String name) {
        String wanted = name.strip().toLowerCase(Locale.ROOT);
        Member found = layout.roster().stream()
                .filter(member -> member.address().toString().equalsIgnoreCase(wanted)
                        || (wanted.length() >= SHORT_ID
                                && member.id().incarnation().toString().startsWith(wanted)))
                .min(Comparator.comparing(Member::standing))
                .orElseThrow(() -> new IllegalArgumentException(
                        "The cluster has no node with that address or id. See plait status."));
        List<Member> rest = up.stream()
                .map(node -> layout.member(node.id()))
                .filter(member -> member != null
                        && member.standing() == Standing.STAYING
                        && !member.equals(found)
                        && !leaving.contains(member.id()))
                .toList();
        if (found.standing() == Standing.STAYING && !Plan.suffice(layout, rest)) {
            throw new IllegalArgumentException(
                    "Without " + found.address() + " the nodes that are up would not be a sequencer and "
                            + layout.minCopies() + " log units. Add a node first.");
        }
        return found;
    }
}

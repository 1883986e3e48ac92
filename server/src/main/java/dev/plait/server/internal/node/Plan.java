package dev.plait.server.internal.node;

import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.layout.Member.Standing;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.server.internal.node.Census.Report;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Who should serve the next epoch, given who is up. It is a matter of availability alone: any valid layout is safe.
 *
 * @param layout the roles, still with the old epoch's number
 * @param settled whether no shard is on the move
 */
record Plan(Layout layout, boolean settled) {
    /** A disk is slow only beside others that are this many times quicker; if all are slow, dropping one gains nothing. */
    private static final int SLOW_FACTOR = 4;

    /**
     * Takes the nodes that are well if they are enough, and worse ones otherwise. Returns null if all are not enough.
     *
     * @param leaving the nodes that an operator has asked to remove
     */
    static @Nullable Plan of(Layout old, List<Report> up, Set<NodeId> leaving) {
        List<Report> willing = up.stream()
                .filter(node -> !node.condition().stopping() && standingOf(old, node.id(), leaving) != Standing.REMOVED)
                .toList();
        List<Predicate<Report>> standards = List.of(
                node -> isWell(node, up, old) && (node.proven() || old.hasSeat(node.id())),
                node -> isWell(node, up, old),
                node -> !isSlow(node, up, old),
                node -> true);
        for (Predicate<Report> standard : standards) {
            List<Report> fit = willing.stream().filter(standard).toList();
            List<Report> team = connected(old, fit, true);
            if (team.size() < fit.size()) {
                // A member gives way only to more nodes than it makes up for, or if there is no other way.
                List<Report> other = connected(old, fit, false);
                boolean larger = other.size() > team.size()
                        && other.stream().allMatch(node -> node.steady() || old.hasSeat(node.id()));
                team = suffices(old, other) && (larger || !suffices(old, team)) ? other : team;
            }
            if (suffices(old, team)) {
                return forTeam(old, team, up, leaving);
            }
        }
        return null;
    }

    private static boolean suffices(Layout old, List<Report> team) {
        return suffice(old, team.stream().map(Report::member).toList());
    }

    static boolean suffice(Layout old, List<Member> team) {
        return team.stream().filter(Member::logUnit).count() >= old.minCopies()
                && team.stream().anyMatch(Member::sequencer);
    }

    static boolean isWell(Report node, List<Report> up, Layout layout) {
        return !isSlow(node, up, layout) && node.condition().fullReason() == null;
    }

    static boolean isSlow(Report node, List<Report> up, Layout layout) {
        long lag = node.condition().lagMillis();
        return lag > 0
                && up.stream()
                                        .filter(other -> layout.shardsOf(other.id()) != 0
                                                && other.condition().lagMillis() * SLOW_FACTOR < lag)
                                        .count()
                                * 2
                        > layout.replicasOf(Shards.ALL).size();
    }

    /** Nodes that all talk with each other, chosen greedily from the best connected. */
    private static List<Report> connected(Layout old, List<Report> nodes, boolean seatedFirst) {
        List<Report> ranked = new ArrayList<>(nodes);
        Map<NodeId, Long> degrees = new TreeMap<>();
        nodes.forEach(node ->
                degrees.put(node.id(), nodes.stream().filter(node::talksWith).count()));
        ranked.sort(Comparator.<Report, Boolean>comparing(node -> seatedFirst && !old.hasSeat(node.id()))
                .thenComparingLong(node -> -degrees.getOrDefault(node.id(), 0L))
                .thenComparing(node -> !node.id().equals(old.sequencer()))
                .thenComparing(Report::id));
        long vacancies = Layout.MAX_NODES
                - old.roster().stream()
                        .filter(m -> m.standing() != Standing.REMOVED)
                        .count();
        List<Report> team = new ArrayList<>();
        for (Report node : ranked) {
            if (team.stream().allMatch(node::talksWith) && (old.member(node.id()) != null || vacancies-- > 0)) {
                team.add(node);
            }
        }
        team.sort(Comparator.comparing(Report::id));
        return team;
    }

    private static Plan forTeam(Layout old, List<Report> team, List<Report> up, Set<NodeId> leaving) {
        List<Report> staying = team.stream()
                .filter(node -> standingOf(old, node.id(), leaving) == Standing.STAYING)
                .toList();
        boolean canDrain = suffices(old, staying);
        List<Report> chosen = canDrain ? staying : team;
        Placement placement =
                Placement.of(old, roster(old, team, up, leaving, false), logUnits(chosen), logUnits(team));
        List<Layout.Seat> seats = new ArrayList<>();
        for (Report node : team) {
            long shards = placement.shards().getOrDefault(node.id(), 0L);
            if (shards != 0 || chosen.contains(node)) {
                seats.add(new Layout.Seat(node.id(), shards));
            }
        }
        NodeId sequencer = chosen.stream()
                .map(Report::member)
                .filter(Member::sequencer)
                .min(Comparator.comparing(Member::logUnit)
                        .thenComparing(member -> !member.id().equals(old.sequencer())))
                .orElseThrow()
                .id();
        List<Member> roster = roster(old, team, up, leaving, canDrain && placement.settled());
        return new Plan(old.with(roster, sequencer, seats), placement.settled());
    }

    /** A node that is down while another serves at its address has been wiped, or replaced, and is forgotten. */
    private static List<Member> roster(
            Layout old, List<Report> team, List<Report> up, Set<NodeId> leaving, boolean drained) {
        Map<NodeId, Member> roster = new TreeMap<>();
        for (Member member : old.roster()) {
            boolean superseded = member.standing() != Standing.REMOVED
                    && up.stream().noneMatch(node -> node.id().equals(member.id()))
                    && team.stream().anyMatch(node -> node.member().address().equals(member.address()));
            if (!superseded) {
                roster.put(member.id(), member);
            }
        }
        team.forEach(node -> roster.put(node.id(), node.member()));
        roster.replaceAll((id, member) -> {
            Standing standing = standingOf(old, id, leaving);
            return member.with(standing == Standing.LEAVING && drained ? Standing.REMOVED : standing);
        });
        return List.copyOf(roster.values());
    }

    private static Standing standingOf(Layout old, NodeId node, Set<NodeId> leaving) {
        Member member = old.member(node);
        Standing standing = member == null ? Standing.STAYING : member.standing();
        return standing == Standing.STAYING && leaving.contains(node) ? Standing.LEAVING : standing;
    }

    private static List<Report> logUnits(List<Report> nodes) {
        return nodes.stream().filter(node -> node.member().logUnit()).toList();
    }

    /** Whether it is worth an epoch. Former replicas are let go all at once, not shard by shard. */
    boolean improvesOn(Layout old) {
        return !layout.members().equals(old.members())
                || !layout.roster().equals(old.roster())
                || !layout.sequencer().equals(old.sequencer())
                || layout.seats().stream().anyMatch(seat -> (seat.shards() & ~old.shardsOf(seat.node())) != 0)
                || (settled && !layout.seats().equals(old.seats()));
    }
}

package dev.plait.protocol.internal.layout;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.seam.Endpoint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The roles of one epoch, and where every earlier epoch ended. Epoch 0 is the empty log before the first start.
 *
 * @param seeds the founding nodes' addresses
 * @param copies how many replicas a shard should have; 1 means a node that stands alone
 * @param seats the nodes that serve in this epoch
 * @param ends the last address of each earlier epoch, by epoch; what an epoch wrote beyond its end is void
 * @param commitMillis no earlier epoch gave out a later commit time
 */
public record Layout(
        UUID cluster,
        List<Endpoint> seeds,
        List<Member> roster,
        int copies,
        NodeId sequencer,
        List<Seat> seats,
        List<Long> ends,
        long commitMillis) {
    /** The most nodes, not counting removed ones. Every node talks to every other. */
    public static final int MAX_NODES = 64;

    private static final int FORMAT_VERSION = 1;

    /** A serving node, which is a destination of every entry in these {@link Shards}. */
    public record Seat(NodeId node, long shards) {}

    /** A store of one node, which takes that node's id as its own. */
    public static Layout alone(Member only) {
        NodeId id = only.id();
        return new Layout(
                id.incarnation(), List.of(), List.of(only), 1, id, List.of(new Seat(id, Shards.ALL)), List.of(), 0);
    }

    /** The same epoch of a node that stood alone, as the first of a cluster. Nobody serves it. */
    public Layout founding(Member founder, List<Endpoint> founders, int wantedCopies) {
        return new Layout(cluster, founders, List.of(founder), wantedCopies, sequencer, seats, ends, commitMillis);
    }

    public long epoch() {
        return ends.size();
    }

    public boolean isAlone() {
        return copies == 1;
    }

    /** Whether a cluster has been formed, as opposed to a node standing alone or about to found one. */
    public boolean isFormed() {
        return seats.size() > 1;
    }

    /** Nothing is acknowledged with fewer copies. */
    public int minCopies() {
        return Math.min(copies, 2);
    }

    /** The last address of an epoch, which is unbounded for one that has not ended. */
    public long endOf(long epoch) {
        return epoch < ends.size() ? ends.get((int) epoch) : Long.MAX_VALUE;
    }

    /** The mark with which this epoch begins. */
    public long startMark() {
        return ends.isEmpty() ? 0 : ends.get(ends.size() - 1);
    }

    public Set<NodeId> members() {
        Set<NodeId> members = new LinkedHashSet<>();
        seats.forEach(seat -> members.add(seat.node));
        return members;
    }

    public boolean hasSeat(NodeId node) {
        for (Seat seat : seats) {
            if (seat.node.equals(node)) {
                return true;
            }
        }
        return false;
    }

    public long shardsOf(NodeId node) {
        for (Seat seat : seats) {
            if (seat.node.equals(node)) {
                return seat.shards;
            }
        }
        return 0;
    }

    /** The shards for which the node is the one replica that does what only one should. */
    public long dutyOf(NodeId node) {
        long duty = 0;
        for (int shard = 0; shard < Shards.COUNT; shard++) {
            List<NodeId> replicas = replicasOf(1L << shard);
            duty |= replicas.get(shard % replicas.size()).equals(node) ? 1L << shard : 0;
        }
        return duty;
    }

    /** The nodes that have any of the shards. */
    public List<NodeId> replicasOf(long shards) {
        return seats.stream()
                .filter(seat -> (seat.shards & shards) != 0)
                .map(Seat::node)
                .toList();
    }

    public @Nullable Member member(NodeId node) {
        for (Member member : roster) {
            if (member.id().equals(node)) {
                return member;
            }
        }
        return null;
    }

    /** The nodes' addresses, for a message. */
    public String describe(Collection<NodeId> nodes) {
        return roster.stream()
                .filter(member -> nodes.contains(member.id()))
                .map(member -> member.address().toString())
                .sorted()
                .collect(Collectors.joining(", "));
    }

    /** Other roles in the same epoch: a plan, to be finished with {@link #next}. */
    public Layout with(List<Member> nextRoster, NodeId nextSequencer, List<Seat> nextSeats) {
        return new Layout(cluster, seeds, nextRoster, copies, nextSequencer, nextSeats, ends, commitMillis);
    }

    /** These roles in the next epoch. It is checked here, since a bad layout in the store would stop the log for good. */
    public Layout next(long end, long lastCommitMillis) {
        boolean valid =
                end >= startMark() && hasSeat(sequencer) && seats.stream().allMatch(s -> member(s.node) != null);
        for (int shard = 0; shard < Shards.COUNT; shard++) {
            valid &= replicasOf(1L << shard).size() >= minCopies();
        }
        if (!valid) {
            throw new IllegalStateException("No epoch can begin at " + end + " with " + this);
        }
        List<Long> longer = new ArrayList<>(ends);
        longer.add(end);
        return new Layout(
                cluster,
                seeds,
                roster,
                copies,
                sequencer,
                seats,
                List.copyOf(longer),
                Math.max(commitMillis, lastCommitMillis));
    }

    /** A version and then the fields in order. Each list begins with its length, and each end counts from the last. */
    public byte[] encode() {
        ByteWriter out = new ByteWriter().varLong(FORMAT_VERSION).uuid(cluster);
        out.list(seeds, (to, seed) -> seed.write(to)).list(roster, (to, member) -> member.write(to));
        sequencer.write(out.varLong(copies));
        out.list(seats, (to, seat) -> to.uuid(seat.node.incarnation()).varLong(seat.shards));
        out.varLong(ends.size());
        long previous = 0;
        for (long end : ends) {
            out.varLong(end - previous);
            previous = end;
        }
        return out.varLong(commitMillis).toArray();
    }

    public static Layout decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes);
        long version = in.varLong();
        if (version != FORMAT_VERSION) {
            throw new MalformedException("layout format " + version + ", where this Plait reads " + FORMAT_VERSION);
        }
        long[] end = {0};
        Layout layout = new Layout(
                in.uuid(),
                in.list(Endpoint::read),
                in.list(Member::read),
                in.varInt(MAX_NODES),
                NodeId.read(in),
                in.list(from -> new Seat(NodeId.read(from), from.varLong())),
                in.list(from -> end[0] += from.varLong()),
                in.varLong());
        in.expectEnd();
        return layout;
    }

    /** The same for a node that listens for no other. */
    public static Layout alone(NodeId id) {
        return alone(new Member(id, new Endpoint("alone", 0), true, true, Member.Standing.STAYING));
    }
}

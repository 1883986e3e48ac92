package dev.plait.server.internal.node;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.layout.Ranges;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.message.NodeMessage.Sealed;
import dev.plait.protocol.internal.message.NodeMessage.Trust;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Where an epoch ends, from the answers of its sealed nodes.
 *
 * <p>A committed entry is on every replica of its stripe, so one <em>witness</em> of each stripe has seen them all. The
 * epoch ends with the gap-free run of held entries above the highest mark. The run stops early at an entry that
 * has one copy and that an intact replica lacks: it cannot have been committed, and keeping it would mean copying it,
 * perhaps to a full disk. With two copies it is kept, in case that replica was restored from a snapshot.
 *
 * @param committed the highest mark; everything up to it has all its copies
 */
record EpochEnd(long committed, long end, long commitMillis) {
    /** Entries that one sealed node is to send to another. */
    record Copy(NodeId from, NodeId to, Ranges addresses) {}

    /**
     * The replicas of a stripe that has no witness among these nodes, or null if every stripe has one.
     *
     * <p>A node that cut a torn tail may have cut a committed entry that had rotted. It needs a second that could tell,
     * unless all the replicas are there.
     */
    static @Nullable List<NodeId> unwitnessed(Layout old, Map<NodeId, Trust> nodes) {
        for (int stripe = 0; stripe < Shards.STRIPES && old.epoch() > 0; stripe++) {
            List<NodeId> replicas = old.replicasOf(1L << stripe);
            List<Trust> present =
                    replicas.stream().filter(nodes::containsKey).map(nodes::get).toList();
            int torn = Collections.frequency(present, Trust.TORN);
            boolean seconded = torn >= 2 || (torn == 1 && present.size() == replicas.size());
            if (!present.contains(Trust.INTACT) && !seconded) {
                return replicas;
            }
        }
        return null;
    }

    static EpochEnd of(Layout old, Map<NodeId, Sealed> answers) {
        long committed = old.startMark();
        long commitMillis = 0;
        for (Sealed node : answers.values()) {
            committed = Math.max(committed, node.mark());
            commitMillis = Math.max(commitMillis, node.lastCommitMillis());
        }
        long end = committed;
        while (mayBeCommitted(old, answers, end + 1)) {
            end++;
        }
        return new EpochEnd(committed, end, commitMillis);
    }

    private static boolean mayBeCommitted(Layout old, Map<NodeId, Sealed> answers, long address) {
        int copies = 0;
        boolean denied = false;
        for (Map.Entry<NodeId, Sealed> node : answers.entrySet()) {
            if (node.getValue().held().contains(address)) {
                copies++;
            } else if (node.getValue().trust() == Trust.INTACT
                    && (old.shardsOf(node.getKey()) & Shards.ofAddress(address)) != 0) {
                denied = true;
            }
        }
        return copies >= (denied ? 2 : 1);
    }

    /** What has to be copied before the run is committed, so that enough of the next members have each stripe of it whole. */
    List<Copy> copiesFor(Layout next, Map<NodeId, Sealed> answers) {
        Map<List<NodeId>, SortedSet<Long>> wanted = new LinkedHashMap<>();
        for (long first = committed + 1; first <= Math.min(end, committed + Shards.STRIPES); first++) {
            List<Long> stripe = LongStream.iterate(first, at -> at <= end, at -> at + Shards.STRIPES)
                    .boxed()
                    .toList();
            if (next.members().stream()
                            .map(node -> requireNonNull(answers.get(node)))
                            .filter(node -> stripe.stream().allMatch(node.held()::contains))
                            .count()
                    >= next.minCopies()) {
                continue;
            }
            for (NodeId to : next.replicasOf(Shards.ofAddress(first))) {
                for (long address : stripe) {
                    if (!requireNonNull(answers.get(to)).held().contains(address)) {
                        wanted.computeIfAbsent(List.of(holderOf(address, next, answers), to), pair -> new TreeSet<>())
                                .add(address);
                    }
                }
            }
        }
        List<Copy> copies = new ArrayList<>();
        wanted.forEach(
                (pair, addresses) -> copies.add(new Copy(pair.get(0), pair.get(1), Ranges.of(List.copyOf(addresses)))));
        return copies;
    }

    /** One that stays, if possible: the others may have been left out for being slow. */
    private static NodeId holderOf(long address, Layout next, Map<NodeId, Sealed> answers) {
        return answers.entrySet().stream()
                .filter(node -> node.getValue().held().contains(address))
                .min(Comparator.comparing(node -> !next.hasSeat(node.getKey())))
                .orElseThrow()
                .getKey();
    }
}

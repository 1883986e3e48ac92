package dev.plait.server.internal.node;

import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.NodeMessage.Hand;
import dev.plait.protocol.internal.message.NodeMessage.Install;
import dev.plait.protocol.internal.message.NodeMessage.Seal;
import dev.plait.protocol.internal.message.NodeMessage.Sealed;
import dev.plait.protocol.internal.message.NodeMessage.Trust;
import dev.plait.protocol.internal.seam.LayoutStore;
import dev.plait.protocol.internal.seam.Leases;
import dev.plait.protocol.internal.seam.Loop;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to end an epoch and begin the next, which is the only way in which the log recovers from anything. Owned
 * by the loop of the node that runs it. Any number may run at once: seals can be repeated, and the layout store picks one.
 *
 * <ol>
 *   <li>Seal every node that is up. From its answer on, a node takes nothing more in the old epoch.
 *   <li>With a witness of every stripe, find the {@link EpochEnd}, and copy the entries that are short of copies.
 *   <li>Unless every member has sealed, wait until the others' leases are over.
 *   <li>Compare-and-set the next layout. This is the decision; a crash before it leaves only seals behind.
 *   <li>Tell everyone.
 * </ol>
 */
@RequiredArgsConstructor
final class EpochChange {
    /** How long it waits for a node that it wants, before going on with those that have answered. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** The node that runs the change. */
    interface Coordinator {
        /** The nodes that are up, this one included. */
        List<NodeId> up();

        /** The next roles, among these nodes, or null if they are too few. */
        @Nullable
        Layout plan(Layout old, Collection<NodeId> among);

        /** How much longer than usual to wait for answers. */
        default long slackNanos() {
            return 0;
        }

        void onDone(boolean won);
    }

    private final Loop loop;
    private final Post post;
    private final LayoutStore layouts;
    private final Layout old;
    private final Coordinator coordinator;
    private final Set<NodeId> asked = new LinkedHashSet<>();
    private final Map<NodeId, Sealed> answers = new LinkedHashMap<>();
    private final Set<NodeId> filling = new LinkedHashSet<>();
    private long lastAskedNanos;
    private @Nullable Long leasesEndNanos;
    private boolean decided;
    private String obstacle = "";

    long epoch() {
        return old.epoch();
    }

    /** What it is waiting for that an operator could supply, or the empty string. */
    String obstacle() {
        return obstacle;
    }

    boolean isOver() {
        return decided;
    }

    /** Messages to or from the node may have been lost. */
    void askAgain(NodeId node) {
        asked.remove(node);
        filling.clear();
    }

    void abandon() {
        decided = true;
    }

    void onSealed(NodeId from, Sealed answer) {
        answers.put(from, answer);
        if (old.hasSeat(from)) {
            // The sequencer's lease is within every member's promise, and every other lease is within that.
            long wait = Leases.atLeast(answer.promiseNanos());
            if (leasesEndNanos == null || loop.nanos() + wait - leasesEndNanos < 0) {
                leasesEndNanos = loop.nanos() + wait;
                loop.schedule(wait, this::advance);
            }
        }
        advance();
    }

    /** Takes the next step, if there is one to take. */
    void advance() {
        if (decided) {
            return;
        }
        List<NodeId> up = coordinator.up();
        for (NodeId node : up) {
            if (asked.add(node)) {
                lastAskedNanos = loop.nanos();
                post.send(node, old.epoch(), new Seal(old));
            }
        }
        Layout plan = coordinator.plan(old, up);
        if (plan != null && !answers.keySet().containsAll(plan.members())) {
            plan = loop.nanos() - lastAskedNanos < PATIENCE_NANOS + coordinator.slackNanos()
                    ? null
                    : coordinator.plan(old, answers.keySet());
        }
        if (plan == null || !isWitnessed()) {
            return;
        }
        EpochEnd end = EpochEnd.of(old, answers);
        List<EpochEnd.Copy> copies = end.copiesFor(plan, answers);
        if (!copies.isEmpty()) {
            copy(copies);
        } else if (leasesAreOver()) {
            decide(plan.next(end.end(), end.commitMillis()), up);
        }
    }

    private boolean isWitnessed() {
        Map<NodeId, Trust> trust = new LinkedHashMap<>();
        answers.forEach((node, answer) -> trust.put(node, answer.trust()));
        List<NodeId> replicas = EpochEnd.unwitnessed(old, trust);
        obstacle = replicas == null || replicas.stream().noneMatch(answers::containsKey)
                ? ""
                : "the last writes are on " + old.describe(replicas)
                        + ", and those of them that are up cut a torn or damaged tail;"
                        + " bring the others back, or see plait recover";
        return replicas == null;
    }

    /** Each target answers the seal again as it goes, and must not be sent the rest anew each time. */
    private void copy(List<EpochEnd.Copy> copies) {
        for (EpochEnd.Copy copy : copies) {
            if (!filling.contains(copy.to())) {
                post.send(copy.from(), old.epoch(), new Hand(copy.to(), copy.addresses()));
            }
        }
        copies.forEach(copy -> filling.add(copy.to()));
    }

    private boolean leasesAreOver() {
        return !old.isFormed()
                || answers.keySet().containsAll(old.members())
                || (leasesEndNanos != null && loop.nanos() - leasesEndNanos >= 0);
    }

    private void decide(Layout next, List<NodeId> up) {
        decided = true;
        layouts.compareAndSet(
                old,
                next,
                won -> {
                    if (won) {
                        up.forEach(node -> post.send(node, next.epoch(), new Install(next)));
                    }
                    coordinator.onDone(won);
                },
                unavailable -> coordinator.onDone(false));
    }
}

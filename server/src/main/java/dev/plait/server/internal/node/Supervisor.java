package dev.plait.server.internal.node;

import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.NodeMessage.Sealed;
import dev.plait.protocol.internal.message.NodeMessage.Trust;
import dev.plait.protocol.internal.seam.LayoutStore;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.server.internal.node.Census.Report;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a node of a cluster runs an {@link EpochChange}. Owned by the node's loop.
 *
 * <p>Every node watches for the same things, and waits in proportion to its rank before it acts, the best connected
 * first. So usually one acts, and a half-connected one does not get to drop those that it cannot hear. It seals nobody
 * unless it has reached the layout store and sees enough nodes to finish.
 */
@Slf4j
final class Supervisor implements EpochChange.Coordinator {
    /** Long enough for a broken connection to be made again. */
    private static final long FIRST_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final long RANK_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(400);

    private static final long MAX_RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final NodeId self;
    private final Loop loop;
    private final Post post;
    private final Tenure tenure;
    private final LayoutStore layouts;
    private final RandomGenerator random;
    private final Membership membership;
    private final Founding founding;
    private final Patience patience;
    private final Set<NodeId> leaving = new LinkedHashSet<>();

    private @Nullable EpochChange change;
    private boolean reading;
    private long startedNanos;
    private long quietUntilNanos;
    private @Nullable Long troubledSinceNanos;
    private int failures;

    private String storeProblem = "";

    Supervisor(
            NodeId self,
            Loop loop,
            Post post,
            Tenure tenure,
            LayoutStore layouts,
            RandomGenerator random,
            Membership membership,
            Founding founding) {
        this.founding = founding;
        this.patience = new Patience(loop);
        this.self = self;
        this.loop = loop;
        this.post = post;
        this.tenure = tenure;
        this.layouts = layouts;
        this.random = random;
        this.membership = membership;
        this.quietUntilNanos = loop.nanos();
    }

    /** Holds off, because another node is at work, or because this one was paused and its news is old. */
    void holdOff(long nanos) {
        if (loop.nanos() + nanos - quietUntilNanos > 0) {
            quietUntilNanos = loop.nanos() + nanos;
        }
    }

    void onAdopted(Layout layout) {
        if (change != null && change.epoch() < layout.epoch()) {
            change.abandon();
            change = null;
        }
        patience.onAdopted(layout.hasSeat(self));
        troubledSinceNanos = null;
        quietUntilNanos = loop.nanos();
        failures = 0;
        storeProblem = "";
    }

    void onSealed(NodeId from, long epoch, Sealed answer) {
        if (change != null && change.epoch() == epoch) {
            change.onSealed(from, answer);
        }
    }

    void onLost(NodeId node) {
        if (change != null) {
            change.askAgain(node);
        }
    }

    void requestRemoval(NodeId node) {
        leaving.add(node);
    }

    Set<NodeId> leaving() {
        return leaving;
    }

    /** What keeps an epoch change from going on, or the empty string. */
    String obstacle() {
        return change != null && !change.obstacle().isEmpty() ? change.obstacle() : storeProblem;
    }

    /** Looks for trouble, and acts on it if it is this node's turn. */
    void check(long mark, List<Report> up) {
        long now = loop.nanos();
        Layout layout = tenure.layout();
        Roles roles = tenure.roles();
        long leastLagMillis = up.stream()
                .filter(node -> layout != null && layout.shardsOf(node.id()) != 0)
                .mapToLong(node -> node.condition().lagMillis())
                .min()
                .orElse(0);
        boolean awaitsBatch =
                roles != null && roles.sequencer() != null && roles.sequencer().awaitsBatch();
        patience.observe(tenure.leased() != null, awaitsBatch, mark, leastLagMillis);
        if (change != null && patience.isOverSince(startedNanos)) {
            change.abandon();
            patience.onFruitless();
            onDone(false);
        }
        if (change != null) {
            change.advance();
            return;
        }
        String trouble = trouble(layout, up);
        if (trouble == null) {
            troubledSinceNanos = null;
            return;
        }
        if (troubledSinceNanos == null) {
            troubledSinceNanos = now;
            loop.schedule(delayNanos(layout, up), membership::supervise);
        }
        if (!reading && now - quietUntilNanos >= 0 && now - troubledSinceNanos >= delayNanos(layout, up)) {
            readLayout();
        }
    }

    @Override
    public long slackNanos() {
        return patience.slackNanos();
    }

    /** Why the epoch should end, or null if it should not. */
    private @Nullable String trouble(@Nullable Layout layout, List<Report> up) {
        if (layout == null || !layout.isFormed()) {
            return "the cluster is being founded";
        }
        List<Report> serving = up.stream()
                .filter(node -> layout.hasSeat(node.id())
                        && (node.condition().epoch() != layout.epoch()
                                || !node.condition().retired()))
                .toList();
        if (!layout.hasSeat(self)) {
            return serving.isEmpty() ? "no node is serving" : null;
        }
        if (serving.size() < layout.seats().size()) {
            Set<NodeId> gone = layout.members();
            serving.forEach(node -> gone.remove(node.id()));
            return layout.describe(gone) + " stopped serving";
        }
        if (patience.isLeaseOverdue()) {
            return "there is no lease";
        }
        if (patience.isMarkStalled()) {
            return "the mark has stalled";
        }
        Plan plan = Plan.of(layout, up, leaving);
        return plan != null && plan.improvesOn(layout) ? "the nodes or their health have changed" : null;
    }

    private long delayNanos(@Nullable Layout layout, List<Report> up) {
        if (layout == null || membership.isStopping()) {
            return 0;
        }
        List<Report> seated =
                up.stream().filter(node -> layout.hasSeat(node.id())).toList();
        long reach = seated.size();
        long rank = 0;
        for (Report other : seated) {
            long otherReach = 1
                    + other.condition().reaches().stream()
                            .filter(layout::hasSeat)
                            .count();
            if (!layout.hasSeat(self) || otherReach > reach) {
                rank += 2;
            } else if (otherReach == reach && other.id().compareTo(self) < 0) {
                rank++;
            }
        }
        return FIRST_DELAY_NANOS + rank * RANK_DELAY_NANOS;
    }

    private void readLayout() {
        reading = true;
        Layout asked = tenure.layout();
        layouts.read(
                stored -> {
                    reading = false;
                    storeProblem = "";
                    if (!membership.isStopped()) {
                        onRead(stored, asked == null ? -1 : asked.epoch());
                    }
                },
                problem -> {
                    reading = false;
                    storeProblem = problem;
                    holdOff(FIRST_DELAY_NANOS / 2);
                    loop.schedule(FIRST_DELAY_NANOS / 2, membership::supervise);
                });
    }

    private void onRead(@Nullable Layout stored, long epochAsked) {
        Layout known = tenure.layout();
        backOff();
        if (stored == null) {
            founding.onEmptyStore(problem -> storeProblem = problem);
        } else if (known != null && !known.cluster().equals(stored.cluster())) {
            membership.fail("The layout store belongs to cluster " + stored.cluster()
                    + ", and this node's data directory to cluster " + known.cluster()
                    + ". Check --zookeeper, --seeds and --data.");
        } else if (known == null || known.isAlone() || stored.epoch() > known.epoch()) {
            tenure.learn(stored, () -> {});
        } else if (stored.epoch() == known.epoch()) {
            begin(stored);
        } else if (known.epoch() == epochAsked) {
            storeProblem =
                    "the layout store has gone back to epoch " + stored.epoch() + "; restore it, or see plait recover";
        }
    }

    private void begin(Layout ending) {
        List<Report> up = membership.up();
        String trouble = trouble(ending, up);
        if (trouble != null && shortage(ending, up) == null) {
            log.info("Ending epoch {}: {}", ending.epoch(), trouble);
            if (patience.isMarkStalled()) {
                patience.onFruitless();
            }
            startedNanos = loop.nanos();
            change = new EpochChange(loop, post, layouts, ending, this);
            change.advance();
        }
    }

    /** Why these nodes cannot make another epoch, or null if they may. */
    @Nullable
    String shortage(Layout ending, List<Report> up) {
        if (Plan.of(ending, up, leaving) == null) {
            return "a cluster needs a sequencer and " + ending.minCopies() + " log units that reach each other";
        }
        Map<NodeId, Trust> hoped = new LinkedHashMap<>();
        up.forEach(node -> hoped.put(node.id(), Trust.INTACT));
        List<NodeId> replicas = EpochEnd.unwitnessed(ending, hoped);
        return replicas == null
                ? null
                : "the last writes are on " + ending.describe(replicas) + ", and one of those is needed";
    }

    private void backOff() {
        long nanos = Math.min(MAX_RETRY_NANOS, FIRST_DELAY_NANOS << Math.min(failures++, 4));
        holdOff(nanos / 2 + random.nextLong(nanos / 2));
    }

    @Override
    public List<NodeId> up() {
        return membership.up().stream().map(Report::id).toList();
    }

    @Override
    public @Nullable Layout plan(Layout old, Collection<NodeId> among) {
        Plan plan = Plan.of(
                old,
                membership.up().stream()
                        .filter(node -> among.contains(node.id()))
                        .toList(),
                leaving);
        return plan == null ? null : plan.layout();
    }

    @Override
    public void onDone(boolean won) {
        if (change != null && change.isOver()) {
            change = null;
            holdOff(won ? MAX_RETRY_NANOS : 0);
        }
    }
}

package dev.plait.server.internal.node;

import dev.plait.logunit.internal.CatchUp;
import dev.plait.logunit.internal.Donor;
import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.Holdings;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.layout.Member.Standing;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Envelope;
import dev.plait.protocol.internal.message.Message.PeerHello;
import dev.plait.protocol.internal.message.NodeMessage;
import dev.plait.protocol.internal.message.NodeMessage.Condition;
import dev.plait.protocol.internal.message.NodeMessage.Fetch;
import dev.plait.protocol.internal.message.NodeMessage.Fetched;
import dev.plait.protocol.internal.message.NodeMessage.Install;
import dev.plait.protocol.internal.message.NodeMessage.Introduce;
import dev.plait.protocol.internal.message.NodeMessage.Presence;
import dev.plait.protocol.internal.message.NodeMessage.Seal;
import dev.plait.protocol.internal.message.NodeMessage.Sealed;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.seam.LayoutStore;
import dev.plait.protocol.internal.seam.Leases;
import dev.plait.protocol.internal.seam.Link;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.server.internal.node.Census.Report;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/** A node's part in a cluster: it keeps in touch with the others, and runs what depends on them. Owned by the node's loop. */
@Slf4j
final class Membership implements Peers.Listener {
    private static final long SECOND_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long HAND_OVER_NANOS = TimeUnit.SECONDS.toNanos(3);

    /** Its leaving may start an election in ZooKeeper, which must not slow the others while clients wait for them. */
    private static final long LINGER_NANOS = TimeUnit.MILLISECONDS.toNanos(300);

    private final Node node;
    private final Member self;
    private final ClusterConfig config;
    private final LayoutStore layouts;
    private final Loop loop;
    private final EntryStore store;
    private final Post post;
    private final Tenure tenure;
    private final long run;
    private final long startNanos;
    private final Peers peers;
    private final Census census;
    private final Founding founding;
    private final Supervisor supervisor;
    private final Diagnosis diagnosis;
    private final Donor donor;
    private final CatchUp catchUp;

    private @Nullable Layout previous;
    private long followedEpoch = -1;
    private boolean accepted;
    private boolean established;
    private boolean stopped;
    private @Nullable Runnable afterHandOver;
    private long tickNanos;
    private long secondNanos;
    private long leasedNanos;
    private String reported = "";
    private @Nullable String fullReason;
    private @Nullable String quotaReason;

    Membership(Node node, NodeId id, Node.Cluster cluster, Loop loop, EntryStore store, Post post, Tenure tenure) {
        this.node = node;
        this.config = cluster.config();
        this.self = new Member(id, config.address(), config.sequencer(), config.logUnit(), Standing.STAYING);
        this.layouts = cluster.layouts();
        this.loop = loop;
        this.store = store;
        this.post = post;
        this.tenure = tenure;
        this.run = cluster.random().nextLong();
        this.startNanos = loop.nanos();
        this.peers = new Peers(loop, cluster.network(), this);
        this.census = new Census(loop);
        this.founding = new Founding(self, config, peers, tenure, layouts);
        this.supervisor = new Supervisor(id, loop, post, tenure, layouts, cluster.random(), this, founding);
        this.diagnosis = new Diagnosis(id, peers, founding, supervisor);
        this.donor = new Donor(store, tenure.damage(), run);
        this.catchUp = new CatchUp(
                loop, store, tenure.damage(), post.outbox(0), this::sourcesOf, config.copyBytesPerSecond(), run);
    }

    void start() {
        tickNanos = loop.nanos();
        secondNanos = tickNanos;
        leasedNanos = tickNanos;
        Layout layout = tenure.layout();
        if (layout != null) {
            onAdopted(layout);
        } else {
            peers.want(config.seeds());
        }
        tick();
    }

    void stop() {
        stopped = true;
        peers.stop();
        finishHandOver();
    }

    boolean isStopped() {
        return stopped;
    }

    boolean isStopping() {
        return afterHandOver != null;
    }

    Link.Listener accept(Link link) {
        return peers.accept(link);
    }

    private void tick() {
        if (stopped) {
            return;
        }
        long now = loop.nanos();
        if (now - tickNanos > Census.SILENCE_NANOS / 2) {
            supervisor.holdOff(Census.SILENCE_NANOS / 2);
        }
        tickNanos = now;
        Roles roles = tenure.roles();
        if (roles != null && roles.sequencer() != null) {
            roles.sequencer().heartbeat();
        }
        if (tenure.leased() != null) {
            leasedNanos = now;
        } else if (now - leasedNanos > SECOND_NANOS / 2) {
            node.dismissClients();
        }
        if (now - secondNanos >= SECOND_NANOS) {
            secondNanos = now;
            everySecond();
        }
        List<Report> up = up();
        announce(up.get(up.size() - 1).condition());
        Layout layout = tenure.layout();
        if (layout != null) {
            noteWell(layout, up);
            noteFull(layout, up);
            tenure.replica().probe(layout.hasSeat(self.id()));
        }
        tellLayoutStore();
        supervisor.check(store.mark(), up);
        catchUp.poke();
        loop.schedule(Leases.HEARTBEAT_NANOS, this::tick);
    }

    private void everySecond() {
        peers.keepAlive();
        introduce();

        if (store.fullReason() != null) {
            catchUp.followTrims();
        }
        String problem = problem();
        if (problem != null && !problem.equals(reported) && loop.nanos() - leasedNanos > 2 * SECOND_NANOS) {
            log.warn("Not serving: {}", problem);
            reported = problem;
        }
    }

    /** An epoch may need two nodes that have joined or moved, and whose addresses are in no layout until it begins. */
    private void introduce() {
        List<Report> others = census.up();
        for (Report one : others) {
            for (Report other : others) {
                if (!one.talksWith(other)) {
                    post.send(one.id(), 0, new Introduce(other.member().address()));
                }
            }
        }
    }

    void supervise() {
        if (!stopped) {
            supervisor.check(store.mark(), up());
        }
    }

    /** A node is on probation for as long as it is unwell, or worse connected than every member. */
    private void noteWell(Layout layout, List<Report> up) {
        int leastReach = up.stream()
                .filter(one -> layout.hasSeat(one.id()))
                .mapToInt(one -> one.condition().reaches().size())
                .min()
                .orElse(0);
        census.noteWell(up.stream()
                .filter(one -> layout.hasSeat(one.id())
                        || (Plan.isWell(one, up, layout)
                                && one.condition().reaches().size() >= leastReach))
                .map(Report::id)
                .toList());
    }

    /**
     * Writes wait while a full member is being dropped, and are refused only if it has to stay. One at its quota always stays:
     * the others are about to reach theirs, and the cluster would only lose a copy.
     */
    private void noteFull(Layout layout, List<Report> up) {
        fullReason = null;
        quotaReason = null;
        for (Report one : up) {
            if (one.condition().overQuota() && layout.shardsOf(one.id()) != 0) {
                quotaReason = Roster.quotaReason(
                        "Node " + one.member().address(), one.condition().quotaBytes());
            }
            if (one.condition().fullReason() != null && layout.hasSeat(one.id())) {
                Plan plan = Plan.of(layout, up, supervisor.leaving());
                if (plan == null
                        || plan.layout().hasSeat(one.id())
                        || !supervisor.obstacle().isEmpty()) {
                    fullReason = "Node " + one.member().address() + " has no room. "
                            + one.condition().fullReason();
                    tenure.onRoomChanged();
                }
            }
        }
    }

    private void tellLayoutStore() {
        Layout layout = tenure.layout();
        if (layout == null || !layout.isFormed()) {
            if (founding.mayBegin()) {
                layouts.found();
            }
        } else if (accepted && layout.epoch() != followedEpoch) {
            followedEpoch = layout.epoch();
            layouts.follow(layout);
        }
    }

    private Condition condition(List<Report> others) {
        Layout layout = tenure.layout();
        Holdings holdings = store.holdings();
        long complete = holdings.completeAfter(0);
        return new Condition(
                layout == null ? null : layout.cluster(),
                layout == null ? 0 : layout.epoch(),
                tenure.isRetired(),
                isStopping(),
                others.stream().map(Report::id).toList(),
                tenure.replica().lagMillis(),
                store.fullReason(),
                complete & ~tenure.damage().stripes(),
                (complete == holdings.owned() ? 0 : holdings.missing().size())
                        + tenure.damage().size(),
                store.diskBytes(),
                store.quotaBytes(),
                store.isOverQuota());
    }

    /** The nodes that are up, with this one last. */
    List<Report> up() {
        List<Report> up = census.up();
        up.add(new Report(self, condition(up), true, true));
        return up;
    }

    private void announce() {
        announce(condition(census.up()));
    }

    private void announce(Condition condition) {
        census.known().forEach(peer -> announce(peer, condition));
    }

    private void announce(NodeId to, Condition condition) {
        peers.send(to, new Envelope(condition.epoch(), new Presence(loop.nanos(), census.echoFor(to), condition)));
    }

    private List<NodeId> sourcesOf(long shards) {
        Layout layout = tenure.layout();
        UUID cluster = layout == null ? null : layout.cluster();
        List<Report> sources = up();
        sources.removeIf(
                source -> cluster == null || !cluster.equals(source.condition().cluster()));
        // The sequencer is the busiest, so it is the last of those that have the shards.
        sources.sort(Comparator.<Report, Boolean>comparing(
                        source -> (source.condition().complete() & shards) == 0)
                .thenComparing(source -> source.condition().lagMillis() > 0)
                .thenComparing(source -> layout != null && source.id().equals(layout.sequencer())));
        return sources.stream().map(Report::id).toList();
    }

    void send(NodeId to, Envelope envelope) {
        Roles roles = tenure.roles();
        if (!peers.send(to, envelope)
                && roles != null
                && envelope.epoch() == roles.layout().epoch()) {
            loop.execute(() -> {
                if (roles.equals(tenure.roles())) {
                    onLost(to);
                }
            });
        }
    }

    /** Returns whether the message was one of those that it handles. */
    boolean handle(NodeId from, Envelope envelope) {
        NodeMessage message = envelope.body();
        if (message instanceof Presence presence) {
            onPresence(from, presence);
        } else if (message instanceof Introduce introduce) {
            peers.meet(introduce.address());
        } else if (message instanceof Fetch fetch) {
            donor.onFetch(fetch, page -> post.send(from, 0, page));
        } else if (message instanceof Fetched page) {
            catchUp.onFetched(from, page);
        } else if (message instanceof Sealed answer) {
            supervisor.onSealed(from, envelope.epoch(), answer);
        } else {
            if (message instanceof Seal && !from.equals(self.id()) && !tenure.isRetired()) {
                supervisor.holdOff(2 * SECOND_NANOS);
            }
            return false;
        }
        return true;
    }

    private void onPresence(NodeId from, Presence presence) {
        Layout layout = tenure.layout();
        Condition theirs = presence.condition();
        if (layout != null && theirs.cluster() != null && !theirs.cluster().equals(layout.cluster())) {
            peers.drop(from, "it has joined another cluster");
            return;
        }
        if (census.onPresence(from, presence)) {
            announce();
        }
        if (layout != null && layout.isFormed() && theirs.epoch() < layout.epoch()) {
            post.send(from, layout.epoch(), new Install(layout));
        }
    }

    void onAdopted(Layout layout) {
        census.onLayout(previous, layout);
        supervisor.onAdopted(layout);
        Member listed = layout.member(self.id());
        if (listed != null && listed.standing() == Standing.REMOVED) {
            node.onRemoved();
            return;
        }
        if (previous != null && layout.isFormed()) {
            log.info(
                    "Epoch {} begins at {} with {}",
                    layout.epoch(),
                    layout.startMark(),
                    layout.describe(layout.members()));
        }
        previous = layout;
        Set<Endpoint> addresses = new LinkedHashSet<>(config.seeds());
        layout.roster().stream()
                .filter(member -> !layout.isAlone() && member.standing() != Standing.REMOVED)
                .forEach(member -> addresses.add(member.address()));
        peers.want(addresses);
        announce();
        tellLayoutStore();
        if (isStopping() && !layout.hasSeat(self.id())) {
            loop.schedule(LINGER_NANOS, this::finishHandOver);
        }
    }

    void onLeased() {
        established = true;
        leasedNanos = loop.nanos();
        reported = "";
        catchUp.poke();
    }

    @Nullable
    String fullReason() {
        return fullReason;
    }

    @Nullable
    String quotaReason() {
        return quotaReason;
    }

    /** Makes an epoch without this node, if the others can do without it. */
    void handOver(Runnable onDone) {
        afterHandOver = onDone;
        Layout layout = tenure.layout();
        if (stopped || layout == null || tenure.isRetired() || supervisor.shortage(layout, up()) != null) {
            finishHandOver();
            return;
        }
        announce();
        supervise();
        loop.schedule(HAND_OVER_NANOS, this::finishHandOver);
    }

    private void finishHandOver() {
        if (afterHandOver != null) {
            loop.execute(afterHandOver);
            afterHandOver = () -> {};
        }
    }

    /** Why this node cannot serve, or null if it does or is about to. */
    @Nullable
    String problem() {
        if (tenure.leased() != null) {
            return null;
        }
        return isStopping()
                ? "it is stopping"
                : diagnosis.of(tenure.layout(), up(), loop.nanos() - leasedNanos > 2 * SECOND_NANOS);
    }

    /** Begins to drain a node. Returns false if it has begun already, and throws with the reason if it cannot. */
    boolean remove(Layout layout, String name) {
        Member member = Roster.toRemove(layout, up(), supervisor.leaving(), name);
        if (member.standing() == Standing.STAYING) {
            supervisor.requestRemoval(member.id());
        }
        return member.standing() == Standing.STAYING;
    }

    @Override
    public PeerHello hello() {
        Layout layout = tenure.layout();
        boolean formed = layout != null && layout.isFormed();
        return new PeerHello(
                Message.OLDEST_VERSION,
                Message.NEWEST_VERSION,
                self,
                run,
                layout == null ? null : layout.cluster(),
                formed,
                layout != null && formed ? layout.seeds() : config.seeds(),
                established,
                TimeUnit.NANOSECONDS.toMillis(loop.nanos() - startNanos));
    }

    @Override
    public void onConnected(PeerHello peer) {
        accepted = true;
        census.onConnected(peer);
        announce(peer.member().id(), condition(census.up()));
        tellLayoutStore();
    }

    @Override
    public void onLost(NodeId peer) {
        census.onLost(peer);
        supervisor.onLost(peer);
        Layout layout = tenure.layout();
        if (layout != null && layout.hasSeat(peer) && !tenure.isRetired()) {
            tenure.retire();
            announce();
            loop.execute(this::supervise);
        }
    }

    @Override
    public void onMessage(NodeId from, Envelope envelope) {
        node.deliver(from, envelope);
    }

    @Override
    public void onRefused(Endpoint address, PeerHello theirs, String reason) {
        Layout layout = tenure.layout();
        boolean inherited = layout != null
                && layout.isFormed()
                && !theirs.member().id().equals(self.id())
                && (layout.seeds().contains(address)
                        || layout.roster().stream()
                                .anyMatch(member -> member.address().equals(address)));
        // A stranger that has taken over one of its cluster's old addresses must not keep a member from starting.
        if (!inherited || (!accepted && loop.nanos() - startNanos > 3 * SECOND_NANOS)) {
            fail(reason);
        }
    }

    void fail(String reason) {
        node.fail(new StoreException(reason));
    }
}

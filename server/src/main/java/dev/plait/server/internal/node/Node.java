package dev.plait.server.internal.node;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.Replica;
import dev.plait.logunit.internal.Scrub;
import dev.plait.logunit.internal.store.DataDirectory;
import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.JournalStore;
import dev.plait.logunit.internal.store.Pace;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.logunit.internal.store.StoreOptions;
import dev.plait.logunit.internal.store.StoreThreads;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.local.CommitHints;
import dev.plait.protocol.internal.local.Slices;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Envelope;
import dev.plait.protocol.internal.message.Message.Farewell;
import dev.plait.protocol.internal.message.Message.Goodbye;
import dev.plait.protocol.internal.message.Message.Site;
import dev.plait.protocol.internal.message.NodeMessage;
import dev.plait.protocol.internal.message.NodeMessage.Install;
import dev.plait.protocol.internal.message.NodeMessage.Seal;
import dev.plait.protocol.internal.message.NodeMessage.Sealed;
import dev.plait.protocol.internal.message.NodeStatus;
import dev.plait.protocol.internal.seam.LayoutStore;
import dev.plait.protocol.internal.seam.Link;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.protocol.internal.seam.Network;
import dev.plait.server.internal.security.RequestRates;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * One node: it assembles the roles, routes messages to them, and owns its clients' sessions. Everything runs on its loop.
 * A node that stands alone runs the same path, with itself as the only member and one epoch change at each start.
 */
public final class Node {
    public static final int MAX_CONNECTIONS = 10_000;

    /** How a node tells its owner about itself. */
    public interface Listener {
        /** It serves. This is called again in every epoch. */
        void onReady();

        /** It has stopped serving for good, and should be closed. */
        void onFailure(StoreException failure);

        /** It has been drained and removed from its cluster, and should be closed. */
        default void onRemoved() {}
    }

    /** What a node of a cluster needs beyond one that stands alone. */
    public record Cluster(ClusterConfig config, Network network, LayoutStore layouts, RandomGenerator random) {}

    private final NodeId self;
    private final Loop loop;
    private final EntryStore store;
    private final Listener listener;
    private final CommitHints hints = new CommitHints();
    private final LayoutCell cell;
    private final RequestRates unlimited;
    private final Post post;
    private final Tenure tenure;
    private final Scrub scrub;
    private final @Nullable Membership membership;
    private final Set<Session> sessions = new LinkedHashSet<>();
    private final Set<Session> ownSessions = new LinkedHashSet<>();
    private long accepted;
    private ObjectHost host = ObjectHost.NONE;
    private Observer observer = Observer.NONE;
    private @Nullable EpochChange loneChange;
    private @Nullable MirrorService mirror;
    private @Nullable Goodbye stopped;

    /**
     * Recovers the store, which blocks, or throws {@link StoreException}. Nothing runs until {@link #start}.
     *
     * @param cluster null for a node that stands alone
     */
    public Node(
            DataDirectory directory,
            StoreOptions options,
            int conflictKeys,
            Loop loop,
            StoreThreads threads,
            @Nullable Cluster cluster,
            Listener listener) {
        this.self = new NodeId(directory.incarnation());
        this.loop = loop;
        this.listener = listener;
        this.unlimited = new RequestRates(loop, Long.MAX_VALUE);
        this.cell = new LayoutCell(directory.layoutCell(), loop, threads.writer(), this::fail);
        Layout layout = cell.layout();
        if (layout != null && layout.isAlone() && !layout.hasSeat(self)) {
            throw Replica.mixedFiles("The layout belongs to another node");
        }
        if (layout != null && !layout.isAlone() && cluster == null) {
            throw new StoreException(
                    "This data directory belongs to a cluster, and must not be used alone. Start plait server with --seeds "
                            + Handshake.list(layout.seeds()) + " as before, or see plait recover.");
        }
        // Until others have copied a founder's log, its journal is the only one.
        boolean replicated = cluster != null
                && (layout == null || layout.isFormed() || !layout.hasSeat(self) || layout.epoch() == 0);
        this.store = JournalStore.open(
                directory, options.toBuilder().replicated(replicated).build(), loop, threads);
        this.post = new Post(self, loop, this::deliver, this::sendToPeer);
        this.tenure = new Tenure(self, loop, store, hints, cell, post, conflictKeys, new Epochs());
        this.scrub = new Scrub(loop, store, cluster == null ? null : tenure.damage(), options.scrubInterval());
        this.membership = cluster == null ? null : new Membership(this, self, cluster, loop, store, post, tenure);
    }

    public void start() {
        store.start(new EntryStore.Listener() {
            @Override
            public void onRoomChanged() {
                tenure.onRoomChanged();
            }

            @Override
            public void onFailure(StoreException failure) {
                fail(failure);
            }
        });
        scrub.start();
        try {
            resume();
        } catch (StoreException e) {
            fail(e);
        }
    }

    /** To be called before {@link #start}. The node then has no epochs, and only shows what the caller puts in its store. */
    public MirrorService asMirror() {
        mirror = new MirrorService(self, loop, store, new Epochs(), this::onMirrorChanged);
        return mirror;
    }

    boolean isMirror() {
        return mirror != null;
    }

    private void onMirrorChanged() {
        if (roles() == null) {
            dismissClients();
        } else if (stopped == null) {
            listener.onReady();
        }
    }

    private void resume() {
        if (mirror != null) {
            return;
        }
        Layout stored = cell.layout();
        long epoch = stored == null ? 0 : stored.epoch();
        if (stored == null && store.holdings().epoch() > 0) {
            throw new StoreException(
                    "This data directory is a mirror, or a restore or recovery that did not finish, or it has lost its"
                            + " layout. Promote a mirror with plait mirror promote; restore anything else again.");
        } else if (store.holdings().epoch() > epoch) {
            throw Replica.mixedFiles("The journal is newer than the layout, which is at epoch " + epoch);
        }
        if (membership != null) {
            if (stored != null) {
                tenure.resume(stored);
            }
            membership.start();
            return;
        }
        Layout ending = stored != null ? stored : Layout.alone(self);
        tenure.resume(ending);
        loneChange = new EpochChange(loop, post, new CellLayoutStore(cell, loop), ending, new Alone());
        loneChange.advance();
    }

    /** Any thread may read these. Only a node that stands alone gives any. */
    public CommitHints hints() {
        return hints;
    }

    /** Any thread may use these. */
    public Slices slices() {
        return store.slices();
    }

    /** To be called before {@link #start}. */
    public void attach(ObjectHost objects) {
        host = objects;
    }

    public void observe(Observer next) {
        observer = next;
    }

    Observer observer() {
        return observer;
    }

    /** Counts a request that is no write, and returns the time. */
    long onQuestion() {
        store.pace().onRequests(1);
        return loop.nanos();
    }

    public Vitals vitals() {
        Layout layout = mirror != null ? mirror.layout() : tenure.layout();
        Map<Pace.Task, Long> upkeep = new EnumMap<>(Pace.Task.class);
        Arrays.stream(Pace.Task.values())
                .forEach(task -> upkeep.put(task, store.pace().workedNanos(task)));
        Goodbye refusal = stopped;
        return new Vitals(
                refusal != null
                        ? refusal.reason()
                        : roles() != null ? null : Objects.requireNonNullElse(problem(), "it is between epochs"),
                layout == null ? null : status(layout),
                store.coldBytes(),
                store.quotaBytes(),
                store.held().size(),
                store.holdings().missing().size(),
                tenure.replica().lagMillis(),
                scrub.damagedEntries(),
                scrub.passes(),
                upkeep);
    }

    private @Nullable String quotaReason() {
        if (membership != null) {
            return membership.quotaReason();
        }
        return store.isOverQuota() ? Roster.quotaReason("The store", store.quotaBytes()) : null;
    }

    ObjectHost host() {
        return host;
    }

    /** Takes a connection from its own {@link ObjectHost}, which does not count as a client. */
    public Link.Listener acceptOwn(Link link) {
        Session session = open(link, unlimited);
        ownSessions.add(session);
        return session;
    }

    /** Takes a connection from a client or another node, at any rate of requests. */
    public Link.Listener accept(Link link) {
        return accept(link, unlimited);
    }

    public Link.Listener accept(Link link, RequestRates rates) {
        Session session = open(link, rates);
        return membership == null ? session : new Doorway(link, session, () -> membership.accept(link));
    }

    private Session open(Link link, RequestRates rates) {
        Session session = new Session(this, loop, link, rates);
        sessions.add(session);
        beatLater(session, Math.floorMod(KeyHash.mix(accepted++), Message.HEARTBEAT_NANOS));
        return session;
    }

    /** Why it does not serve, or null if it does or is about to. */
    public @Nullable String problem() {
        if (mirror != null && mirror.roles() == null) {
            return MirrorService.NOT_SHOWN;
        }
        return membership == null ? null : membership.problem();
    }

    /** Prepares a planned stop: has the others begin an epoch without this node. It calls back within a few seconds. */
    public void handOver(Runnable onDone) {
        if (membership == null) {
            loop.execute(onDone);
        } else {
            membership.handOver(onDone);
        }
    }

    /** Stops serving. A failed disk is never tried again, since a sync that follows a failed one proves nothing. */
    public void fail(StoreException failure) {
        if (stopped == null) {
            stop(new Goodbye(Farewell.FAILED, String.valueOf(failure.getMessage())));
            listener.onFailure(failure);
        }
    }

    void onRemoved() {
        if (stopped == null) {
            stop(new Goodbye(Farewell.RETRY, "the node has been removed from its cluster"));
            listener.onRemoved();
        }
    }

    /** Stops at once; clients find out from the next epoch what became of their writes. */
    public void close(Runnable onClosed) {
        if (stopped == null) {
            stop(new Goodbye(Farewell.RETRY, "the server has stopped"));
        }
        store.close(onClosed);
    }

    private void stop(Goodbye goodbye) {
        stopped = goodbye;
        scrub.stop();
        List.copyOf(sessions).forEach(session -> session.dismiss(goodbye));
        tenure.stop();
        if (membership != null) {
            membership.stop();
        }
    }

    /** Sends the clients to look for a node that serves. */
    void dismissClients() {
        List.copyOf(sessions).forEach(Session::onServiceEnded);
    }

    /** The roles that would serve a new session, or null while there are none. */
    @Nullable
    Roles roles() {
        return mirror != null ? mirror.roles() : tenure.leased();
    }

    /** Why a new session cannot be served soon, or null if it may be. */
    @Nullable
    Goodbye refusal() {
        if (stopped != null) {
            return stopped;
        }
        if (sessions.size() - ownSessions.size() > MAX_CONNECTIONS) {
            return new Goodbye(Farewell.RETRY, "the server is at its limit of " + MAX_CONNECTIONS + " connections");
        }
        String problem = problem();
        return problem == null ? null : new Goodbye(Farewell.RETRY, problem);
    }

    List<Site> sites(Layout layout) {
        return Roster.sites(layout, self);
    }

    NodeStatus status(Layout layout) {
        List<Census.Report> up = membership == null ? List.of() : membership.up();
        String full = membership == null ? store.fullReason() : membership.fullReason();
        return new NodeStatus(
                layout.cluster(),
                layout.epoch(),
                store.mark(),
                store.diskBytes(),
                sessions.size() - ownSessions.size(),
                full != null ? full : quotaReason(),
                up.isEmpty() ? 1 : Roster.copies(up),
                up.isEmpty() ? List.of() : Roster.statuses(layout, up));
    }

    /** Returns false if the layout has the node as leaving already. The exception's message is for the user. */
    boolean remove(Layout layout, String name) {
        if (membership == null) {
            throw new IllegalArgumentException("This node stands alone, so there is no cluster to remove a node from.");
        }
        return membership.remove(layout, name);
    }

    void forget(Session session) {
        sessions.remove(session);
        ownSessions.remove(session);
    }

    /** Each has a phase of its own. Waking a thousand clients at once would hold up every call for tens of milliseconds. */
    private void beatLater(Session session, long nanos) {
        loop.schedule(nanos, () -> {
            if (stopped == null && sessions.contains(session)) {
                session.onHeartbeat(store.mark());
                beatLater(session, Message.HEARTBEAT_NANOS);
            }
        });
    }

    private void sendToPeer(NodeId to, Envelope envelope) {
        requireNonNull(membership, "a node that stands alone has no peers").send(to, envelope);
    }

    void deliver(NodeId from, Envelope envelope) {
        NodeMessage message = envelope.body();
        if (stopped != null || (membership != null && membership.handle(from, envelope))) {
            return;
        }
        if (message instanceof Seal seal) {
            tenure.onSeal(from, seal.layout());
        } else if (message instanceof Install install) {
            tenure.learn(install.layout(), () -> {});
        } else if (message instanceof Sealed answer) {
            requireNonNull(loneChange).onSealed(from, answer);
        } else {
            if (message instanceof NodeMessage.Store batch) {
                host.onStored(batch.entries());
            }
            tenure.onEpochMessage(from, envelope);
        }
    }

    private final class Epochs implements Tenure.Listener {
        @Override
        public void onAdopted(Layout layout) {
            if (membership != null) {
                membership.onAdopted(layout);
            }
        }

        @Override
        public void onLeased() {
            if (membership != null) {
                membership.onLeased();
            }
            List.copyOf(sessions).forEach(Session::admit);
            host.onDuty(requireNonNull(tenure.layout()).dutyOf(self));
            listener.onReady();
        }

        @Override
        public void onRetired() {
            dismissClients();
        }

        @Override
        public @Nullable String fullReason() {
            return membership == null ? null : membership.fullReason();
        }

        @Override
        public @Nullable String quotaReason() {
            return Node.this.quotaReason();
        }
    }

    private final class Alone implements EpochChange.Coordinator {
        @Override
        public List<NodeId> up() {
            return List.of(self);
        }

        @Override
        public Layout plan(Layout old, Collection<NodeId> among) {
            return old;
        }

        @Override
        public void onDone(boolean won) {}
    }
}

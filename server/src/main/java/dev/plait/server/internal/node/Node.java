package dev.plait.server.internal.node;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.Appender;
import dev.plait.logunit.internal.Reads;
import dev.plait.logunit.internal.Replica;
import dev.plait.logunit.internal.SequencerStub;
import dev.plait.logunit.internal.store.DataDirectory;
import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.JournalStore;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.logunit.internal.store.StoreOptions;
import dev.plait.logunit.internal.store.StoreThreads;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.local.CommitHints;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Farewell;
import dev.plait.protocol.internal.message.Message.Goodbye;
import dev.plait.protocol.internal.message.NodeMessage;
import dev.plait.protocol.internal.message.NodeMessage.Answer;
import dev.plait.protocol.internal.message.NodeMessage.Install;
import dev.plait.protocol.internal.message.NodeMessage.Mark;
import dev.plait.protocol.internal.message.NodeMessage.Seal;
import dev.plait.protocol.internal.message.NodeMessage.Sealed;
import dev.plait.protocol.internal.message.NodeMessage.Store;
import dev.plait.protocol.internal.message.NodeMessage.Stored;
import dev.plait.protocol.internal.message.NodeMessage.Verdicts;
import dev.plait.protocol.internal.message.NodeStatus;
import dev.plait.protocol.internal.seam.LayoutStore;
import dev.plait.protocol.internal.seam.Link;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.protocol.internal.seam.Outbox;
import dev.plait.sequencer.internal.Sequencer;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One node: it routes messages between its roles and owns its clients' sessions. Everything runs on its loop. Roles talk
 * only by messages that carry an epoch, as they would between machines, and a message of another epoch is dropped.
 */
public final class Node {
    public static final int MAX_CONNECTIONS = 10_000;

    /** How a node tells its owner about itself. */
    public interface Listener {
        void onReady();

        /** It has stopped serving for good, and should be closed. */
        void onFailure(StoreException failure);
    }

    private record Envelope(NodeId from, long epoch, NodeMessage message) {}

    private final NodeId self;
    private final UUID cluster;
    private final Loop loop;
    private final EntryStore store;
    private final int conflictKeys;
    private final Listener listener;
    private final CommitHints hints = new CommitHints();
    private final Replica replica;
    private final EpochChange epochChange;
    private final ArrayDeque<Envelope> inbox = new ArrayDeque<>();
    private final Set<Session> sessions = new LinkedHashSet<>();
    private boolean deliveryScheduled;
    private @Nullable Roles roles;
    private @Nullable Goodbye stopped;

    /** Recovers the store, which blocks, or throws {@link StoreException}. Nothing runs until {@link #start}. */
    public Node(
            DataDirectory directory,
            StoreOptions options,
            int conflictKeys,
            Loop loop,
            StoreThreads threads,
            Listener listener) {
        this.self = new NodeId(directory.incarnation());
        this.cluster = directory.clusterId();
        this.loop = loop;
        this.conflictKeys = conflictKeys;
        this.listener = listener;
        LayoutStore layouts = new CellLayoutStore(directory.layoutCell(), self, loop, threads.writer(), this::fail);
        this.epochChange = new EpochChange(layouts, this::outbox);
        this.store = JournalStore.open(directory, options, loop, threads);
        this.replica = new Replica(self, store, hints);
    }

    public void start() {
        store.start(new EntryStore.Listener() {
            @Override
            public void onRoomChanged() {
                if (roles != null) {
                    roles.appender().onRoomChanged();
                }
            }

            @Override
            public void onFailure(StoreException failure) {
                fail(failure);
            }
        });
        epochChange.start();
        beat();
    }

    /** Any thread may read these. */
    public CommitHints hints() {
        return hints;
    }

    /** Takes a client's connection. */
    public Link.Listener accept(Link link) {
        Session session = new Session(this, link);
        sessions.add(session);
        return session;
    }

    /** Stops serving. A failed disk is never tried again, since a sync that follows a failed one proves nothing. */
    public void fail(StoreException failure) {
        if (stopped == null) {
            stop(new Goodbye(Farewell.FAILED, String.valueOf(failure.getMessage())));
            listener.onFailure(failure);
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
        hints.withdraw();
        dropRoles(goodbye);
    }

    private void dropRoles(Goodbye goodbye) {
        if (roles != null) {
            roles.appender().stop();
            roles = null;
        }
        List.copyOf(sessions).forEach(session -> session.dismiss(goodbye));
    }

    /** The roles that would serve a new session, or null while there are none. */
    @Nullable
    Roles roles() {
        return roles;
    }

    /** Why a new session cannot be served now, or null if it can. */
    @Nullable
    Goodbye refusal() {
        if (stopped != null) {
            return stopped;
        }
        if (sessions.size() > MAX_CONNECTIONS) {
            return new Goodbye(Farewell.RETRY, "the server is at its limit of " + MAX_CONNECTIONS + " connections");
        }
        return roles == null ? new Goodbye(Farewell.RETRY, "the server is starting") : null;
    }

    UUID cluster() {
        return cluster;
    }

    NodeStatus status(long epoch) {
        return new NodeStatus(cluster, epoch, store.mark(), store.diskBytes(), sessions.size(), store.fullReason());
    }

    void forget(Session session) {
        sessions.remove(session);
    }

    private void beat() {
        if (stopped == null) {
            List.copyOf(sessions).forEach(session -> session.onHeartbeat(store.mark()));
            loop.schedule(Message.HEARTBEAT_NANOS, this::beat);
        }
    }

    private Outbox outbox(long epoch) {
        return (to, message) -> {
            if (!to.equals(self)) {
                throw new IllegalStateException("A node that stands alone has no route to " + to);
            }
            inbox.add(new Envelope(self, epoch, message));
            if (!deliveryScheduled) {
                deliveryScheduled = true;
                loop.execute(this::deliverAll);
            }
        };
    }

    private void deliverAll() {
        try {
            while (stopped == null && !inbox.isEmpty()) {
                deliver(inbox.remove());
            }
        } catch (StoreException e) {
            fail(e);
        }
        inbox.clear();
        deliveryScheduled = false;
    }

    private void deliver(Envelope envelope) {
        NodeMessage message = envelope.message();
        if (message instanceof Seal seal) {
            dropRoles(new Goodbye(Farewell.RETRY, "the epoch has ended"));
            replica.onSeal(seal.layout(), answer -> reply(envelope, answer));
        } else if (message instanceof Sealed sealed) {
            epochChange.onSealed(envelope.from(), envelope.epoch(), sealed);
        } else if (message instanceof Install install) {
            onInstall(install);
        } else if (roles != null && roles.layout().epoch() == envelope.epoch()) {
            deliver(envelope, roles);
        }
    }

    private void deliver(Envelope envelope, Roles to) {
        NodeMessage message = envelope.message();
        if (message instanceof NodeMessage.ToSequencer question) {
            requireNonNull(to.sequencer()).onMessage(envelope.from(), question);
        } else if (message instanceof Answer answer) {
            to.stub().onAnswer(answer);
        } else if (message instanceof Verdicts verdicts) {
            to.appender().onVerdicts(verdicts);
        } else if (message instanceof Store batch) {
            replica.onStore(batch, () -> reply(envelope, new Stored(batch.batch())));
        } else if (message instanceof Stored stored) {
            to.appender().onStored(envelope.from(), stored);
        } else {
            long mark = ((Mark) message).mark();
            replica.onMark(mark);
            to.appender().onMark(mark);
            to.reads().onMark();
        }
    }

    private void reply(Envelope to, NodeMessage message) {
        outbox(to.epoch()).send(to.from(), message);
    }

    private void onInstall(Install install) {
        Layout layout = install.layout();
        Outbox outbox = outbox(layout.epoch());
        replica.onInstall(layout);
        Sequencer sequencer = layout.sequencer().equals(self)
                ? new Sequencer(loop, outbox, layout, install.lastCommitMillis(), conflictKeys)
                : null;
        SequencerStub stub = new SequencerStub(outbox, layout.sequencer());
        roles = new Roles(layout, sequencer, stub, new Appender(loop, outbox, layout, store), new Reads(store, stub));
        listener.onReady();
    }
}

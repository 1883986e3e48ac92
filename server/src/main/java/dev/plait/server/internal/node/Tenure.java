package dev.plait.server.internal.node;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.Appender;
import dev.plait.logunit.internal.Damage;
import dev.plait.logunit.internal.Reads;
import dev.plait.logunit.internal.Replica;
import dev.plait.logunit.internal.SequencerStub;
import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.local.CommitHints;
import dev.plait.protocol.internal.message.Message.Envelope;
import dev.plait.protocol.internal.message.NodeMessage;
import dev.plait.protocol.internal.message.NodeMessage.Answer;
import dev.plait.protocol.internal.message.NodeMessage.Fill;
import dev.plait.protocol.internal.message.NodeMessage.Hand;
import dev.plait.protocol.internal.message.NodeMessage.Install;
import dev.plait.protocol.internal.message.NodeMessage.Mark;
import dev.plait.protocol.internal.message.NodeMessage.PeerRead;
import dev.plait.protocol.internal.message.NodeMessage.PeerReply;
import dev.plait.protocol.internal.message.NodeMessage.Renew;
import dev.plait.protocol.internal.message.NodeMessage.Store;
import dev.plait.protocol.internal.message.NodeMessage.Stored;
import dev.plait.protocol.internal.message.NodeMessage.Trust;
import dev.plait.protocol.internal.message.NodeMessage.Verdicts;
import dev.plait.protocol.internal.seam.Leases;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.protocol.internal.seam.Outbox;
import dev.plait.sequencer.internal.Sequencer;
import org.jspecify.annotations.Nullable;

/**
 * A node's passage through the epochs. Owned by the node's loop.
 *
 * <p>It adopts each layout that it learns of, and serves the epoch if it has a seat. It retires from an epoch when it is
 * sealed, hears of a later one, or may have lost a message. That is final: nothing is ever resent within an epoch, and a
 * restarted node never resumes one.
 */
final class Tenure {
    /** What the rest of the node has to follow. */
    interface Listener extends Appender.Shortage {
        void onAdopted(Layout layout);

        /** It has its roles and a lease, perhaps not for the first time. */
        void onLeased();

        void onRetired();
    }

    private final NodeId self;
    private final Loop loop;
    private final EntryStore store;
    private final Replica replica;
    private final Damage damage;
    private final CommitHints hints;
    private final LayoutCell cell;
    private final Post post;
    private final int conflictKeys;
    private final Listener listener;
    private @Nullable Layout layout;
    private @Nullable Roles roles;
    private boolean retired = true;
    private boolean stopped;
    /** A heartbeat that came before the roles that answer it. */
    private @Nullable Envelope earlyRenew;
    /** An earlier process may have promised just before this one started. */
    private long promisedUntilNanos;

    Tenure(
            NodeId self,
            Loop loop,
            EntryStore store,
            CommitHints hints,
            LayoutCell cell,
            Post post,
            int conflictKeys,
            Listener listener) {
        this.self = self;
        this.loop = loop;
        this.store = store;
        this.hints = hints;
        this.replica = new Replica(self, loop, store, hints);
        this.damage = new Damage();
        this.cell = cell;
        this.post = post;
        this.conflictKeys = conflictKeys;
        this.listener = listener;
        this.promisedUntilNanos = loop.nanos() + Leases.PROMISE_NANOS;
    }

    /** Takes up the layout of the data directory, without serving it. */
    void resume(Layout stored) {
        layout = stored;
        if (store.holdings().epoch() < stored.epoch()) {
            replica.adopt(stored, () -> {});
        }
    }

    @Nullable
    Layout layout() {
        return layout;
    }

    @Nullable
    Roles roles() {
        return roles;
    }

    /** The roles, if they may take clients now. */
    @Nullable
    Roles leased() {
        return roles != null && roles.stub().isLeased() ? roles : null;
    }

    boolean isRetired() {
        return retired;
    }

    Replica replica() {
        return replica;
    }

    Damage damage() {
        return damage;
    }

    /** Takes a layout that the layout store has accepted, and calls back once it or a later one is adopted. */
    void learn(Layout next, Runnable then) {
        Layout known = cell.layout();
        if (known != null && !known.cluster().equals(next.cluster())) {
            return;
        }
        if (!isNews(next)) {
            then.run();
            return;
        }
        retire();
        cell.keep(next, () -> {
            if (stopped) {
                return;
            }
            if (isNews(next)) {
                adopt(next);
            }
            then.run();
        });
    }

    private boolean isNews(Layout next) {
        return layout == null
                || next.epoch() > layout.epoch()
                || (next.epoch() == layout.epoch() && layout.isAlone() && !next.isAlone());
    }

    private void adopt(Layout next) {
        retire();
        layout = next;
        if (store.holdings().epoch() < next.epoch()) {
            replica.adopt(next, () -> serve(next));
            retired = !next.hasSeat(self)
                    || store.holdings().trust() != Trust.INTACT
                    || next.epoch() < requireNonNull(cell.layout()).epoch();
        }
        listener.onAdopted(next);
    }

    private void serve(Layout adopted) {
        if (retired || adopted.epoch() != requireNonNull(layout).epoch()) {
            return;
        }
        Outbox outbox = post.outbox(adopted.epoch());
        Sequencer sequencer =
                adopted.sequencer().equals(self) ? new Sequencer(loop, outbox, adopted, conflictKeys) : null;
        SequencerStub stub = new SequencerStub(loop, outbox, adopted);
        roles = new Roles(
                adopted,
                sequencer,
                stub,
                new Appender(loop, outbox, adopted, store, listener),
                new Reads(self, adopted, outbox, store, stub, damage));
        if (adopted.isAlone()) {
            hints.beginAt(adopted.startMark());
            listener.onLeased();
        } else if (sequencer != null) {
            sequencer.heartbeat();
        } else if (earlyRenew != null) {
            onEpochMessage(adopted.sequencer(), earlyRenew);
        }
    }

    /** Ends its part in the epoch, and with it its lease and its promises. */
    void retire() {
        retired = true;
        replica.retire();
        Roles old = roles;
        roles = null;
        if (old != null) {
            // The sequencer knows better than its promise: a silent member has usually let the lease run out already.
            if (old.sequencer() != null) {
                promisedUntilNanos = loop.nanos() + old.sequencer().leaseNanos();
            }
            old.appender().stop();
            listener.onRetired();
        }
    }

    void stop() {
        stopped = true;
        retire();
    }

    void onSeal(NodeId coordinator, Layout ending) {
        learn(ending, () -> {
            Layout current = requireNonNull(layout);
            if (current.epoch() > ending.epoch()) {
                post.send(coordinator, current.epoch(), new Install(current));
            } else {
                retire();
                answerSeal(coordinator, ending.epoch());
            }
        });
    }

    private void answerSeal(NodeId coordinator, long epoch) {
        replica.seal(
                () -> Math.max(0, promisedUntilNanos - loop.nanos()), answer -> post.send(coordinator, epoch, answer));
    }

    void onRoomChanged() {
        replica.onRoomChanged();
        if (roles != null) {
            roles.appender().onRoomChanged();
        }
    }

    /** Takes a message that means something only within its epoch. */
    void onEpochMessage(NodeId from, Envelope envelope) {
        long epoch = envelope.epoch();
        NodeMessage message = envelope.body();
        boolean current = layout != null && layout.epoch() == epoch;
        if (roles != null && current) {
            deliver(from, message, roles);
        } else if (message instanceof Renew && (earlyRenew == null || earlyRenew.epoch() <= epoch)) {
            earlyRenew = envelope;
        } else if (message instanceof Hand hand && current && retired) {
            replica.hand(hand.addresses()).forEach(lot -> post.send(hand.to(), epoch, new Fill(from, lot)));
        } else if (message instanceof Fill fill && current && retired) {
            replica.onFill(fill.entries(), () -> answerSeal(fill.coordinator(), epoch));
        }
    }

    private void deliver(NodeId from, NodeMessage message, Roles to) {
        if (message instanceof NodeMessage.ToSequencer question) {
            requireNonNull(to.sequencer()).onMessage(from, question);
        } else if (message instanceof Answer answer) {
            to.stub().onAnswer(answer);
        } else if (message instanceof Verdicts verdicts) {
            to.appender().onVerdicts(verdicts);
        } else if (message instanceof Store batch) {
            replica.onStore(batch, () -> post.send(from, to.layout().epoch(), new Stored(batch.batch())));
        } else if (message instanceof Stored stored) {
            to.appender().onStored(from, stored);
        } else if (message instanceof Mark mark) {
            Runnable tellFollowers = to.reads().followers().beforeMark(mark.mark());
            replica.onMark(mark.mark());
            to.appender().onMark(mark.mark());
            to.reads().onMark();
            tellFollowers.run();
        } else if (message instanceof PeerRead read) {
            to.reads().onPeerRead(from, read);
        } else if (message instanceof PeerReply reply) {
            to.reads().onPeerReply(reply);
        } else if (message instanceof Renew renew) {
            boolean wasLeased = to.stub().isLeased();
            promisedUntilNanos = loop.nanos() + Leases.PROMISE_NANOS;
            to.stub().onRenew(renew);
            if (!wasLeased && to.stub().isLeased()) {
                listener.onLeased();
            }
        }
    }
}

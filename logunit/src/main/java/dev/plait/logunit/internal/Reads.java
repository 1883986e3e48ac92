package dev.plait.logunit.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.local.Standpoint;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.BoundsReply;
import dev.plait.protocol.internal.message.Message.Follow;
import dev.plait.protocol.internal.message.Message.GetBounds;
import dev.plait.protocol.internal.message.Message.Invoke;
import dev.plait.protocol.internal.message.Message.ListStreams;
import dev.plait.protocol.internal.message.Message.PageReply;
import dev.plait.protocol.internal.message.Message.ReadEntry;
import dev.plait.protocol.internal.message.Message.ReadStream;
import dev.plait.protocol.internal.message.Message.Refusal;
import dev.plait.protocol.internal.message.Message.Refused;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.message.Message.ScanLog;
import dev.plait.protocol.internal.message.NodeMessage.AskMark;
import dev.plait.protocol.internal.message.NodeMessage.PeerRead;
import dev.plait.protocol.internal.message.NodeMessage.PeerReply;
import dev.plait.protocol.internal.seam.Outbox;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Answers reads during one epoch, on the node's loop, by CRAQ's rule: a replica that holds nothing of a stream above its
 * mark has all that is committed, since an entry commits only once every replica holds it. That takes a lease, or a later
 * epoch might have committed more. Otherwise it first asks the sequencer for the mark, and waits for its own to get
 * there. Nothing above the mark is ever shown.
 *
 * <p>What this node lacks, it asks the others for in turn: the replicas of the read's own shard, and then the rest, whose
 * shards of the other kind together hold the same entries.
 */
public final class Reads {
    private record Waiter(long mark, long order, Runnable read) {}

    private final Layout layout;
    private final long ownShards;
    private final Outbox outbox;
    private final EntryStore store;
    private final SequencerStub sequencer;
    private final LocalReads local;
    private final Followers followers;
    private final Queue<Waiter> waiters =
            new PriorityQueue<>(Comparator.comparingLong(Waiter::mark).thenComparingLong(Waiter::order));
    private final Map<Long, Consumer<PeerReply>> asked = new LinkedHashMap<>();
    private long nextTag;

    public Reads(NodeId self, Layout layout, Outbox outbox, EntryStore store, SequencerStub sequencer, Damage damage) {
        this.layout = layout;
        this.ownShards = layout.shardsOf(self);
        this.outbox = outbox;
        this.store = store;
        this.sequencer = sequencer;
        this.local = new LocalReads(store, layout.isAlone() ? null : damage);
        this.followers = new Followers(store, this::scan);
    }

    public Followers followers() {
        return followers;
    }

    /** It needs no lease, since it promises nothing about what is newest. */
    public void onFollow(Followers.Parked parked) {
        Follow request = parked.request;
        if (request.after() < 0) {
            parked.reply.accept(new Refused(request.id(), Refusal.INVALID, "Addresses cannot be negative."));
        } else if (request.cue().length > Limits.CUE_BYTES) {
            parked.reply.accept(
                    new Refused(request.id(), Refusal.INVALID, "A cue has at most " + Limits.CUE_BYTES + " bytes."));
        } else {
            whenCommitted(request.after(), request.id(), parked.reply, () -> followers.add(parked));
        }
    }

    private void scan(ScanLog range, Consumer<Reply> reply) {
        serve(
                range,
                () -> Shards.derivableFrom(local.covered(range)) == Shards.ALL,
                reply,
                () -> askNext(layout.replicasOf(Shards.ALL).iterator(), range.id(), range, new Pieces(range), reply));
    }

    public void onReadStream(ReadStream request, Consumer<Reply> reply) {
        StreamRange range = request.range();
        long id = request.id();
        if (range.after() < 0 || range.through() < 0 || range.maxEntries() < 1) {
            reply.accept(new Refused(id, Refusal.INVALID, "Addresses cannot be negative, nor a read's limit below 1."));
            return;
        }
        Runnable read = () -> {
            StreamRange bounded = range.endingAt(Math.min(range.through(), store.mark()));
            if (bounded.after() >= bounded.through()) {
                reply.accept(new PageReply(id, new StreamPage(List.of(), bounded.through(), false)));
            } else {
                serve(id, new ReadStream(id, bounded), reply);
            }
        };
        if (range.through() == StreamRange.LATEST) {
            whenCurrent(range.stream(), read);
        } else {
            whenCommitted(range.through(), id, reply, read);
        }
    }

    public void onReadEntry(ReadEntry request, Consumer<Reply> reply) {
        long id = request.id();
        if (request.address() < 1) {
            reply.accept(
                    new Refused(id, Refusal.INVALID, "Addresses begin at 1; there is no " + request.address() + "."));
            return;
        }
        whenCommitted(request.address(), id, reply, () -> serve(id, request, reply));
    }

    public void onGetBounds(GetBounds request, Consumer<Reply> reply) {
        whenCurrent(request.stream(), () -> serve(request.id(), request, reply));
    }

    public void onListStreams(ListStreams request, Consumer<Reply> reply) {
        if (request.limit() < 1) {
            reply.accept(new Refused(request.id(), Refusal.INVALID, "A listing's limit cannot be below 1."));
            return;
        }
        afterSequencersMark(() -> {
            if (layout.isAlone() || Shards.derivableFrom(local.covered(request)) == Shards.ALL) {
                local.answer(request, reply);
            } else {
                listFrom(layout.replicasOf(Shards.ALL).iterator(), request, new NamePieces(request), reply);
            }
        });
    }

    /** Stripes are the last resort, since a stream's live entries can move between them while they are asked. */
    private void listFrom(Iterator<NodeId> sources, ListStreams request, NamePieces pieces, Consumer<Reply> reply) {
        if (pieces.hasEveryPartition() || !sources.hasNext()) {
            reply.accept(pieces.answer());
            return;
        }
        asked.put(nextTag, piece -> {
            pieces.add(piece.covered(), piece.reply());
            listFrom(sources, request, pieces, reply);
        });
        outbox.send(sources.next(), new PeerRead(nextTag++, store.mark(), request));
    }

    /** Waits as a read of the stream would, and leaves the reading to the view host. */
    public void onInvoke(Invoke request, Consumer<Reply> reply, Consumer<Standpoint> host) {
        Runnable ready = () -> {
            long address = Math.min(request.at(), store.mark());
            GetBounds bounds = new GetBounds(request.id(), request.stream());
            if ((local.covered(bounds) & LocalReads.shardOf(bounds)) == 0) {
                host.accept(Standpoint.at(address));
            } else {
                local.answer(
                        bounds,
                        answer -> host.accept(
                                answer instanceof BoundsReply known
                                        ? new Standpoint(
                                                address,
                                                known.bounds().tail(),
                                                after -> store.recent(
                                                        StreamRange.forward(request.stream(), after, address)))
                                        : Standpoint.at(address)));
            }
        };
        if (request.at() < 0) {
            reply.accept(new Refused(request.id(), Refusal.INVALID, "Addresses cannot be negative."));
        } else if (request.at() == StreamRange.LATEST) {
            whenCurrent(request.stream(), ready);
        } else if (request.at() == Invoke.NEW_SNAPSHOT) {
            afterSequencersMark(ready);
        } else {
            whenCommitted(request.at(), request.id(), reply, ready);
        }
    }

    public void onPeerRead(NodeId from, PeerRead read) {
        whenMarkReaches(read.mark(), () -> {
            long covered = local.covered(read.request());
            if (covered == 0) {
                outbox.send(from, new PeerReply(read.tag(), 0, new Refused(0, Refusal.UNAVAILABLE, "")));
            } else {
                local.answer(
                        read.request(),
                        reply -> outbox.send(
                                from, new PeerReply(read.tag(), reply instanceof Refused ? 0 : covered, reply)));
            }
        });
    }

    public void onPeerReply(PeerReply reply) {
        requireNonNull(asked.remove(reply.tag()), "a reply to no read").accept(reply);
    }

    /** The store's mark has risen. */
    public void onMark() {
        while (!waiters.isEmpty() && waiters.element().mark() <= store.mark()) {
            waiters.remove().read().run();
        }
    }

    private void whenCurrent(String stream, Runnable read) {
        boolean replica = ownShards == Shards.ALL || (ownShards & Shards.ofStream(stream)) != 0;
        if (replica && sequencer.isLeased() && !store.holdsAboveMark(stream)) {
            read.run();
        } else {
            afterSequencersMark(read);
        }
    }

    private void whenCommitted(long address, long id, Consumer<Reply> reply, Runnable read) {
        if (address <= store.mark()) {
            read.run();
            return;
        }
        afterSequencersMark(() -> {
            if (address <= store.mark()) {
                read.run();
            } else {
                String reason = "Address " + address + " is beyond the end of the log, which is at " + store.mark()
                        + ". Use an address that this store gave out.";
                reply.accept(new Refused(id, Refusal.INVALID, reason));
            }
        });
    }

    private void afterSequencersMark(Runnable read) {
        sequencer.ask(AskMark::new, answer -> whenMarkReaches(answer.mark(), read));
    }

    private void whenMarkReaches(long mark, Runnable read) {
        waiters.add(new Waiter(mark, nextTag++, read));
        onMark();
    }

    private void serve(long id, Message request, Consumer<Reply> reply) {
        serve(
                request,
                () -> (local.covered(request) & LocalReads.shardOf(request)) != 0,
                reply,
                () -> gather(id, request, reply));
    }

    /** Answers from this node's store if that has it whole and intact, or if there is no other. */
    private void serve(Message request, BooleanSupplier isHere, Consumer<Reply> reply, Runnable askOthers) {
        if (layout.isAlone()) {
            local.answer(request, reply);
        } else if (!isHere.getAsBoolean()) {
            askOthers.run();
        } else {
            local.answer(request, answer -> {
                if (answer instanceof Refused) {
                    askOthers.run();
                } else {
                    reply.accept(answer);
                }
            });
        }
    }

    private void gather(long id, Message request, Consumer<Reply> reply) {
        List<NodeId> replicas = new ArrayList<>(layout.replicasOf(LocalReads.shardOf(request)));
        Collections.rotate(replicas, (int) (id % replicas.size()));
        Set<NodeId> sources = new LinkedHashSet<>(replicas);
        sources.addAll(layout.replicasOf(Shards.ALL));
        askNext(sources.iterator(), id, request, new Pieces(request), reply);
    }

    private void askNext(Iterator<NodeId> sources, long id, Message request, Pieces pieces, Consumer<Reply> reply) {
        if (!sources.hasNext()) {
            List<NodeId> down = layout.roster().stream()
                    .filter(member -> member.standing() != Member.Standing.REMOVED && !layout.hasSeat(member.id()))
                    .map(Member::id)
                    .toList();
            String remedy = down.isEmpty() ? "they are still copying" : "bring back " + layout.describe(down);
            reply.accept(new Refused(
                    id, Refusal.UNAVAILABLE, "no serving node has a whole copy of what was asked for; " + remedy));
            return;
        }
        asked.put(nextTag, piece -> {
            Reply whole = pieces.add(piece.covered(), piece.reply());
            if (whole != null) {
                reply.accept(whole);
            } else {
                askNext(sources, id, request, pieces, reply);
            }
        });
        outbox.send(sources.next(), new PeerRead(nextTag++, store.mark(), request));
    }
}

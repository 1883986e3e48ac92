package dev.plait.logunit.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.EntryCodec;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.Origin;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.message.Conflict;
import dev.plait.protocol.internal.message.Message.Appended;
import dev.plait.protocol.internal.message.Message.Conflicted;
import dev.plait.protocol.internal.message.Message.Refusal;
import dev.plait.protocol.internal.message.Message.Refused;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.message.NodeMessage.BatchStored;
import dev.plait.protocol.internal.message.NodeMessage.Candidate;
import dev.plait.protocol.internal.message.NodeMessage.Sequence;
import dev.plait.protocol.internal.message.NodeMessage.Store;
import dev.plait.protocol.internal.message.NodeMessage.Stored;
import dev.plait.protocol.internal.message.NodeMessage.Verdict;
import dev.plait.protocol.internal.message.NodeMessage.Verdicts;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.protocol.internal.seam.Outbox;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Drives the write path of one epoch, on its node's loop. A proposal passes through these stages, and many batches are
 * in flight at once:
 *
 * <ol>
 *   <li>{@code arrived}: waiting for the end of the loop's turn, and for room in the journal. Room is promised before an
 *       address is asked for, since an address that cannot be stored would stop the mark.
 *       The commit of a turn goes first, since those before it may be waiting for that turn.
 *   <li>{@code undecided}: its keys are with the sequencer.
 *   <li>{@code storing}: it has an address, and is on its way to every destination.
 *   <li>{@code stored}: synced everywhere, and acknowledged as soon as the mark passes it.
 * </ol>
 *
 * <p>A refusal waits for the mark too. What caused it may not be committed yet, and until it is, no retry could succeed.
 */
public final class Appender {
    /** Past this many bytes in all stages together, connections are not read. */
    static final long MAX_BYTES_IN_FLIGHT = 64L << 20;

    /**
     * The limit for a connection that holds a turn. Writes that wait for that turn may fill the usual limit, and a whole
     * client's window of them may stand before its commit.
     */
    private static final long MAX_BYTES_WITH_TURN = 2 * MAX_BYTES_IN_FLIGHT + Limits.FRAME_BYTES;

    /** About what the objects around a proposal take, so that tiny ones are bounded too. */
    private static final int BOOKKEEPING_BYTES = 512;

    private static final int MAX_BATCH_ENTRIES = 1024;
    /** A batch takes no more once it has this much, so that its keys and its entries each fit a message. */
    private static final int MAX_BATCH_BYTES = 512 << 10;

    /** The connection that a proposal came from. */
    public interface Writer {
        /** The answer, and how long the proposal has waited for it. */
        void onDecided(Proposal proposal, Reply reply, long nanos);

        /** Its writer id is fenced, so neither this proposal nor any later one will land. */
        void onFenced();

        boolean holdsTurn();

        /** A proposal that was not taken is worth offering again. */
        void onLessBusy();
    }

    /** What keeps ordinary writes out, beyond this node's own disk. Each is a reason with its remedy, or null. */
    public interface Shortage {
        /** Another node's disk. */
        @Nullable
        String fullReason();

        /** Any node's quota. */
        @Nullable
        String quotaReason();
    }

    private record Pending(
            Writer writer,
            Origin origin,
            Proposal proposal,
            List<Part> parts,
            long bytes,
            long roomBytes,
            long offeredNanos) {}

    private record Granted(Pending pending, long previous) {}

    private record Batch(long first, List<Granted> entries, Set<NodeId> awaited) {
        long last() {
            return first + entries.size() - 1;
        }
    }

    /** A refusal, and the last address that had been granted when it was decided. */
    private record Refusing(long tail, Pending pending, Conflict conflict) {}

    private final Loop loop;
    private final Outbox outbox;
    private final Layout layout;
    private final EntryStore store;
    private final Shortage shortage;
    private final ArrayDeque<Pending> arrived = new ArrayDeque<>();
    private final Map<Long, Pending> undecided = new LinkedHashMap<>();
    private final Map<Long, Batch> storing = new LinkedHashMap<>();
    private final PriorityQueue<Batch> stored = new PriorityQueue<>(Comparator.comparingLong(Batch::first));
    private final Set<Writer> blocked = new LinkedHashSet<>();
    private final ArrayDeque<Refusing> refusing = new ArrayDeque<>();
    private long mark;
    private long nextTicket;
    private long bytesInFlight;
    private long promisedRoomBytes;
    private boolean admissionScheduled;
    private boolean stopped;

    public Appender(Loop loop, Outbox outbox, Layout layout, EntryStore store, Shortage shortage) {
        this.shortage = shortage;
        this.loop = loop;
        this.outbox = outbox;
        this.layout = layout;
        this.store = store;
        this.mark = layout.startMark();
    }

    /** Takes a proposal and later replies to it, or returns false and tells the writer when it is less busy. */
    public boolean offer(Writer writer, Origin origin, Proposal proposal) {
        if (bytesInFlight >= (writer.holdsTurn() ? MAX_BYTES_WITH_TURN : MAX_BYTES_IN_FLIGHT)) {
            blocked.add(writer);
            return false;
        }
        // Only now does it lose its place in the line, or a busy connection would keep the first place for good.
        blocked.remove(writer);
        String excess = proposal.excess();
        List<Part> parts = proposal.parts();
        if (excess != null) {
            writer.onDecided(proposal, new Refused(origin.sequence(), Refusal.TOO_LARGE, excess), 0);
        } else if (!namesDistinctStreams(parts)) {
            String why = "An entry needs one part for each of one or more streams.";
            writer.onDecided(proposal, new Refused(origin.sequence(), Refusal.INVALID, why), 0);
        } else {
            long bytes = proposal.maxBytes() + BOOKKEEPING_BYTES;
            bytesInFlight += bytes;
            Pending pending = new Pending(
                    writer, origin, proposal, parts, bytes, store.costOf(EntryCodec.maxBytes(parts)), loop.nanos());
            if (proposal.turn() == 0) {
                arrived.addLast(pending);
            } else {
                arrived.addFirst(pending);
            }
            scheduleAdmission();
        }
        return true;
    }

    private static boolean namesDistinctStreams(List<Part> parts) {
        if (parts.size() == 1) {
            return !parts.get(0).stream().isEmpty();
        }
        Set<String> names = new LinkedHashSet<>();
        return !parts.isEmpty() && parts.stream().allMatch(p -> !p.stream().isEmpty() && names.add(p.stream()));
    }

    /** The writer will offer nothing more. */
    public void forget(Writer writer) {
        blocked.remove(writer);
    }

    public void onRoomChanged() {
        scheduleAdmission();
    }

    /** The epoch is over. Clients find out from the log what became of their proposals. */
    public void stop() {
        stopped = true;
    }

    private void scheduleAdmission() {
        if (!admissionScheduled && !arrived.isEmpty()) {
            admissionScheduled = true;
            loop.execute(this::admit);
        }
    }

    private void admit() {
        admissionScheduled = false;
        List<Candidate> candidates = new ArrayList<>();
        String elsewhere = shortage.fullReason();
        String quota = shortage.quotaReason();
        long bytes = 0;
        while (!stopped && !arrived.isEmpty()) {
            if (candidates.size() == MAX_BATCH_ENTRIES || bytes >= MAX_BATCH_BYTES) {
                scheduleAdmission();
                break;
            }
            Pending next = arrived.element();
            if (elsewhere != null && !releasesSpace(next.parts())) {
                finish(arrived.remove(), new Refused(next.origin().sequence(), Refusal.FULL, elsewhere));
                continue;
            }
            long needed = promisedRoomBytes + next.roomBytes();
            if (needed <= store.roomBytes(releasesSpace(next.parts()))) {
                // Only where there is room: told of a quota, a client may come back with a trim, which can take the
                // reserve.
                if (quota != null && !releasesSpace(next.parts())) {
                    finish(arrived.remove(), new Refused(next.origin().sequence(), Refusal.QUOTA, quota));
                    continue;
                }
                promisedRoomBytes = needed;
                bytes += next.bytes() - BOOKKEEPING_BYTES;
                undecided.put(nextTicket, arrived.remove());
                candidates.add(candidate(nextTicket++, next));
                continue;
            }
            store.wantRoom(needed);
            // In a cluster the write waits instead, unless the others cannot go on without this node.
            String full = layout.isAlone() || elsewhere != null ? store.fullReason() : null;
            // Room that is promised may come back, so only a proposal that stands alone is refused.
            if (full == null || promisedRoomBytes > 0) {
                break;
            }
            finish(arrived.remove(), new Refused(next.origin().sequence(), Refusal.FULL, full));
        }
        if (!candidates.isEmpty()) {
            outbox.send(layout.sequencer(), new Sequence(candidates));
        }
    }

    /** Such an entry may use the reserve. A deletion says that it is one by carrying a trim. */
    static boolean releasesSpace(List<Part> parts) {
        for (Part part : parts) {
            if (part.kind() == Part.Kind.TRIM) {
                return true;
            }
        }
        return false;
    }

    private static Candidate candidate(long ticket, Pending pending) {
        Proposal proposal = pending.proposal();
        List<KeyHash> writes = new ArrayList<>(proposal.writes().size());
        for (Write write : proposal.writes()) {
            if (write.part().kind() == Part.Kind.TRIM) {
                continue;
            }
            long stream = KeyHash.hashStream(write.part().stream());
            if (write.keys().length == 0) {
                writes.add(new KeyHash(stream, KeyHash.WHOLE));
            }
            for (long key : write.keys()) {
                writes.add(new KeyHash(stream, key));
            }
        }
        return new Candidate(
                ticket,
                pending.origin().writer(),
                writes,
                proposal.snapshot(),
                proposal.reads(),
                proposal.turn(),
                proposal.guards());
    }

    public void onVerdicts(Verdicts verdicts) {
        List<Granted> granted = new ArrayList<>(verdicts.verdicts().size());
        long first = verdicts.first();
        long bytes = 0;
        for (Verdict verdict : verdicts.verdicts()) {
            Pending pending = requireNonNull(undecided.remove(verdict.ticket()), "a verdict on no candidate");
            if (verdict.granted()) {
                granted.add(new Granted(pending, verdict.previous()));
                bytes += pending.bytes() - BOOKKEEPING_BYTES;
                // Writes that waited for a turn are decided together, however many they are.
                if (bytes >= MAX_BATCH_BYTES) {
                    store(first, verdicts.commitMillis(), granted);
                    first += granted.size();
                    granted = new ArrayList<>();
                    bytes = 0;
                }
                continue;
            }
            releaseRoom(pending);
            if (verdict.conflict() != null) {
                refusing.add(new Refusing(first + granted.size() - 1, pending, verdict.conflict()));
            } else {
                release(pending);
                pending.writer().onFenced();
            }
        }
        if (!granted.isEmpty()) {
            store(first, verdicts.commitMillis(), granted);
        }
        onMark(mark);
    }

    /** Sends each entry, once, to each of its log replicas and stream replicas. */
    private void store(long first, long commitMillis, List<Granted> granted) {
        Map<NodeId, List<Entry>> shares = new LinkedHashMap<>();
        long address = first;
        for (Granted one : granted) {
            Entry entry = new Entry(
                    address++,
                    one.pending().origin(),
                    commitMillis,
                    one.pending().parts());
            long shards = Shards.of(entry);
            for (Layout.Seat seat : layout.seats()) {
                if ((seat.shards() & shards) != 0) {
                    shares.computeIfAbsent(seat.node(), node -> new ArrayList<>(granted.size()))
                            .add(entry);
                }
            }
        }
        storing.put(first, new Batch(first, granted, new LinkedHashSet<>(shares.keySet())));
        shares.forEach((node, entries) -> outbox.send(node, new Store(first, entries)));
    }

    public void onStored(NodeId from, Stored message) {
        Batch batch = requireNonNull(storing.get(message.batch()), "a reply to no batch");
        if (batch.awaited().remove(from) && batch.awaited().isEmpty()) {
            storing.remove(batch.first());
            stored.add(batch);
            batch.entries().forEach(one -> releaseRoom(one.pending()));
            outbox.send(layout.sequencer(), new BatchStored(batch.first(), batch.last()));
        }
    }

    public void onMark(long newMark) {
        mark = newMark;
        while (!refusing.isEmpty() && refusing.element().tail() <= mark) {
            Refusing due = refusing.remove();
            finish(due.pending(), new Conflicted(due.pending().origin().sequence(), due.conflict()));
        }
        while (!stored.isEmpty() && stored.element().last() <= mark) {
            Batch batch = stored.remove();
            long address = batch.first();
            for (Granted one : batch.entries()) {
                finish(one.pending(), new Appended(one.pending().origin().sequence(), address++, one.previous()));
            }
        }
    }

    private void releaseRoom(Pending pending) {
        promisedRoomBytes -= pending.roomBytes();
        scheduleAdmission();
    }

    private void finish(Pending pending, Reply reply) {
        release(pending);
        pending.writer().onDecided(pending.proposal(), reply, loop.nanos() - pending.offeredNanos());
    }

    private void release(Pending pending) {
        long before = bytesInFlight;
        bytesInFlight -= pending.bytes();
        if (before >= MAX_BYTES_IN_FLIGHT && bytesInFlight < MAX_BYTES_IN_FLIGHT) {
            blocked.forEach(Writer::onLessBusy);
        }
    }
}

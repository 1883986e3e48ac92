package dev.plait.runtime.internal.txn;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TooLargeException;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.Outcome;
import dev.plait.runtime.internal.client.Turn;
import dev.plait.runtime.internal.object.Key;
import dev.plait.runtime.internal.object.Op;
import dev.plait.runtime.internal.object.Payload;
import dev.plait.runtime.internal.object.Result;
import dev.plait.runtime.internal.object.Version;
import dev.plait.runtime.internal.view.Moment;
import dev.plait.runtime.internal.view.ObjectView;
import dev.plait.runtime.internal.view.Snapshots;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One run of a transaction. It belongs to one thread.
 *
 * <p>Every read is made at one snapshot, which gives opacity. The writes become one entry, which the sequencer admits
 * only if no key that was read has been written since the snapshot. So a writing transaction is serialized at its entry,
 * and any other at its snapshot. Both lie between its beginning and its end, which makes the order strict.
 */
public final class Attempt {
    private static final long NO_SNAPSHOT = -1;

    final Transactions owner;
    final List<Runnable> afterCommit = new ArrayList<>();
    /** The open scopes, innermost last. */
    final Deque<Scope> scopes = new ArrayDeque<>(2);

    private final LogAccess log;
    private final Snapshots snapshots;
    private final Map<String, Footprint> footprints = new LinkedHashMap<>();
    private final Map<ObjectView, Workspace> workspaces = new HashMap<>();
    /** The object of each buffered write, in order, so that an inner scope can take its own back. */
    private final List<Footprint> writeOrder = new ArrayList<>();

    private Snapshots.@Nullable Pin pin;
    private @Nullable Turn turn;
    private long snapshot = NO_SNAPSHOT;
    private long bufferedBytes;
    private @Nullable ConflictException refusal;

    Attempt(Transactions owner, LogAccess log, Snapshots snapshots) {
        this.owner = owner;
        this.log = log;
        this.snapshots = snapshots;
    }

    public boolean isReadOnly() {
        return scopes.getLast().readOnly;
    }

    /** Runs the reader on the object as this transaction sees it; {@code absent} stands in before its creation. */
    public <R> R read(ObjectView view, List<Key> keys, Supplier<Object> absent, Function<Version, R> reader) {
        Workspace workspace = workspace(view);
        if (!scopes.getFirst().readOnly) {
            footprint(view).read(keys);
        }
        return workspace.read(absent, reader);
    }

    public void write(ObjectView view, Op op, List<Key> keys) {
        requireRoomFor(view, op);
        Footprint footprint = footprint(view);
        footprint.writes.add(new Footprint.Buffered(op, keys));
        writeOrder.add(footprint);
        bufferedBytes += Payload.sizeOf(op);
    }

    /** Runs a call and buffers it. One that throws is buffered too, since it may have changed the state first. */
    public Result readAndWrite(
            ObjectView view,
            Op.Invocation call,
            List<Key> keys,
            Supplier<Object> absent,
            UnaryOperator<Result> finish) {
        requireRoomFor(view, call);
        Workspace workspace = workspace(view);
        footprint(view).read(keys);
        Result result = finish.apply(workspace.run(absent, new Footprint.Buffered(call, keys)));
        if (result.lost() == null) {
            write(view, call, keys);
        } else {
            workspace.reset();
        }
        return result;
    }

    /** Whether this transaction is about to create the object. */
    public boolean creates(ObjectView view) {
        Footprint footprint = footprints.get(view.stream());
        Op.Creation creation = footprint == null ? null : footprint.creation();
        if (creation != null && footprint != null && footprint.view != view) {
            view.type().requireCompatible(view.name(), creation.signature());
        }
        return creation != null;
    }

    /** Whether the object exists for this transaction. That it does not is a read. */
    public boolean exists(ObjectView view) {
        if (creates(view)) {
            return true;
        }
        long address = snapshot();
        ObjectView.Birth birth = view.birth();
        if (birth != null && birth.address() <= address) {
            return true;
        }
        footprint(view).read(List.of());
        return false;
    }

    /** Buffers the creation of an object that does not {@linkplain #exists exist}. */
    public void create(ObjectView view, Op.Creation creation) {
        if (!footprint(view).writes.isEmpty()) {
            throw bornLater(view);
        }
        write(view, creation, List.of());
    }

    /** The failure for using an object that is newer than the snapshot. A new attempt will see it. */
    public PlaitException bornLater(ObjectView view) {
        if (scopes.getFirst().readOnly) {
            return new PlaitException("'" + view.name() + "' was created after this snapshot. Use find inside the"
                    + " snapshot to learn what exists in it.");
        }
        refusal = new ConflictException(ConflictException.Reason.CHANGED, view.name(), null);
        return refusal;
    }

    /** Whether that is this attempt's own conflict, as opposed to one that its body met elsewhere. */
    boolean wasRefusedWith(ConflictException failure) {
        return failure.equals(refusal);
    }

    /** Taken on first use: a transaction that only writes needs none. */
    long snapshot() {
        if (snapshot == NO_SNAPSHOT) {
            Snapshots.Pin held = pin();
            snapshot = log.snapshot(log.deadline()).await();
            held.settle(snapshot);
        }
        return snapshot;
    }

    void takeTurn(List<KeyHash> keys, long holdNanos) {
        Snapshots.Pin held = pin();
        Turn granted = log.takeTurn(keys, holdNanos, log.deadline()).await();
        turn = granted;
        snapshot = granted.snapshot();
        held.settle(snapshot);
    }

    /** What to claim so that the next attempt gets through: the keys that this one used, or their whole objects. */
    List<KeyHash> claims(boolean wholeObjects) {
        Set<KeyHash> claims = new LinkedHashSet<>();
        for (Footprint footprint : footprints.values()) {
            if (wholeObjects) {
                claims.add(footprint.whole());
            } else {
                footprint.addReadsTo(claims);
                footprint.addWritesTo(claims);
            }
        }
        return List.copyOf(claims);
    }

    int writeCount() {
        return writeOrder.size();
    }

    /** Discards the later writes. Their reads still count, since what the body did next may depend on them. */
    void rollBackTo(int writeCount) {
        while (writeOrder.size() > writeCount) {
            List<Footprint.Buffered> writes = writeOrder.remove(writeOrder.size() - 1).writes;
            bufferedBytes -= Payload.sizeOf(writes.remove(writes.size() - 1).op());
        }
        for (Workspace workspace : workspaces.values()) {
            workspace.reset();
        }
    }

    /** Appends the writes, if there are any, or throws. */
    void commit() {
        if (writeOrder.isEmpty()) {
            return;
        }
        List<Write> writes = new ArrayList<>();
        List<KeyHash> reads = new ArrayList<>();
        Map<String, Long> streamsRead = new HashMap<>();
        for (Footprint footprint : footprints.values()) {
            if (!footprint.writes.isEmpty()) {
                writes.add(footprint.toWrite());
            }
            if (footprint.wasRead()) {
                footprint.addReadsTo(reads);
                streamsRead.put(footprint.view.stream(), snapshot);
            }
        }
        releasePin();
        Proposal proposal = new Proposal(writes, reads.isEmpty() ? 0 : snapshot, reads, turn == null ? 0 : turn.id());
        Outcome outcome = log.append(proposal, streamsRead, log.deadline()).await();
        turn = null;
        if (outcome instanceof Outcome.Conflicted conflict) {
            owner.counters.conflicts.increment();
            refusal = explain(conflict);
            throw refusal;
        }
        owner.counters.commits.increment();
    }

    void release() {
        releasePin();
        if (turn != null) {
            log.endTurn(turn);
            turn = null;
        }
    }

    private ConflictException explain(Outcome.Conflicted conflict) {
        Footprint culprit = footprints.values().stream()
                .filter(footprint -> footprint.view.streamHash() == conflict.key().stream())
                .findFirst()
                .orElseThrow();
        return new ConflictException(
                conflict.reason(),
                culprit.view.name(),
                culprit.describe(conflict.key().key()));
    }

    private Snapshots.Pin pin() {
        if (pin == null) {
            pin = snapshots.pin();
        }
        return pin;
    }

    private void releasePin() {
        if (pin != null) {
            pin.release();
            pin = null;
        }
    }

    private void requireRoomFor(ObjectView view, Op op) {
        if (isReadOnly()) {
            throw new PlaitException(
                    "Cannot change '" + view.name() + "' in a snapshot, which only reads. Use transact.");
        }
        if (bufferedBytes + Payload.sizeOf(op) > Limits.ENTRY_PAYLOAD_BYTES) {
            throw new TooLargeException("This write to '" + view.name() + "' takes its transaction past the limit of "
                    + Limits.ENTRY_PAYLOAD_BYTES + " bytes (10 MiB). Split the value or the transaction.");
        }
    }

    private Footprint footprint(ObjectView view) {
        return footprints.computeIfAbsent(view.stream(), stream -> new Footprint(view));
    }

    private Workspace workspace(ObjectView view) {
        Workspace workspace = workspaces.get(view);
        if (workspace == null) {
            workspace = new Workspace(view, footprint(view), new Moment(view, snapshot()));
            workspaces.put(view, workspace);
        }
        return workspace;
    }
}

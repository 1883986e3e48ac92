package dev.plait.runtime.internal.txn;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TooLargeException;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.Turn;
import dev.plait.runtime.internal.life.Lifeline;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.object.Key;
import dev.plait.runtime.internal.object.Life;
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
 * only if no key that was read has been written since the snapshot, and every object that is written is still there. So a
 * writing transaction is serialized at its entry, and any other at its snapshot. Both lie between its beginning and its
 * end, which makes the order strict.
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
    private final List<String> watched = new ArrayList<>(0);

    /** The object of each buffered write, in order, so that an inner scope can take its own back. */
    private final List<Footprint> writeOrder = new ArrayList<>();

    private Snapshots.@Nullable Pin pin;
    private @Nullable Turn turn;
    private long snapshot = NO_SNAPSHOT;
    private long bufferedBytes;
    private long address;
    private boolean tracksReads = true;
    private boolean counted = true;
    private Relief relief = Relief.NONE;

    /** For each buffered write, the least that it or an earlier one frees. */
    private final List<Relief> leastRelief = new ArrayList<>();

    private @Nullable ConflictException refusal;

    Attempt(Transactions owner, LogAccess log, Snapshots snapshots) {
        this.owner = owner;
        this.log = log;
        this.snapshots = snapshots;
    }

    public boolean isReadOnly() {
        return scopes.getLast().readOnly;
    }

    /** Keeps a transaction that the application did not ask for out of its statistics. */
    public void leaveUncounted() {
        counted = false;
    }

    /** Runs the reader on a local view as this transaction sees it. */
    public <R> R read(ObjectView view, List<Key> keys, Subject subject, Function<Version, R> reader) {
        Workspace workspace = workspace(view);
        noteRead(footprint(view), keys);
        return workspace.read(subject, reader);
    }

    /** Notes a read that a server is to make, and returns the buffered writes that it has to apply first. */
    public List<Op> readRemotely(ObjectView view, List<Key> keys) {
        Footprint footprint = footprint(view);
        noteRead(footprint, keys);
        return footprint.writesAffecting(keys);
    }

    /** Takes what a server found at the snapshot, and whether a buffered write asked for the time. */
    public void onRemoteRead(ObjectView view, long revision, boolean timeRead) {
        Footprint footprint = footprint(view);
        footprint.seenRevision = revision;
        if (timeRead) {
            footprint.read(List.of());
        }
    }

    /** Notes a read of these keys, or of the whole object, without making one. */
    public void dependOn(Lifeline line, List<Key> keys) {
        var unused = snapshot();
        footprint(line).read(keys);
    }

    /** Makes the commit conditional on a stream not having moved since the snapshot. */
    public void watch(String stream) {
        var unused = snapshot();
        watched.add(stream);
    }

    public <R extends @Nullable Object> R withoutConflicts(Supplier<R> body) {
        boolean before = tracksReads;
        tracksReads = false;
        try {
            return body.get();
        } finally {
            tracksReads = before;
        }
    }

    public <R extends @Nullable Object> R freeing(Relief by, Supplier<R> body) {
        Relief before = relief;
        relief = by.compareTo(before) > 0 ? by : before;
        try {
            return body.get();
        } finally {
            relief = before;
        }
    }

    public void write(ObjectView view, Op op, List<Key> keys) {
        write(footprint(view), op, keys);
    }

    /** Buffers a change that takes no class. */
    public void change(Lifeline line, Op.Change change) {
        write(footprint(line), change, List.of());
    }

    /** Runs a call on a local view and buffers it. One that throws is buffered too, since it may have changed the state. */
    public Result readAndWrite(
            ObjectView view, Op.Invocation call, List<Key> keys, Subject subject, UnaryOperator<Result> finish) {
        requireRoomFor(view.line(), call);
        Workspace workspace = workspace(view);
        footprint(view).read(keys);
        Result result = finish.apply(workspace.run(subject, new Footprint.Buffered(call, keys)));
        if (result.lost() == null) {
            write(view, call, keys);
        } else {
            workspace.reset();
        }
        return result;
    }

    /** This transaction's own last change to the object. */
    public Op.@Nullable Change changeOf(ObjectView view) {
        Footprint footprint = footprints.get(view.stream());
        return footprint == null ? null : footprint.lastChange();
    }

    /** Whether it has replaced the object's whole state, so that nothing of the snapshot's is left. */
    public boolean replaces(ObjectView view) {
        Footprint footprint = footprints.get(view.stream());
        return footprint != null && footprint.restart() >= 0;
    }

    /** The objects below this one that it has changed. */
    public List<ObjectName> changedBelow(ObjectName parent) {
        String prefix = parent.descendantPrefix();
        return footprints.values().stream()
                .filter(one -> one.lastChange() != null)
                .map(one -> one.line.name())
                .filter(name -> name.full().startsWith(prefix))
                .toList();
    }

    /** The revision that a read has found at the snapshot, or 0. */
    public long revisionSeen(ObjectView view) {
        return Math.max(0, footprint(view).seenRevision);
    }

    /** The object that has the name for this transaction. That it does, or that none does, is a read. */
    public @Nullable Life life(Lifeline line) {
        Footprint footprint = footprint(line);
        Op.Change own = footprint.lastChange();
        if (own != null) {
            return own.life();
        }
        Life life = line.at(snapshot()).life();
        footprint.seenRevision = Life.revisionOf(life);
        if (life == null) {
            footprint.read(List.of());
        } else {
            guard(line, life.revision(), snapshot);
        }
        return life;
    }

    /** Makes the commit conditional on the object still having the revision that it had at an address. */
    public void guard(Lifeline line, long revision, long since) {
        Footprint footprint = footprint(line);
        if (footprint.guardedRevision != 0 && footprint.guardedRevision != revision) {
            throw changedMeanwhile(line);
        }
        footprint.guardedRevision = revision;
        footprint.guardedSince = Math.max(footprint.guardedSince, since);
    }

    /** Buffers the creation of an object that has no {@link #life}. */
    public void create(ObjectView view, Op.Creation creation) {
        Footprint footprint = footprint(view);
        if (!footprint.writes().isEmpty() && footprint.lastChange() == null) {
            throw changedMeanwhile(view.line());
        }
        write(footprint, creation, List.of());
    }

    /** The failure for using an object that has been created or changed since the snapshot. A new attempt will see that. */
    public PlaitException changedMeanwhile(Lifeline line) {
        if (scopes.getFirst().readOnly) {
            return new PlaitException("'" + line.name() + "' was created after this snapshot. Use find inside the"
                    + " snapshot to learn what exists in it.");
        }
        refusal = footprint(line).conflict(ConflictException.Reason.CHANGED, KeyHash.WHOLE);
        return refusal;
    }

    /** Whether that is this attempt's own conflict, as opposed to one that its body met elsewhere. */
    boolean wasRefusedWith(ConflictException failure) {
        return failure.equals(refusal);
    }

    public boolean hasSnapshot() {
        return snapshot != NO_SNAPSHOT;
    }

    /** Taken on first use: a transaction that only writes needs none. */
    public long snapshot() {
        if (snapshot == NO_SNAPSHOT) {
            pin();
            standAt(log.snapshot(log.deadline()).await());
        }
        return snapshot;
    }

    /** To be called before a request whose answer may bring the snapshot. */
    public void expectSnapshot() {
        pin();
    }

    /** Takes the mark from such an answer, and says whether that is its snapshot. */
    public boolean offerSnapshot(long mark) {
        if (!hasSnapshot()) {
            standAt(mark);
        }
        return snapshot == mark;
    }

    void standAt(long address) {
        snapshot = address;
        pin().settle(address);
    }

    void takeTurn(List<KeyHash> keys, long holdNanos) {
        pin();
        Turn granted = log.takeTurn(keys, holdNanos, log.deadline()).await();
        turn = granted;
        standAt(granted.snapshot());
    }

    /** What to claim so that the next attempt gets through: the keys that this one used, or their whole objects. */
    List<KeyHash> claims(boolean wholeObjects) {
        Set<KeyHash> claims = new LinkedHashSet<>();
        for (Footprint footprint : footprints.values()) {
            if (!wholeObjects) {
                footprint.addReadsTo(claims);
                footprint.addKeysWrittenTo(claims);
            } else if (footprint.wasRead() || !footprint.writes().isEmpty()) {
                claims.add(footprint.whole());
            }
        }
        return List.copyOf(claims);
    }

    int writeCount() {
        return writeOrder.size();
    }

    /** Discards the later writes. Their reads still count, since what the body did next may depend on them. */
    void rollBackTo(int writeCount) {
        leastRelief
                .subList(Math.min(writeCount, leastRelief.size()), leastRelief.size())
                .clear();
        while (writeOrder.size() > writeCount) {
            bufferedBytes -=
                    Payload.sizeOf(writeOrder.remove(writeOrder.size() - 1).removeLast());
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
        if (!hasSnapshot() && footprints.values().stream().anyMatch(Footprint::wasRead)) {
            // The read that was to bring it has failed.
            var unused = snapshot();
        }
        releasePin();
        Commit commit = new Commit(log, footprints.values(), watched, snapshot, leastRelief());
        ConflictException conflict = commit.run(turn == null ? 0 : turn.id());
        turn = null;
        if (counted) {
            (conflict == null ? owner.counters.commits : owner.counters.conflicts).increment();
        }
        if (conflict != null) {
            refusal = conflict;
            throw conflict;
        }
        address = commit.address;
    }

    /** Where it landed, or 0. */
    public long address() {
        return address;
    }

    void release() {
        releasePin();
        if (turn != null) {
            log.endTurn(turn);
            turn = null;
        }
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

    private void noteRead(Footprint footprint, List<Key> keys) {
        if (tracksReads && !scopes.getFirst().readOnly) {
            footprint.read(keys);
        }
    }

    private void write(Footprint footprint, Op op, List<Key> keys) {
        requireRoomFor(footprint.line, op);
        footprint.add(new Footprint.Buffered(op, keys));
        Relief own = op instanceof Op.Deletion ? Relief.MUCH : relief;
        leastRelief.add(own.compareTo(leastRelief()) < 0 ? own : leastRelief());
        writeOrder.add(footprint);
        bufferedBytes += Payload.sizeOf(op);
    }

    private Relief leastRelief() {
        return leastRelief.isEmpty() ? Relief.MUCH : leastRelief.get(leastRelief.size() - 1);
    }

    public void requireRoomFor(Lifeline line, Op op) {
        if (isReadOnly()) {
            throw new PlaitException(
                    "Cannot change '" + line.name().root() + "' in a snapshot, which only reads. Use transact.");
        }
        if (bufferedBytes + Payload.sizeOf(op) > Limits.ENTRY_PAYLOAD_BYTES) {
            throw new TooLargeException(
                    "This write to '" + line.name().root() + "' takes its transaction past the limit of "
                            + Limits.ENTRY_PAYLOAD_BYTES + " bytes (10 MiB). Split the value or the transaction.");
        }
    }

    private Footprint footprint(Lifeline line) {
        return footprints.computeIfAbsent(line.name().stream(), stream -> new Footprint(line, stream));
    }

    private Footprint footprint(ObjectView view) {
        Footprint footprint = footprints.computeIfAbsent(view.stream(), stream -> new Footprint(view.line(), stream));
        if (footprint.view == null) {
            footprint.view = view;
            footprint.line = view.line();
        }
        return footprint;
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

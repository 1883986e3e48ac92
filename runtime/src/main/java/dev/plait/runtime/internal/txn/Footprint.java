package dev.plait.runtime.internal.txn;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.internal.life.Event;
import dev.plait.runtime.internal.life.Lifeline;
import dev.plait.runtime.internal.object.Key;
import dev.plait.runtime.internal.object.Life;
import dev.plait.runtime.internal.object.Op;
import dev.plait.runtime.internal.object.Payload;
import dev.plait.runtime.internal.view.ObjectView;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What one transaction has read of one object, and wants to write to it. */
final class Footprint {
    static final long UNSEEN = -1;

    /** With more keys than this, the whole object counts as read, which bounds the request. */
    private static final int MAX_READ_KEYS = 16_384;

    final String stream;
    final long streamHash;
    Lifeline line;

    /** The first view through which the object was used; two classes may have opened it, or none. */
    @Nullable
    ObjectView view;

    /** The revision that the object has at the snapshot, if a read has shown it. */
    long seenRevision = UNSEEN;

    /** The revision that it must still have at the commit, or 0, and an address at which it had. */
    long guardedRevision;

    long guardedSince;

    private final List<Buffered> writes = new ArrayList<>();

    /** The indexes of the writes that are changes. */
    private final List<Integer> changes = new ArrayList<>(0);

    private final Map<Long, Key> readKeys = new HashMap<>();
    private boolean readWhole;

    /** A write with its conflict keys; none means the whole object. */
    record Buffered(Op op, List<Key> keys) {}

    Footprint(Lifeline line, String stream) {
        this.line = line;
        this.stream = stream;
        this.streamHash = KeyHash.hashStream(stream);
    }

    /** Notes a read of these keys or, given none, of the whole object. */
    void read(List<Key> keys) {
        readWhole |= keys.isEmpty() || readKeys.size() + keys.size() > MAX_READ_KEYS;
        if (readWhole) {
            readKeys.clear();
            return;
        }
        for (Key key : keys) {
            readKeys.putIfAbsent(key.hash(), key);
        }
    }

    boolean wasRead() {
        return readWhole || !readKeys.isEmpty();
    }

    /** Any read conflicts with a change, since that is a keyless write. */
    boolean needsGuard() {
        return guardedRevision != 0 && !(wasRead() && seenRevision == guardedRevision);
    }

    List<Buffered> writes() {
        return writes;
    }

    void add(Buffered write) {
        if (write.op() instanceof Op.Change) {
            changes.add(writes.size());
        }
        writes.add(write);
    }

    Op removeLast() {
        Op op = writes.remove(writes.size() - 1).op();
        if (op instanceof Op.Change) {
            changes.remove(changes.size() - 1);
        }
        return op;
    }

    Op.@Nullable Change lastChange() {
        return changes.isEmpty()
                ? null
                : (Op.Change) writes.get(changes.get(changes.size() - 1)).op();
    }

    /** The index of the last write that replaces the whole state, or -1. Those before it no longer matter. */
    int restart() {
        for (int i = changes.size() - 1; i >= 0; i--) {
            if (!(writes.get(changes.get(i)).op() instanceof Op.Renewal)) {
                return changes.get(i);
            }
        }
        return -1;
    }

    /** The writes on which a read of these keys depends. What those saw then counts as read. */
    List<Op> writesAffecting(List<Key> keys) {
        boolean apart = !keys.isEmpty()
                && writes.stream().allMatch(write -> write.keys().size() == 1);
        List<Op> ops = new ArrayList<>();
        for (Buffered write : writes) {
            if (write.op() instanceof Op.Adoption
                    || (apart
                            && keys.stream()
                                    .noneMatch(key ->
                                            key.hash() == write.keys().get(0).hash()))) {
                continue;
            }
            ops.add(write.op());
            if (write.keys().size() != 1) {
                read(write.keys());
            }
        }
        return ops;
    }

    void addReadsTo(Collection<KeyHash> reads) {
        if (readWhole) {
            reads.add(whole());
        }
        for (long key : readKeys.keySet()) {
            reads.add(new KeyHash(streamHash, key));
        }
    }

    void addKeysWrittenTo(Collection<KeyHash> hashes) {
        for (Buffered write : writes) {
            if (write.keys().isEmpty()) {
                hashes.add(whole());
            }
            for (Key key : write.keys()) {
                hashes.add(new KeyHash(streamHash, key.hash()));
            }
        }
    }

    KeyHash whole() {
        return new KeyHash(streamHash, KeyHash.WHOLE);
    }

    /** Adds the object's part of the entry and, after a change, its event. */
    void addWritesTo(List<Write> entry) {
        if (writes.isEmpty()) {
            return;
        }
        int restart = restart();
        List<Op> ops = new ArrayList<>(writes.size());
        Set<Key> keys = new TreeSet<>(Comparator.comparingLong(Key::hash));
        boolean whole = false;
        for (Buffered write : writes.subList(Math.max(0, restart), writes.size())) {
            ops.add(write.op());
            keys.addAll(write.keys());
            whole |= write.keys().isEmpty();
        }
        Payload payload =
                view == null ? new Payload(0, 0, 0, ops) : view.player().payloadOf(0, ops);
        entry.add(payload.toWrite(stream, whole ? List.of() : keys));
        Op.Change last = lastChange();
        if (last != null) {
            entry.add(eventOf(restart < 0 ? last : ops.get(0), last.life()).toWrite(line.name()));
        }
    }

    private static Event eventOf(Op first, @Nullable Life life) {
        if (first instanceof Op.Reversion reversion) {
            return Event.of(Event.Kind.REVERSION, life, reversion.target(), null);
        }
        return Event.of(
                life == null
                        ? Event.Kind.DELETION
                        : first instanceof Op.Creation ? Event.Kind.CREATION : Event.Kind.RENEWAL,
                life,
                0,
                null);
    }

    void onCommitted(long address) {
        Op.Change last = lastChange();
        if (last != null) {
            line.onChanged(last.life(), address);
        } else if (guardedRevision != 0) {
            line.confirm(guardedRevision, guardedSince, address);
        }
    }

    /** Users know a collection by its root's name. */
    ConflictException conflict(ConflictException.Reason reason, long key) {
        return new ConflictException(reason, line.name().root().full(), describe(key));
    }

    /** The key with this hash as text, or null for the whole object. */
    private @Nullable String describe(long hash) {
        Key read = readKeys.get(hash);
        if (read != null) {
            return read.text();
        }
        return writes.stream()
                .flatMap(write -> write.keys().stream())
                .filter(key -> key.hash() == hash)
                .findFirst()
                .map(Key::text)
                .orElse(null);
    }
}

package dev.plait.runtime.internal.txn;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.runtime.internal.object.Key;
import dev.plait.runtime.internal.object.Op;
import dev.plait.runtime.internal.view.ObjectView;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** What one transaction has read of one object, and wants to write to it. */
@RequiredArgsConstructor
final class Footprint {
    /** With more keys than this, the whole object counts as read, which bounds the request. */
    private static final int MAX_READ_KEYS = 16_384;

    /** The first view through which the object was used; two classes may have opened it. */
    final ObjectView view;

    final List<Buffered> writes = new ArrayList<>();
    private final Map<Long, Key> readKeys = new HashMap<>();
    private boolean readWhole;

    /** A write with its conflict keys; none means the whole object. */
    record Buffered(Op op, List<Key> keys) {}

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

    /** The creation among the writes, which can only be the first. */
    Op.@Nullable Creation creation() {
        return !writes.isEmpty() && writes.get(0).op() instanceof Op.Creation creation ? creation : null;
    }

    void addReadsTo(Collection<KeyHash> reads) {
        if (readWhole) {
            reads.add(whole());
        }
        for (long key : readKeys.keySet()) {
            reads.add(new KeyHash(view.streamHash(), key));
        }
    }

    void addWritesTo(Collection<KeyHash> hashes) {
        for (Buffered write : writes) {
            if (write.keys().isEmpty()) {
                hashes.add(whole());
            }
            for (Key key : write.keys()) {
                hashes.add(new KeyHash(view.streamHash(), key.hash()));
            }
        }
    }

    KeyHash whole() {
        return new KeyHash(view.streamHash(), KeyHash.WHOLE);
    }

    Write toWrite() {
        List<Op> ops = new ArrayList<>(writes.size());
        Set<Key> keys = new TreeSet<>(Comparator.comparingLong(Key::hash));
        boolean whole = false;
        for (Buffered write : writes) {
            ops.add(write.op());
            keys.addAll(write.keys());
            whole |= write.keys().isEmpty();
        }
        return view.writeOf(ops, whole ? List.of() : keys);
    }

    /** The key with this hash as text, or null for the whole object. */
    @Nullable
    String describe(long hash) {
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

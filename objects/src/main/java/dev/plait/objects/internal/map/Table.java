package dev.plait.objects.internal.map;

import dev.plait.objects.internal.Values;
import dev.plait.objects.internal.state.LeafNode;
import dev.plait.objects.internal.state.Range;
import dev.plait.objects.internal.state.TreeRoot;
import dev.plait.objects.internal.tree.Forest;
import dev.plait.objects.internal.tree.Tree;
import dev.plait.runtime.Bytes;
import dev.plait.runtime.KeyFormat;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.View;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A map's entries under encoded keys. Every write passes here, so that it keeps indexes, unknown fields and order. */
public final class Table<K, V> {
    public final Forest forest;
    public final Tree tree;
    public final KeyFormat<K> keys;
    public final Values<V> values;
    public final Indexes<V> indexes;

    final Class<? extends TreeRoot> kind;
    private final AsyncWrites async;
    private volatile @Nullable Boolean standardValues;

    public Table(
            Plait plait,
            String name,
            Class<? extends TreeRoot> kind,
            TypeToken<K> keyType,
            Values<V> values,
            View view) {
        this(plait, name, kind, plait.collectionSupport().keyFormat(keyType), values, view);
    }

    Table(Plait plait, String name, Class<? extends TreeRoot> kind, KeyFormat<K> keys, Values<V> values, View view) {
        this.kind = kind;
        this.keys = keys;
        this.values = values;
        this.forest = new Forest(plait, name, kind, keys, values.format(), view);
        this.tree = forest.entries();
        this.indexes = new Indexes<>(forest, values);
        this.async = new AsyncWrites(this::writeAll);
    }

    public Table<K, V> at(long address) {
        return new Table<>(forest.plait(), forest.name(), kind, keys, values, forest.viewAt(address));
    }

    public @Nullable V get(byte[] key) {
        return values.unpackOrNull(tree.get(key));
    }

    /** Sets a key or, given null, deletes it, reading only where it must. */
    public void write(byte[] key, @Nullable Bytes value) {
        async.awaitEarlier();
        boolean written = value == null
                ? removing(() -> tree.writeUnlessIndexed(key, null))
                : !values.carriesOver() && tree.writeUnlessIndexed(key, value);
        if (!written) {
            forest.plait().transact(() -> apply(List.of(new Change(key, tree.get(key), value))));
        }
    }

    public @Nullable V put(byte[] key, V value) {
        async.awaitEarlier();
        Tree.Answer<V> old = values.carriesOver() ? null : tree.putUnlessIndexed(key, values.pack(value), values);
        return old != null ? old.value() : update(key, slot -> slot.replace(value));
    }

    /** Applies a named function, in the log where it can and otherwise in a transaction. Returns the new value if asked to. */
    public @Nullable V apply(byte[] key, Updater<V> by, boolean withResult) {
        async.awaitEarlier();
        Function<LeafNode, @Nullable V> call = leaf -> {
            if (withResult) {
                return forest.plait()
                        .collectionSupport()
                        .callDecoded(
                                leaf, same -> same.updateAndGet(key, by.function(), by.offset(), by.operand()), values);
            }
            leaf.update(key, by.function(), by.offset(), by.operand());
            return null;
        };
        Tree.Answer<V> logged = leavesCanApply(by)
                ? tree.callUnlessIndexed(key, (long) LeafNode.ENTRY_WEIGHT + key.length + by.offset(), call)
                : null;
        return logged != null
                ? logged.value()
                : update(key, slot -> slot.become(by.inClient().apply(slot.value)));
    }

    private boolean leavesCanApply(Updater<V> updater) {
        Boolean known = standardValues;
        if (known == null) {
            try {
                known = updater.fits().test(values);
            } catch (RuntimeException ownCodec) {
                known = false;
            }
            standardValues = known;
        }
        return known;
    }

    public void applyAll(SortedMap<byte[], Updater<V>> updates) {
        async.awaitEarlier();
        forest.transactBlindly(() -> {
            tree.expectWrites(updates.keySet());
            updates.forEach((key, by) -> apply(key, by, false));
        });
    }

    public CompletableFuture<Void> setAsync(byte[] key, Bytes value) {
        if (forest.inTransaction()) {
            throw new PlaitException("An asynchronous call cannot be part of a transaction. Call set: there, a write is"
                    + " buffered and does not wait.");
        } else if (forest.isHistorical()) {
            throw new PlaitException("Cannot write to a historical view of '" + forest.name()
                    + "', which only reads. Open the map without View.at.");
        }
        return async.add(Tree.checked(key), value);
    }

    /** Runs a transaction on one key. */
    @SuppressWarnings("NullAway") // It does not see that the result may be null.
    public @Nullable V update(byte[] key, Function<Slot, @Nullable V> change) {
        return this.<@Nullable V>transact(() -> change.apply(new Slot(key)));
    }

    @SuppressWarnings("NullAway") // It does not see that the result may be null.
    public <R extends @Nullable Object> R transact(Supplier<R> body) {
        async.awaitEarlier();
        return forest.plait().<R, RuntimeException>transact(body::get);
    }

    public void setAll(SortedMap<byte[], Bytes> entries) {
        async.awaitEarlier();
        writeAll(entries);
    }

    public void clear(Range range) {
        async.awaitEarlier();
        forest.plait().transact(() -> {
            if (range.isAll()) {
                var unused = forest.plait().collectionSupport().releasingSpace(() -> {
                    forest.root.noteCleared();
                    tree.clear();
                    indexes.clear();
                    return true;
                });
                return;
            }
            List<Change> changes = new ArrayList<>();
            for (Range indexed : removing(() -> tree.deleteUnlessIndexed(range))) {
                tree.first(indexed, false, true, Integer.MAX_VALUE)
                        .forEach(item -> changes.add(new Change(item.key(), item.value(), null)));
            }
            apply(changes);
        });
    }

    private void writeAll(SortedMap<byte[], Bytes> entries) {
        forest.transactBlindly(() -> {
            tree.expectWrites(entries.keySet());
            List<byte[]> toRead = new ArrayList<>();
            entries.forEach((key, value) -> {
                if (values.carriesOver() || !tree.writeUnlessIndexed(key, value)) {
                    toRead.add(key);
                }
            });
            if (!toRead.isEmpty()) {
                Iterator<@Nullable Bytes> stored = tree.getAll(toRead).iterator();
                apply(toRead.stream()
                        .map(key -> new Change(key, stored.next(), entries.get(key)))
                        .toList());
            }
        });
    }

    private <R> R removing(Supplier<R> body) {
        return forest.plait().collectionSupport().removing(body);
    }

    /** The thread's transaction has read what each change replaces. */
    private void apply(List<Change> changes) {
        if (changes.stream().anyMatch(change -> change.after() != null)) {
            store(changes);
        } else {
            var unused = removing(() -> {
                store(changes);
                return true;
            });
        }
    }

    private void store(List<Change> changes) {
        List<Change> indexed = new ArrayList<>();
        for (Change change : changes) {
            if (!tree.writeUnlessIndexed(change.key(), toStore(change))) {
                indexed.add(change);
            }
        }
        if (!indexed.isEmpty()) {
            // This decodes the old values, and so may be the first to find fields to carry over.
            indexes.update(indexed);
            indexed.forEach(change -> tree.write(change.key(), toStore(change)));
        }
    }

    private @Nullable Bytes toStore(Change change) {
        return change.after() == null ? null : values.carryOver(change.before(), change.after());
    }

    /** One key, as read in the current transaction. */
    public final class Slot {
        public final @Nullable V value;

        private final byte[] key;
        private final @Nullable Bytes stored;

        private Slot(byte[] key) {
            this.key = key;
            this.stored = tree.get(key);
            this.value = values.unpackOrNull(stored);
        }

        public boolean holds(Object expected) {
            return values.isSame(expected, value);
        }

        /** Stores the value or, given null, removes the key. Returns the old value. */
        public @Nullable V replace(@Nullable V next) {
            become(next);
            return value;
        }

        /** Like {@link #replace}, but returns the new value. */
        public @Nullable V become(@Nullable V next) {
            if (next != null || stored != null) {
                apply(List.of(new Change(key, stored, next == null ? null : values.pack(next))));
            }
            return next;
        }
    }
}

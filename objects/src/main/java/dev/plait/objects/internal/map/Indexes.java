package dev.plait.objects.internal.map;

import dev.plait.objects.internal.Moment;
import dev.plait.objects.internal.Values;
import dev.plait.objects.internal.state.Catalog;
import dev.plait.objects.internal.state.Range;
import dev.plait.objects.internal.state.Scan;
import dev.plait.objects.internal.tree.Forest;
import dev.plait.objects.internal.tree.Tree;
import dev.plait.runtime.Bytes;
import dev.plait.runtime.KeyFormat;
import dev.plait.runtime.PlaitException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * A map's secondary indexes, as one handle on the map knows them. The catalog has their names; only clients have their
 * functions.
 *
 * <p>An index is filled a leaf at a time, by a transaction that also marks the leaf and renews it. Until then, writes to
 * that leaf may ignore the index. A write that was prepared earlier and arrives later is refused, and finds the mark and
 * the index when it is made again. So writers need not conflict on the catalog.
 */
@RequiredArgsConstructor
public final class Indexes<V> {
    private static final int MAX_INDEXES = 64;
    private static final int MAX_NAME_LENGTH = 256;
    private static final long ABOUT_TO_BE_CREATED = 0;
    private static final int FILL_COUNT = 512;
    private static final long FILL_WEIGHT = 1 << 20;
    private static final Bytes NO_VALUE = Bytes.of(new byte[0]);

    private final Forest forest;
    private final Values<V> values;
    private final Map<String, Declared<V>> definitions = new ConcurrentHashMap<>();
    private final Map<Long, Tree> trees = new ConcurrentHashMap<>();

    /** The function gives a value's encoded index key, or null to leave the value out. */
    public record Definition<V>(String name, KeyFormat<?> format, Function<V, byte @Nullable []> function) {
        byte @Nullable [] entryFor(byte[] key, @Nullable V value) {
            byte[] indexKey = value == null ? null : function.apply(value);
            return indexKey == null ? null : IndexKeys.entry(indexKey, key);
        }
    }

    /** A function holds for one index only: another of the same name may have been built to change it. */
    private record Declared<V>(long id, Definition<V> definition) {}

    /** Learns an index's function. Creates the index if need be, and fills it from wherever that has got to. */
    public void declare(Definition<V> definition) {
        String name = definition.name;
        if (name.isBlank() || name.length() > MAX_NAME_LENGTH) {
            throw new PlaitException("An index needs a name of 1 to " + MAX_NAME_LENGTH + " characters.");
        }
        Catalog.Index index =
                checked(definition, forest.consistently(forest::peek).index(name));
        boolean ready = forest.isHistorical() || (index != null && index.unfilled() == null);
        if (!ready && forest.inTransaction()) {
            throw new PlaitException("Cannot build " + describe(name) + " inside a transaction or snapshot, as that"
                    + " takes many transactions. Call index once outside.");
        }
        definitions.put(name, new Declared<>(index == null ? ABOUT_TO_BE_CREATED : index.id(), definition));
        if (!ready) {
            long id = forest.plait().transact(() -> create(definition));
            definitions.put(name, new Declared<>(id, definition));
            for (boolean done = false; !done; ) {
                done = forest.plait().transact(() -> fillSome(id, definition));
            }
        }
    }

    public boolean drop(String name) {
        return forest.plait().transact(() -> {
            Catalog catalog = forest.catalog();
            Catalog.Index index = catalog.index(name);
            if (index == null) {
                return false;
            }
            treeOf(index).deleteNodes(index.top());
            forest.update(catalog.without(index.id()));
            forest.plait().afterCommit(this::unmarkLeaves);
            return true;
        });
    }

    public SortedSet<String> names() {
        SortedSet<String> names = new TreeSet<>();
        forest.catalog().indexes().forEach(index -> names.add(index.name()));
        return names;
    }

    /** The map's entries whose index entries lie in a range, at one moment. */
    public Iterator<Map.Entry<byte[], V>> lookUp(Definition<V> definition, Range range) {
        Moment moment = forest.now();
        Catalog.Index index = checked(definition, moment.read(forest::peek).index(definition.name));
        if (index == null || index.unfilled() != null) {
            throw new PlaitException("Cannot read " + describe(definition.name) + ": at this moment it "
                    + (index == null ? "does not exist" : "is still being built") + ". Call index to build it.");
        }
        return new IndexLookup<>(
                forest, values, definition, moment, treeOf(index).iterator(moment, range, false, false));
    }

    /** In a transaction, brings every index into line with changes to marked leaves. */
    void update(List<Change> changes) {
        List<Catalog.Index> all = forest.peek().indexes();
        if (trees.size() > all.size()) {
            trees.keySet().retainAll(all.stream().map(Catalog.Index::id).toList());
        }
        if (all.isEmpty()) {
            return;
        }
        List<Edits> edits =
                all.stream().map(index -> new Edits(index, definitionOf(index))).toList();
        for (Change change : changes) {
            V before = values.unpackOrNull(change.before());
            V after = values.unpackOrNull(change.after());
            edits.forEach(one -> one.note(change.key(), before, after));
        }
        edits.forEach(Edits::write);
    }

    /** In a transaction, empties every index. That takes no functions. */
    void clear() {
        forest.catalog().indexes().forEach(index -> treeOf(index).clear());
    }

    /** Returns the index's id. */
    private long create(Definition<V> definition) {
        Catalog catalog = forest.catalog();
        Catalog.Index index = checked(definition, catalog.index(definition.name));
        if (index == null) {
            if (forest.root.expires()) {
                throw Expiries.notWithIndexes(forest.name());
            } else if (catalog.indexes().size() >= MAX_INDEXES) {
                throw new PlaitException("'" + forest.name() + "' has " + MAX_INDEXES + " indexes already. Drop one.");
            }
            index = new Catalog.Index(
                    ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE),
                    definition.name,
                    definition.format.descriptor(),
                    forest.newTree(false),
                    Range.ALL.low());
            forest.update(catalog.with(index));
        }
        return index.id();
    }

    /** Returns whether the index is complete. */
    private boolean fillSome(long id, Definition<V> definition) {
        Catalog.Index index = forest.catalog().index(id);
        if (index == null) {
            throw new PlaitException(
                    "Cannot finish " + describe(definition.name) + ": it was dropped while it was being built.");
        }
        byte[] from = index.unfilled();
        if (from == null) {
            return true;
        }
        Tree.Stretch stretch =
                forest.entries().scan(new Scan(Range.ALL.from(from), false, true, FILL_COUNT, FILL_WEIGHT));
        Edits edits = new Edits(index, definition);
        stretch.items().forEach(item -> edits.note(item.key(), null, values.unpack(item.value())));
        edits.write();
        var unused = forest.entries().markLeaf(from, true);
        Range rest = stretch.rest();
        forest.update(forest.catalog().with(index.filledUpTo(rest == null ? null : rest.low())));
        return rest == null;
    }

    /** Lets writes be blind again once the last index is gone. A leaf that this does not reach is only slower. */
    private void unmarkLeaves() {
        for (Optional<byte[]> next = Optional.of(Range.ALL.low()); next.isPresent(); ) {
            byte[] key = next.get();
            next = forest.plait()
                    .transact(() -> forest.catalog().indexes().isEmpty()
                            ? Optional.ofNullable(
                                    forest.entries().markLeaf(key, false).high())
                            : Optional.<byte[]>empty());
        }
    }

    private Definition<V> definitionOf(Catalog.Index index) {
        Declared<V> declared = definitions.get(index.name());
        if (declared == null) {
            throw new PlaitException("Cannot write without keeping " + describe(index.name()) + ", whose function this"
                    + " handle lacks. Call index(\"" + index.name() + "\", ...) after opening the map, or dropIndex.");
        } else if (declared.id != index.id() && declared.id != ABOUT_TO_BE_CREATED) {
            throw new PlaitException("Cannot write: " + describe(index.name()) + " has been built anew, perhaps with"
                    + " another function than this handle's. Call index again, with the function that it has now.");
        }
        var unused = checked(declared.definition, index);
        return declared.definition;
    }

    private Catalog.@Nullable Index checked(Definition<V> definition, Catalog.@Nullable Index index) {
        if (index != null && !definition.format.accepts(index.keyType())) {
            throw new PlaitException("Cannot use " + describe(index.name()) + " with keys of type "
                    + definition.format.descriptor() + ": it has " + index.keyType()
                    + ". Use that type, or drop the index first.");
        }
        return index;
    }

    private Tree treeOf(Catalog.Index index) {
        return trees.computeIfAbsent(index.id(), forest::indexTree);
    }

    private String describe(String name) {
        return "the index '" + name + "' of '" + forest.name() + "'";
    }

    /** The entries that one index gains and loses. */
    @RequiredArgsConstructor
    private final class Edits {
        private final Catalog.Index index;
        private final Definition<V> definition;
        private final SortedMap<byte[], Boolean> present = new TreeMap<>(Arrays::compareUnsigned);

        void note(byte[] key, @Nullable V before, @Nullable V after) {
            byte[] lost = definition.entryFor(key, before);
            byte[] gained = definition.entryFor(key, after);
            if (Arrays.equals(lost, gained)) {
                return;
            }
            if (lost != null) {
                present.put(lost, false);
            }
            if (gained != null) {
                present.put(gained, true);
            }
        }

        void write() {
            Tree tree = treeOf(index);
            tree.expectWrites(present.keySet());
            present.forEach((entry, gained) -> tree.write(entry, gained ? NO_VALUE : null));
        }
    }
}

package dev.plait.objects;

import static java.util.Objects.requireNonNull;

import dev.plait.objects.internal.Moment;
import dev.plait.objects.internal.Values;
import dev.plait.objects.internal.state.Range;
import dev.plait.objects.internal.state.TreeRoot;
import dev.plait.objects.internal.tree.Forest;
import dev.plait.objects.internal.tree.Item;
import dev.plait.objects.internal.tree.Tree;
import dev.plait.runtime.Bytes;
import dev.plait.runtime.CodecException;
import dev.plait.runtime.KeyFormat;
import dev.plait.runtime.Plait;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.View;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * A durable map from ranges of keys to values, of any size. A range runs from one key up to, and without, another. Ranges
 * never overlap: a new one cuts back or splits those that it meets. Neighbours with equal values are not joined.
 *
 * <p>Every method is atomic, and joins the calling thread's transaction if it has one. Reads and writes conflict as the
 * range reads of a {@link SharedSortedMap} do. An iterator stands on one snapshot, and only reads.
 *
 * @param <K> the type of the keys, which cannot change once the map exists
 * @param <V> the type of the values, which cannot be null
 */
public final class SharedRangeMap<K, V> implements Iterable<SharedRangeMap.Entry<K, V>> {
    private final Forest forest;
    private final Tree tree;
    private final KeyFormat<K> keys;
    private final Values<V> values;

    /** The value of the keys from {@code from} up to, and without, {@code to}. */
    public record Entry<K, V>(K from, K to, V value) {}

    private SharedRangeMap(Plait plait, String name, TypeToken<K> keyType, TypeToken<V> valueType, View view) {
        this.keys = plait.collectionSupport().keyFormat(keyType);
        this.values = Values.of(plait, valueType);
        this.forest = new Forest(plait, name, TreeRoot.OfRangeMap.class, keys, values.format(), view);
        this.tree = forest.entries();
    }

    /** Returns the map with this name, creating an empty one if there is none. Its state stays in the server. */
    public static <K, V> SharedRangeMap<K, V> open(Plait plait, String name, Class<K> keyType, Class<V> valueType) {
        return open(plait, name, keyType, valueType, View.remote());
    }

    public static <K, V> SharedRangeMap<K, V> open(
            Plait plait, String name, Class<K> keyType, Class<V> valueType, View view) {
        return open(plait, name, TypeToken.of(keyType), TypeToken.of(valueType), view);
    }

    public static <K, V> SharedRangeMap<K, V> open(
            Plait plait, String name, TypeToken<K> keyType, TypeToken<V> valueType) {
        return open(plait, name, keyType, valueType, View.remote());
    }

    public static <K, V> SharedRangeMap<K, V> open(
            Plait plait, String name, TypeToken<K> keyType, TypeToken<V> valueType, View view) {
        return new SharedRangeMap<>(plait, name, keyType, valueType, view);
    }

    /** The value of the range that holds the key, or null. */
    public @Nullable V get(K key) {
        Entry<K, V> entry = getEntry(key);
        return entry == null ? null : entry.value;
    }

    public @Nullable Entry<K, V> getEntry(K key) {
        byte[] encoded = encode(key);
        Piece piece = reaching(Range.after(encoded), encoded);
        return piece == null ? null : entryOf(piece);
    }

    /** Gives the range this value. An empty range changes nothing. */
    public void put(K from, K to, V value) {
        replace(rangeOf(from, to), values.pack(value));
    }

    public void remove(K from, K to) {
        replace(rangeOf(from, to), null);
    }

    /** The entries that share a key with the range, whole and in order, fetched as the stream goes. */
    public Stream<Entry<K, V>> overlapping(K from, K to) {
        Range range = rangeOf(from, to);
        if (range.isEmpty()) {
            return Stream.empty();
        }
        Moment moment = forest.now();
        Range all = moment.read(() -> {
            Piece first = reaching(range.low(), range.low());
            return first == null ? range : new Range(first.from, range.high());
        });
        return stream(moment, all);
    }

    public Stream<Entry<K, V>> stream() {
        return stream(forest.now(), Range.ALL);
    }

    @Override
    public Iterator<Entry<K, V>> iterator() {
        return stream().iterator();
    }

    /** The number of ranges. */
    public int size() {
        return (int) Math.min(tree.count(Range.ALL), Integer.MAX_VALUE);
    }

    public boolean isEmpty() {
        return tree.first(Range.ALL, false, false, 1).isEmpty();
    }

    public void clear() {
        forest.plait().transact(tree::clear);
    }

    @Override
    public String toString() {
        return stream()
                .map(entry -> "[" + entry.from + ", " + entry.to + ")=" + entry.value)
                .collect(Collectors.joining(", ", "{", "}"));
    }

    private void replace(Range range, @Nullable Bytes value) {
        if (range.isEmpty()) {
            return;
        }
        byte[] from = Tree.checked(range.low());
        byte[] to = Tree.checked(requireNonNull(range.high()));
        forest.plait().transact(() -> {
            Piece left = reaching(from, from);
            Piece right = reaching(to, to);
            Bytes next = value != null && values.carriesOver() ? values.carryOver(valueOf(from, to), value) : value;
            var unused = tree.deleteUnlessIndexed(range);
            if (left != null) {
                store(new Piece(left.from, from, left.value));
            }
            if (next != null) {
                store(new Piece(from, to, next.toArray()));
            }
            if (right != null) {
                store(new Piece(to, right.to, right.value));
            }
        });
    }

    /** The value of exactly this range, if it has one of its own. */
    private @Nullable Bytes valueOf(byte[] from, byte[] to) {
        Bytes stored = tree.get(from);
        Piece piece = stored == null ? null : Piece.of(new Item(from, stored));
        return piece != null && Arrays.equals(piece.to, to) ? Bytes.of(piece.value) : null;
    }

    /** The range that begins below one key and ends above the other, or null. */
    private @Nullable Piece reaching(byte[] beginsBelow, byte[] endsAbove) {
        List<Item> last = tree.first(Range.ALL.below(beginsBelow), true, true, 1);
        Piece piece = last.isEmpty() ? null : Piece.of(last.get(0));
        return piece != null && Arrays.compareUnsigned(piece.to, endsAbove) > 0 ? piece : null;
    }

    private void store(Piece piece) {
        tree.write(piece.from, piece.stored());
    }

    private Stream<Entry<K, V>> stream(Moment moment, Range starts) {
        Iterator<Item> items = tree.iterator(moment, starts, false, true);
        return StreamSupport.stream(Spliterators.spliteratorUnknownSize(items, Spliterator.ORDERED), false)
                .map(item -> entryOf(Piece.of(item)));
    }

    private Entry<K, V> entryOf(Piece piece) {
        return new Entry<>(keys.decode(piece.from), keys.decode(piece.to), values.decode(piece.value));
    }

    private Range rangeOf(K from, K to) {
        byte[] low = encode(from);
        byte[] high = encode(to);
        if (Arrays.compareUnsigned(low, high) > 0) {
            throw new IllegalArgumentException("The range begins at " + from + ", after its end at " + to + ".");
        }
        return new Range(low, high);
    }

    private byte[] encode(K key) {
        return keys.encode(requireNonNull(key, "key"));
    }

    /**
     * A range as the tree holds it, under its first key.
     *
     * <pre>
     * stored = version:u8 length:i32 to value
     * </pre>
     */
    private record Piece(byte[] from, byte[] to, byte[] value) {
        private static final byte VERSION = 1;

        static Piece of(Item item) {
            ByteBuffer in = ByteBuffer.wrap(item.value().toArray());
            if (in.get() != VERSION) {
                throw new CodecException(
                        "The range is stored in a format that this version cannot read. Upgrade Plait.");
            }
            byte[] to = new byte[in.getInt()];
            byte[] value = new byte[in.get(to).remaining()];
            in.get(value);
            return new Piece(item.key(), to, value);
        }

        Bytes stored() {
            return Bytes.of(ByteBuffer.allocate(1 + Integer.BYTES + to.length + value.length)
                    .put(VERSION)
                    .putInt(to.length)
                    .put(to)
                    .put(value)
                    .array());
        }
    }
}

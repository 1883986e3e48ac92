package dev.plait.objects;

import dev.plait.objects.internal.Values;
import dev.plait.objects.internal.map.Table;
import dev.plait.objects.internal.state.Range;
import dev.plait.objects.internal.state.TreeRoot;
import dev.plait.objects.internal.tree.Item;
import dev.plait.runtime.Codec;
import dev.plait.runtime.Plait;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.View;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.NoSuchElementException;
import java.util.UUID;
import java.util.concurrent.ConcurrentNavigableMap;
import org.jspecify.annotations.Nullable;

/**
 * A {@link SharedMap} that can also be navigated in the order of its keys. In a transaction, reading a range conflicts
 * with inserts into it, and with other writes to the leaves that hold it.
 *
 * <p>The order is that of the keys' stored form, which is their natural order; a map takes no comparator.
 *
 * @param <K> the type of the keys, which cannot change once the map exists
 * @param <V> the type of the values
 */
public final class SharedSortedMap<K, V> extends AbstractSharedMap<K, V> implements ConcurrentNavigableMap<K, V> {
    /** Null where the keys' own {@code compareTo} gives the stored order. */
    private final @Nullable Comparator<K> ascending;

    private SharedSortedMap(Plait plait, String name, TypeToken<K> keyType, Values<V> values, View view) {
        super(new Table<>(plait, name, TreeRoot.OfSortedMap.class, keyType, values, view), Range.ALL, false);
        this.ascending = sortsNaturally(keyType) ? null : (a, b) -> Arrays.compareUnsigned(encode(a), encode(b));
    }

    private SharedSortedMap(SharedSortedMap<K, V> whole, Range range, boolean descending) {
        super(whole.table, range, descending);
        this.ascending = whole.ascending;
    }

    /** Returns the map with this name, creating an empty one if there is none. Its state stays in the server. */
    public static <K, V> SharedSortedMap<K, V> open(Plait plait, String name, Class<K> keyType, Class<V> valueType) {
        return open(plait, name, keyType, valueType, View.remote());
    }

    public static <K, V> SharedSortedMap<K, V> open(
            Plait plait, String name, Class<K> keyType, Class<V> valueType, View view) {
        return open(plait, name, TypeToken.of(keyType), TypeToken.of(valueType), view);
    }

    public static <K, V> SharedSortedMap<K, V> open(
            Plait plait, String name, Class<K> keyType, TypeToken<V> valueType) {
        return open(plait, name, keyType, valueType, View.remote());
    }

    public static <K, V> SharedSortedMap<K, V> open(
            Plait plait, String name, Class<K> keyType, TypeToken<V> valueType, View view) {
        return open(plait, name, TypeToken.of(keyType), valueType, view);
    }

    public static <K, V> SharedSortedMap<K, V> open(
            Plait plait, String name, TypeToken<K> keyType, TypeToken<V> valueType) {
        return open(plait, name, keyType, valueType, View.remote());
    }

    public static <K, V> SharedSortedMap<K, V> open(
            Plait plait, String name, TypeToken<K> keyType, TypeToken<V> valueType, View view) {
        return new SharedSortedMap<>(plait, name, keyType, Values.of(plait, valueType), view);
    }

    /** Opens the map with values that are stored as exactly the codec's bytes, as a tool without their class needs. */
    public static <K, V> SharedSortedMap<K, V> openEncoded(
            Plait plait, String name, TypeToken<K> keyType, Codec<V> values, View view) {
        return new SharedSortedMap<>(plait, name, keyType, Values.of(values), view);
    }

    /**
     * A copy of up to {@code limit} entries from the start, at one moment, as in {@code tailMap(key).firstEntries(50)}.
     * Unlike an iterator it fetches no more than that, mostly in one round trip.
     */
    public List<Map.Entry<K, V>> firstEntries(int limit) {
        if (limit < 0) {
            throw new IllegalArgumentException("The limit " + limit + " is negative.");
        }
        return table.tree.first(range, descending, true, limit).stream()
                .map(this::entryOf)
                .toList();
    }

    @Override
    public @Nullable Comparator<? super K> comparator() {
        return descending ? Collections.reverseOrder(ascending) : ascending;
    }

    @Override
    public Map.@Nullable Entry<K, V> lowerEntry(K key) {
        return entryAtEdge(before(key, false), !descending);
    }

    @Override
    public @Nullable K lowerKey(K key) {
        return keyAtEdge(before(key, false), !descending);
    }

    @Override
    public Map.@Nullable Entry<K, V> floorEntry(K key) {
        return entryAtEdge(before(key, true), !descending);
    }

    @Override
    public @Nullable K floorKey(K key) {
        return keyAtEdge(before(key, true), !descending);
    }

    @Override
    public Map.@Nullable Entry<K, V> ceilingEntry(K key) {
        return entryAtEdge(after(key, true), descending);
    }

    @Override
    public @Nullable K ceilingKey(K key) {
        return keyAtEdge(after(key, true), descending);
    }

    @Override
    public Map.@Nullable Entry<K, V> higherEntry(K key) {
        return entryAtEdge(after(key, false), descending);
    }

    @Override
    public @Nullable K higherKey(K key) {
        return keyAtEdge(after(key, false), descending);
    }

    @Override
    public Map.@Nullable Entry<K, V> firstEntry() {
        return entryAtEdge(range, descending);
    }

    @Override
    public K firstKey() {
        return present(keyAtEdge(range, descending));
    }

    @Override
    public Map.@Nullable Entry<K, V> pollFirstEntry() {
        return poll(descending);
    }

    @Override
    public Map.@Nullable Entry<K, V> lastEntry() {
        return entryAtEdge(range, !descending);
    }

    @Override
    public K lastKey() {
        return present(keyAtEdge(range, !descending));
    }

    @Override
    public Map.@Nullable Entry<K, V> pollLastEntry() {
        return poll(!descending);
    }

    @Override
    public SharedSortedMap<K, V> subMap(K from, boolean fromInclusive, K to, boolean toInclusive) {
        if (Integer.signum(Arrays.compareUnsigned(encode(from), encode(to))) == (descending ? -1 : 1)) {
            throw new IllegalArgumentException("The range begins at " + from + ", after its end at " + to + ".");
        }
        Range both = tailMap(from, fromInclusive).range.within(headMap(to, toInclusive).range);
        return new SharedSortedMap<>(this, both, descending);
    }

    @Override
    public SharedSortedMap<K, V> headMap(K to, boolean inclusive) {
        return new SharedSortedMap<>(this, before(bound(to, inclusive), inclusive), descending);
    }

    @Override
    public SharedSortedMap<K, V> tailMap(K from, boolean inclusive) {
        return new SharedSortedMap<>(this, after(bound(from, inclusive), inclusive), descending);
    }

    @Override
    public SharedSortedMap<K, V> subMap(K from, K to) {
        return subMap(from, true, to, false);
    }

    @Override
    public SharedSortedMap<K, V> headMap(K to) {
        return headMap(to, false);
    }

    @Override
    public SharedSortedMap<K, V> tailMap(K from) {
        return tailMap(from, true);
    }

    @Override
    public SharedSortedMap<K, V> descendingMap() {
        return new SharedSortedMap<>(this, range, !descending);
    }

    @Override
    public NavigableSet<K> keySet() {
        return new NavigableKeys<>(this);
    }

    @Override
    public NavigableSet<K> navigableKeySet() {
        return keySet();
    }

    @Override
    public NavigableSet<K> descendingKeySet() {
        return descendingMap().keySet();
    }

    /** The part of this view that comes before the key, in this view's direction. */
    private Range before(K key, boolean inclusive) {
        return side(key, inclusive, descending);
    }

    private Range after(K key, boolean inclusive) {
        return side(key, inclusive, !descending);
    }

    private Range side(K key, boolean inclusive, boolean greater) {
        byte[] encoded = encode(key);
        byte[] edge = inclusive == greater ? encoded : Range.after(encoded);
        return greater ? range.from(edge) : range.below(edge);
    }

    /** Checks a key that is to bound a view of this view. An exclusive bound may be one of this view's own. */
    private K bound(K key, boolean inclusive) {
        byte[] encoded = encode(key);
        boolean atEdge = Arrays.equals(encoded, range.high()) || Arrays.equals(Range.after(encoded), range.low());
        if (!range.contains(encoded) && (inclusive || !atEdge)) {
            throw new IllegalArgumentException("The key " + key + " is outside this view's range.");
        }
        return key;
    }

    private Map.@Nullable Entry<K, V> entryAtEdge(Range within, boolean greatest) {
        List<Item> found = table.tree.first(within, greatest, true, 1);
        return found.isEmpty() ? null : entryOf(found.get(0));
    }

    private @Nullable K keyAtEdge(Range within, boolean greatest) {
        List<Item> found = table.tree.first(within, greatest, false, 1);
        return found.isEmpty() ? null : table.keys.decode(found.get(0).key());
    }

    private Map.@Nullable Entry<K, V> poll(boolean greatest) {
        return table.<Map.@Nullable Entry<K, V>>transact(() -> {
            Map.Entry<K, V> entry = entryAtEdge(range, greatest);
            if (entry != null) {
                delete(entry.getKey());
            }
            return entry;
        });
    }

    private Map.Entry<K, V> entryOf(Item item) {
        return Map.entry(table.keys.decode(item.key()), table.values.unpack(item.value()));
    }

    private K present(@Nullable K key) {
        if (key == null) {
            throw new NoSuchElementException("The map is empty.");
        }
        return key;
    }

    /** Other types may have no {@code compareTo}, or one that differs from their stored order, as BigDecimal's does. */
    private static boolean sortsNaturally(TypeToken<?> keyType) {
        return keyType.type() instanceof Class<?> type
                && (type.isPrimitive() || Comparable.class.isAssignableFrom(type))
                && (type.isEnum()
                        || List.of("java.lang", "java.time").contains(type.getPackageName())
                        || List.of(BigInteger.class, UUID.class, Date.class).contains(type));
    }
}

package dev.plait.objects;

import java.util.Comparator;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableSet;
import org.jspecify.annotations.Nullable;

/** The keys of a sorted map. */
final class NavigableKeys<K, V> extends MapViews.Keys<K, V> implements NavigableSet<K> {
    private final SharedSortedMap<K, V> sorted;

    NavigableKeys(SharedSortedMap<K, V> sorted) {
        super(sorted);
        this.sorted = sorted;
    }

    @Override
    public @Nullable Comparator<? super K> comparator() {
        return sorted.comparator();
    }

    @Override
    public K first() {
        return sorted.firstKey();
    }

    @Override
    public K last() {
        return sorted.lastKey();
    }

    @Override
    public @Nullable K lower(K key) {
        return sorted.lowerKey(key);
    }

    @Override
    public @Nullable K floor(K key) {
        return sorted.floorKey(key);
    }

    @Override
    public @Nullable K ceiling(K key) {
        return sorted.ceilingKey(key);
    }

    @Override
    public @Nullable K higher(K key) {
        return sorted.higherKey(key);
    }

    @Override
    public @Nullable K pollFirst() {
        return keyOf(sorted.pollFirstEntry());
    }

    @Override
    public @Nullable K pollLast() {
        return keyOf(sorted.pollLastEntry());
    }

    @Override
    public NavigableSet<K> descendingSet() {
        return sorted.descendingKeySet();
    }

    @Override
    public Iterator<K> descendingIterator() {
        return descendingSet().iterator();
    }

    @Override
    public NavigableSet<K> subSet(K from, boolean fromInclusive, K to, boolean toInclusive) {
        return sorted.subMap(from, fromInclusive, to, toInclusive).keySet();
    }

    @Override
    public NavigableSet<K> headSet(K to, boolean inclusive) {
        return sorted.headMap(to, inclusive).keySet();
    }

    @Override
    public NavigableSet<K> tailSet(K from, boolean inclusive) {
        return sorted.tailMap(from, inclusive).keySet();
    }

    @Override
    public NavigableSet<K> subSet(K from, K to) {
        return subSet(from, true, to, false);
    }

    @Override
    public NavigableSet<K> headSet(K to) {
        return headSet(to, false);
    }

    @Override
    public NavigableSet<K> tailSet(K from) {
        return tailSet(from, true);
    }

    private @Nullable K keyOf(Map.@Nullable Entry<K, V> entry) {
        return entry == null ? null : entry.getKey();
    }
}

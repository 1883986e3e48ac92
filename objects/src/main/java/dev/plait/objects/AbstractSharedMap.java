package dev.plait.objects;

import static java.util.Objects.requireNonNull;

import dev.plait.objects.internal.map.Expiries;
import dev.plait.objects.internal.map.Table;
import dev.plait.objects.internal.map.Updater;
import dev.plait.objects.internal.state.Range;
import dev.plait.objects.internal.tree.Tree;
import dev.plait.runtime.Bytes;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.Watch;
import java.time.Duration;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentMap;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the two maps have in common: a {@link ConcurrentMap} over a range of a table, in either direction. */
abstract class AbstractSharedMap<K, V> extends AbstractMap<K, V> implements ConcurrentMap<K, V> {
    final Table<K, V> table;
    final Range range;
    final boolean descending;

    AbstractSharedMap(Table<K, V> table, Range range, boolean descending) {
        this.table = table;
        this.range = range;
        this.descending = descending;
    }

    /**
     * A {@link #put} that reads no old value: it takes one round trip, and never conflicts. It does read in a map with
     * indexes, and in a client that has met values from a newer version of their class, in order to keep their fields.
     */
    public void set(K key, V value) {
        table.write(keyToWrite(key), table.values.pack(value));
    }

    /**
     * Sets an entry that the server removes within about a second after its time, unless the key is written again first. The
     * time is from this client's clock. A map cannot have both such entries and indexes.
     */
    public void set(K key, V value, Duration timeToLive) {
        Expiries.set(table, keyToWrite(key), table.values.pack(value), timeToLive);
    }

    /** The same, for an entry that goes when the lease ends. If it has ended already, this throws {@link LeaseLostException}. */
    public void set(K key, V value, Lease lease) {
        Expiries.set(table, keyToWrite(key), table.values.pack(value), lease);
    }

    /**
     * Changes a value without reading it: it takes one round trip, and never conflicts. In a map with indexes, or with a codec of
     * its own for the values, it is a transaction on that key instead.
     */
    public void update(K key, Update<V> update) {
        var unused = table.apply(keyToWrite(key), update.updater, false);
    }

    /** An {@link #update} that returns the new value. On its own it never conflicts; in a transaction it reads the key. */
    public V updateAndGet(K key, Update<V> update) {
        return requireNonNull(table.apply(keyToWrite(key), update.updater, true));
    }

    /** Makes all the updates in one transaction. On its own that takes one round trip. */
    public void updateAll(Map<? extends K, Update<V>> updates) {
        SortedMap<byte[], Updater<V>> encoded = new TreeMap<>(Arrays::compareUnsigned);
        updates.forEach((key, update) -> encoded.put(keyToWrite(key), update.updater));
        table.applyAll(encoded);
    }

    /** State, then changes, of this map or range. The listener follows the rules of a {@link dev.plait.runtime.Watcher}. */
    public Watch watch(Consumer<MapEvent<K, V>> listener) {
        return new MapWatch<>(table, range, requireNonNull(listener, "listener")).start();
    }

    /** The same for one key. */
    public Watch watchKey(K key, Consumer<MapEvent<K, V>> listener) {
        byte[] encoded = keyToWrite(key);
        return new MapWatch<>(table, new Range(encoded, Range.after(encoded)), requireNonNull(listener, "listener"))
                .start();
    }

    /** The changes after an address, with no state first. */
    public Watch watchAfter(long address, Consumer<MapEvent<K, V>> listener) {
        return new MapWatch<>(table, range, requireNonNull(listener, "listener")).resume(address);
    }

    /**
     * A {@link #set} that does not wait, except while 16 MiB are pending. Writes through this map land in the order in
     * which they were made, and the future completes once this one is durable. It cannot be part of a transaction.
     */
    public CompletableFuture<Void> setAsync(K key, V value) {
        return table.setAsync(keyToWrite(key), table.values.pack(value));
    }

    /** A {@link #remove(Object)} that reads no old value, as {@link #set} does not. */
    public void delete(K key) {
        byte[] encoded = keyToRead(key);
        if (encoded != null) {
            table.write(encoded, null);
        }
    }

    /** A copy of the entries that these keys have at one moment, in the order given. The round trips overlap. */
    public Map<K, V> getAll(Collection<? extends K> keys) {
        List<K> wanted = new ArrayList<>();
        List<byte[]> encoded = new ArrayList<>();
        for (K key : keys) {
            byte[] bytes = keyToRead(key);
            if (bytes != null) {
                wanted.add(key);
                encoded.add(bytes);
            }
        }
        List<@Nullable Bytes> stored = table.tree.getAll(encoded);
        Map<K, V> found = new LinkedHashMap<>();
        for (int i = 0; i < stored.size(); i++) {
            Bytes value = stored.get(i);
            if (value != null) {
                found.put(wanted.get(i), table.values.unpack(value));
            }
        }
        return found;
    }

    /**
     * Returns the secondary index with this name, building it first if it is new or was left unfinished. It covers the
     * whole map, except for values for which the function gives null.
     *
     * <p>The function is not stored. It must depend on the value alone, and everyone who writes to the map must give the
     * same one after opening it; until then their writes are refused.
     */
    public <I> SharedIndex<I, K, V> index(
            String name, Class<I> keyType, Function<? super V, ? extends @Nullable I> function) {
        return index(name, TypeToken.of(keyType), function);
    }

    public <I> SharedIndex<I, K, V> index(
            String name, TypeToken<I> keyType, Function<? super V, ? extends @Nullable I> function) {
        return new SharedIndex<>(table, name, keyType, function);
    }

    /** Deletes an index for all clients, and returns whether it existed. */
    public boolean dropIndex(String name) {
        return table.indexes.drop(requireNonNull(name, "name"));
    }

    /** A copy of the names of the map's indexes, including any that is unfinished. */
    public SortedSet<String> indexNames() {
        return table.indexes.names();
    }

    @Override
    public @Nullable V get(Object key) {
        byte[] encoded = keyToRead(key);
        return encoded == null ? null : table.get(encoded);
    }

    @Override
    public boolean containsKey(Object key) {
        byte[] encoded = keyToRead(key);
        return encoded != null && table.tree.contains(encoded);
    }

    @Override
    public boolean containsValue(Object value) {
        return values().contains(value);
    }

    /** Exact, at one moment. It asks every leaf, so it costs a call for about each MiB of the map. */
    @Override
    public int size() {
        return (int) Math.min(table.tree.count(range), Integer.MAX_VALUE);
    }

    @Override
    public boolean isEmpty() {
        return table.tree.first(range, descending, false, 1).isEmpty();
    }

    @Override
    public void clear() {
        table.clear(range);
    }

    @Override
    public @Nullable V put(K key, V value) {
        return table.put(keyToWrite(key), requireNonNull(value, "value"));
    }

    @Override
    public @Nullable V putIfAbsent(K key, V value) {
        requireNonNull(value, "value");
        return table.update(keyToWrite(key), slot -> slot.value != null ? slot.value : slot.replace(value));
    }

    @Override
    public @Nullable V replace(K key, V value) {
        requireNonNull(value, "value");
        return updateIfPresent(key, slot -> slot.replace(value));
    }

    @Override
    public boolean replace(K key, V oldValue, V newValue) {
        requireNonNull(oldValue, "oldValue");
        requireNonNull(newValue, "newValue");
        return updateIfPresent(key, slot -> slot.holds(oldValue) ? slot.replace(newValue) : null) != null;
    }

    @Override
    public @Nullable V remove(Object key) {
        return updateIfPresent(key, slot -> slot.replace(null));
    }

    @Override
    public boolean remove(Object key, @Nullable Object value) {
        requireNonNull(key, "key");
        return value != null && updateIfPresent(key, slot -> slot.holds(value) ? slot.replace(null) : null) != null;
    }

    @Override
    public @Nullable V compute(K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> function) {
        requireNonNull(function, "function");
        return table.update(keyToWrite(key), slot -> slot.become(function.apply(key, slot.value)));
    }

    @Override
    public @Nullable V computeIfAbsent(K key, Function<? super K, ? extends @Nullable V> function) {
        requireNonNull(function, "function");
        return table.update(
                keyToWrite(key), slot -> slot.value != null ? slot.value : slot.become(function.apply(key)));
    }

    @Override
    public @Nullable V computeIfPresent(K key, BiFunction<? super K, ? super V, ? extends @Nullable V> function) {
        requireNonNull(function, "function");
        return updateIfPresent(key, slot -> slot.become(function.apply(key, requireNonNull(slot.value))));
    }

    @Override
    public @Nullable V merge(K key, V value, BiFunction<? super V, ? super V, ? extends @Nullable V> function) {
        requireNonNull(value, "value");
        requireNonNull(function, "function");
        return table.update(
                keyToWrite(key), slot -> slot.become(slot.value == null ? value : function.apply(slot.value, value)));
    }

    /** Sets all the entries in one transaction, so they must fit in 10 MiB. */
    @Override
    public void putAll(Map<? extends K, ? extends V> entries) {
        SortedMap<byte[], Bytes> encoded = new TreeMap<>(Arrays::compareUnsigned);
        entries.forEach((key, value) -> encoded.put(keyToWrite(key), table.values.pack(value)));
        table.setAll(encoded);
    }

    /** Replaces all the values in one transaction, so they must fit in 10 MiB. */
    @Override
    public void replaceAll(BiFunction<? super K, ? super V, ? extends V> function) {
        requireNonNull(function, "function");
        atomically(() -> {
            forEach((key, value) -> set(key, function.apply(key, value)));
            return true;
        });
    }

    @Override
    public Collection<V> values() {
        return new MapViews.Values<>(this);
    }

    @Override
    public Set<Map.Entry<K, V>> entrySet() {
        return new MapViews.Entries<>(this);
    }

    /** Compares one snapshot of this map. */
    @Override
    public boolean equals(@Nullable Object other) {
        if (other == this || !(other instanceof Map<?, ?> map)) {
            return other == this;
        }
        Map<K, V> copy = new HashMap<>();
        forEach(copy::put);
        return copy.equals(map);
    }

    @Override
    public int hashCode() {
        return super.hashCode();
    }

    /** The entries of one snapshot. Each decodes its key and value when they are first asked for. */
    Iterator<Map.Entry<K, V>> snapshot(boolean withValues) {
        return new MapIterator<>(table, table.tree.iterator(table.forest.now(), range, descending, withValues));
    }

    boolean isSame(@Nullable Object expected, @Nullable V actual) {
        return table.values.isSame(expected, actual);
    }

    boolean atomically(BooleanSupplier change) {
        return table.transact(change::getAsBoolean);
    }

    byte[] encode(K key) {
        return table.keys.encode(requireNonNull(key, "key"));
    }

    private @Nullable V updateIfPresent(Object key, Function<Table<K, V>.Slot, @Nullable V> change) {
        byte[] encoded = keyToRead(key);
        return encoded == null ? null : table.update(encoded, slot -> slot.value == null ? null : change.apply(slot));
    }

    /** Null for what cannot be a key of this map. */
    @SuppressWarnings("unchecked") // It is of the keys' class.
    private byte @Nullable [] keyToRead(Object key) {
        byte[] encoded = table.keys.isInstance(requireNonNull(key, "key")) ? encode((K) key) : null;
        return encoded != null && encoded.length <= Tree.MAX_KEY_BYTES && range.contains(encoded) ? encoded : null;
    }

    private byte[] keyToWrite(K key) {
        byte[] encoded = encode(key);
        if (!range.contains(encoded)) {
            throw new IllegalArgumentException("The key " + key + " is outside this view's range.");
        }
        return encoded;
    }
}

package dev.plait.objects;

import static java.util.Objects.requireNonNull;

import dev.plait.objects.internal.MapState;
import dev.plait.runtime.CollectionSupport;
import dev.plait.runtime.KeyFormat;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.ValueFormat;
import dev.plait.runtime.View;
import java.util.AbstractMap;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentMap;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A durable {@link ConcurrentMap} that all clients of a store share. Every method is atomic, and joins the calling
 * thread's transaction if it has one. Transactions conflict per key; {@code size}, iteration and the like read them all.
 *
 * <p>Keys and values are stored by value, and cannot be null. An iterator stands on one snapshot, in the keys' natural
 * order. A function given to {@code compute}, {@code merge} and the like runs in a transaction, and so may run again.
 *
 * @param <K> the type of the keys, which cannot change once the map exists
 * @param <V> the type of the values
 */
public final class SharedMap<K, V> extends AbstractMap<K, V> implements ConcurrentMap<K, V> {
    private final Plait plait;
    private final MapState state;
    private final KeyFormat<K> keys;
    private final ValueFormat<V> values;

    private SharedMap(Plait plait, String name, TypeToken<K> keyType, TypeToken<V> valueType, View view) {
        this.plait = plait;
        CollectionSupport support = plait.collectionSupport();
        this.keys = support.keyFormat(keyType);
        this.values = support.valueFormat(valueType);
        this.state = support.open(name, MapState.class, view, keys);
    }

    /** Returns the map with this name, creating an empty one if there is none. */
    public static <K, V> SharedMap<K, V> open(Plait plait, String name, Class<K> keyType, Class<V> valueType) {
        return open(plait, name, keyType, valueType, View.local());
    }

    public static <K, V> SharedMap<K, V> open(
            Plait plait, String name, Class<K> keyType, Class<V> valueType, View view) {
        return open(plait, name, TypeToken.of(keyType), TypeToken.of(valueType), view);
    }

    public static <K, V> SharedMap<K, V> open(Plait plait, String name, Class<K> keyType, TypeToken<V> valueType) {
        return open(plait, name, keyType, valueType, View.local());
    }

    public static <K, V> SharedMap<K, V> open(
            Plait plait, String name, Class<K> keyType, TypeToken<V> valueType, View view) {
        return open(plait, name, TypeToken.of(keyType), valueType, view);
    }

    public static <K, V> SharedMap<K, V> open(Plait plait, String name, TypeToken<K> keyType, TypeToken<V> valueType) {
        return open(plait, name, keyType, valueType, View.local());
    }

    public static <K, V> SharedMap<K, V> open(
            Plait plait, String name, TypeToken<K> keyType, TypeToken<V> valueType, View view) {
        return new SharedMap<>(plait, name, keyType, valueType, view);
    }

    /**
     * A {@link #put} that reads no old value: it takes one round trip, and never conflicts. Only in a client that has
     * met values from a newer version of their class does it read, in order to keep their fields.
     */
    public void set(K key, V value) {
        byte[] encoded = encodeKey(key);
        requireNonNull(value, "value");
        if (values.hasSeenUnknownFields()) {
            plait.transact(() -> store(encoded, state.get(encoded), value));
        } else {
            state.set(encoded, values.encode(value));
        }
    }

    /**
     * A {@link #set} that does not wait, under the rules of {@link Plait#runAsync}. Where {@code set} has to read, this
     * does wait.
     */
    public CompletableFuture<Void> setAsync(K key, V value) {
        if (values.hasSeenUnknownFields()) {
            try {
                set(key, value);
                return CompletableFuture.allOf();
            } catch (PlaitException e) {
                return CompletableFuture.failedFuture(e);
            }
        }
        byte[] encodedKey = encodeKey(key);
        byte[] encodedValue = values.encode(requireNonNull(value, "value"));
        return plait.runAsync(state, map -> map.set(encodedKey, encodedValue));
    }

    /** A {@link #remove(Object)} that reads no old value: it takes one round trip, and never conflicts. */
    public void delete(K key) {
        state.delete(encodeKey(key));
    }

    @Override
    public @Nullable V get(Object key) {
        return isKey(key) ? decode(state.get(encodeKey(key))) : null;
    }

    @Override
    public boolean containsKey(Object key) {
        return isKey(key) && state.contains(encodeKey(key));
    }

    @Override
    public boolean containsValue(Object value) {
        return values().contains(value);
    }

    @Override
    public int size() {
        return state.size();
    }

    @Override
    public void clear() {
        state.clear();
    }

    @Override
    public @Nullable V put(K key, V value) {
        requireNonNull(value, "value");
        if (values.hasSeenUnknownFields()) {
            return update(key, slot -> slot.replace(value));
        }
        byte[] encodedKey = encodeKey(key);
        byte[] encodedValue = values.encode(value);
        return plait.collectionSupport().callDecoded(state, map -> map.put(encodedKey, encodedValue), values);
    }

    @Override
    public @Nullable V putIfAbsent(K key, V value) {
        requireNonNull(value, "value");
        return update(key, slot -> slot.value != null ? slot.value : slot.replace(value));
    }

    @Override
    public @Nullable V replace(K key, V value) {
        requireNonNull(value, "value");
        return update(key, slot -> slot.value == null ? null : slot.replace(value));
    }

    @Override
    public boolean replace(K key, V oldValue, V newValue) {
        requireNonNull(oldValue, "oldValue");
        requireNonNull(newValue, "newValue");
        return update(key, slot -> slot.holds(oldValue) ? slot.replace(newValue) : null) != null;
    }

    @Override
    public @Nullable V remove(Object key) {
        return isKey(key) ? update(key, slot -> slot.replace(null)) : null;
    }

    @Override
    public boolean remove(Object key, @Nullable Object value) {
        return isKey(key)
                && value != null
                && update(key, slot -> slot.holds(value) ? slot.replace(null) : null) != null;
    }

    @Override
    public @Nullable V compute(K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> function) {
        requireNonNull(function, "function");
        return update(key, slot -> slot.become(function.apply(key, slot.value)));
    }

    @Override
    public @Nullable V computeIfAbsent(K key, Function<? super K, ? extends @Nullable V> function) {
        requireNonNull(function, "function");
        return update(key, slot -> slot.value != null ? slot.value : slot.become(function.apply(key)));
    }

    @Override
    public @Nullable V computeIfPresent(K key, BiFunction<? super K, ? super V, ? extends @Nullable V> function) {
        requireNonNull(function, "function");
        return update(key, slot -> slot.value == null ? null : slot.become(function.apply(key, slot.value)));
    }

    @Override
    public @Nullable V merge(K key, V value, BiFunction<? super V, ? super V, ? extends @Nullable V> function) {
        requireNonNull(value, "value");
        requireNonNull(function, "function");
        return update(key, slot -> slot.become(slot.value == null ? value : function.apply(slot.value, value)));
    }

    /** Sets all the entries in one transaction, so they must fit in 10 MiB. */
    @Override
    public void putAll(Map<? extends K, ? extends V> entries) {
        plait.transact(() -> entries.forEach(this::set));
    }

    /** Replaces all the values in one transaction, so they must fit in 10 MiB. */
    @Override
    public void replaceAll(BiFunction<? super K, ? super V, ? extends V> function) {
        requireNonNull(function, "function");
        plait.transact(() -> forEach((key, value) -> set(key, function.apply(key, value))));
    }

    @Override
    public Set<K> keySet() {
        return new MapViews.Keys<>(this);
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
        return other == this || (other instanceof Map<?, ?> map && new HashMap<>(this).equals(map));
    }

    @Override
    public int hashCode() {
        return super.hashCode();
    }

    /** The entries of one snapshot. Each decodes its key and value when they are first asked for. */
    Iterator<Map.Entry<K, V>> snapshot() {
        return new MapIterator<>(this, MapState.entriesOf(state.fork()).iterator(), keys, values);
    }

    /** Equal values may differ in their bytes, and a class without {@code equals} has only its bytes to go by. */
    @SuppressWarnings("unchecked") // It is of the same class as a V.
    boolean isSame(@Nullable Object expected, @Nullable V actual) {
        return expected != null
                && actual != null
                && (Objects.deepEquals(expected, actual)
                        || (expected.getClass() == actual.getClass()
                                && Arrays.equals(values.encode((V) expected), values.encode(actual))));
    }

    boolean atomically(BooleanSupplier change) {
        return plait.transact(change::getAsBoolean);
    }

    private @Nullable V update(Object key, Function<Slot, @Nullable V> change) {
        byte[] encoded = encodeKey(key);
        return plait.<@Nullable V, RuntimeException>transact(() -> change.apply(new Slot(encoded)));
    }

    private void store(byte[] key, byte @Nullable [] stored, V value) {
        state.set(
                key,
                stored != null && values.hasSeenUnknownFields() ? values.rewrite(stored, value) : values.encode(value));
    }

    private boolean isKey(Object candidate) {
        return keys.isInstance(requireNonNull(candidate, "key"));
    }

    @SuppressWarnings("unchecked") // Callers have a K, or have asked isKey.
    private byte[] encodeKey(Object key) {
        return keys.encode((K) requireNonNull(key, "key"));
    }

    private @Nullable V decode(byte @Nullable [] stored) {
        return stored == null ? null : values.decode(stored);
    }

    /** One key, as read in the current transaction. */
    private final class Slot {
        private final byte[] key;
        private final byte @Nullable [] stored;
        final @Nullable V value;

        Slot(byte[] key) {
            this.key = key;
            this.stored = state.get(key);
            this.value = decode(stored);
        }

        boolean holds(Object expected) {
            return isSame(expected, value);
        }

        /** Stores the value or, given null, removes the key. Returns the old value. */
        @Nullable
        V replace(@Nullable V next) {
            become(next);
            return value;
        }

        /** Like {@link #replace}, but returns the new value. */
        @Nullable
        V become(@Nullable V next) {
            if (next != null) {
                store(key, stored, next);
            } else if (stored != null) {
                state.delete(key);
            }
            return next;
        }
    }
}

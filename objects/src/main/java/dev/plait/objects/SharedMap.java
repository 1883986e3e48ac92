package dev.plait.objects;

import dev.plait.objects.internal.Values;
import dev.plait.objects.internal.map.Table;
import dev.plait.objects.internal.state.Range;
import dev.plait.objects.internal.state.TreeRoot;
import dev.plait.runtime.Codec;
import dev.plait.runtime.Plait;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.View;
import java.util.Set;

/**
 * A durable {@link java.util.concurrent.ConcurrentMap} of any size that all clients of a store share. Every method is atomic, and joins the
 * calling thread's transaction if it has one. Transactions conflict per key; {@code size}, iteration and the like read
 * them all.
 *
 * <p>Keys and values are stored by value, and cannot be null. An iterator stands on one snapshot, in the keys' natural
 * order. A function given to {@code compute}, {@code merge} and the like runs in a transaction, and so may run again.
 *
 * @param <K> the type of the keys, which cannot change once the map exists
 * @param <V> the type of the values
 */
public final class SharedMap<K, V> extends AbstractSharedMap<K, V> {
    private SharedMap(Plait plait, String name, TypeToken<K> keyType, Values<V> values, View view) {
        this(new Table<>(plait, name, TreeRoot.OfMap.class, keyType, values, view));
    }

    SharedMap(Table<K, V> table) {
        super(table, Range.ALL, false);
    }

    /** Returns the map with this name, creating an empty one if there is none. Its state stays in the server. */
    public static <K, V> SharedMap<K, V> open(Plait plait, String name, Class<K> keyType, Class<V> valueType) {
        return open(plait, name, keyType, valueType, View.remote());
    }

    public static <K, V> SharedMap<K, V> open(
            Plait plait, String name, Class<K> keyType, Class<V> valueType, View view) {
        return open(plait, name, TypeToken.of(keyType), TypeToken.of(valueType), view);
    }

    public static <K, V> SharedMap<K, V> open(Plait plait, String name, Class<K> keyType, TypeToken<V> valueType) {
        return open(plait, name, keyType, valueType, View.remote());
    }

    public static <K, V> SharedMap<K, V> open(
            Plait plait, String name, Class<K> keyType, TypeToken<V> valueType, View view) {
        return open(plait, name, TypeToken.of(keyType), valueType, view);
    }

    public static <K, V> SharedMap<K, V> open(Plait plait, String name, TypeToken<K> keyType, TypeToken<V> valueType) {
        return open(plait, name, keyType, valueType, View.remote());
    }

    public static <K, V> SharedMap<K, V> open(
            Plait plait, String name, TypeToken<K> keyType, TypeToken<V> valueType, View view) {
        return new SharedMap<>(plait, name, keyType, Values.of(plait, valueType), view);
    }

    /** Opens the map with values that are stored as exactly the codec's bytes, as a tool without their class needs. */
    public static <K, V> SharedMap<K, V> openEncoded(
            Plait plait, String name, TypeToken<K> keyType, Codec<V> values, View view) {
        return new SharedMap<>(plait, name, keyType, Values.of(values), view);
    }

    @Override
    public Set<K> keySet() {
        return new MapViews.Keys<>(this);
    }
}

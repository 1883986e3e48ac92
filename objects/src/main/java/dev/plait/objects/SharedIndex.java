package dev.plait.objects;

import static java.util.Objects.requireNonNull;

import dev.plait.objects.internal.map.IndexKeys;
import dev.plait.objects.internal.map.Indexes;
import dev.plait.objects.internal.map.Table;
import dev.plait.objects.internal.state.Range;
import dev.plait.runtime.KeyFormat;
import dev.plait.runtime.TypeToken;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Finds a map's entries by something computed from their values. It changes in the same transaction as the map, so the
 * two never disagree. It comes from a map's {@code index} method, and is thread-safe.
 *
 * <p>In a transaction, a lookup conflicts with entries that join or leave its range, and with writes to those it found.
 *
 * @param <I> the type of the index's keys
 * @param <K> the type of the map's keys
 * @param <V> the type of the map's values
 */
public final class SharedIndex<I, K, V> {
    private final Table<K, V> table;
    private final KeyFormat<I> format;
    private final Indexes.Definition<V> definition;

    SharedIndex(
            Table<K, V> table, String name, TypeToken<I> type, Function<? super V, ? extends @Nullable I> function) {
        requireNonNull(function, "function");
        KeyFormat<I> keys = table.forest.plait().collectionSupport().keyFormat(type);
        this.table = table;
        this.format = keys;
        this.definition = new Indexes.Definition<>(requireNonNull(name, "name"), keys, value -> {
            I key = function.apply(value);
            return key == null ? null : keys.encode(key);
        });
        table.indexes.declare(definition);
    }

    /** A copy of the entries with this index key, in the order of the map's keys. */
    public Map<K, V> get(I key) {
        byte[] encoded = format.encode(requireNonNull(key, "key"));
        Map<K, V> found = new LinkedHashMap<>();
        lookUp(new Range(IndexKeys.before(encoded), IndexKeys.after(encoded)))
                .forEach(entry -> found.put(entry.getKey(), entry.getValue()));
        return found;
    }

    /**
     * The entries whose index keys lie from {@code from} up to, and without, {@code to}, in that order. Null is no bound.
     * The stream stands on one snapshot and fetches as it goes, as the map's iterators do.
     */
    public Stream<Map.Entry<K, V>> range(@Nullable I from, @Nullable I to) {
        Range range = new Range(
                from == null ? Range.ALL.low() : IndexKeys.before(format.encode(from)),
                to == null ? null : IndexKeys.before(format.encode(to)));
        if (range.high() != null && Arrays.compareUnsigned(range.low(), range.high()) > 0) {
            throw new IllegalArgumentException("The range begins at " + from + ", after its end at " + to + ".");
        }
        return lookUp(range);
    }

    private Stream<Map.Entry<K, V>> lookUp(Range range) {
        return StreamSupport.stream(
                        Spliterators.spliteratorUnknownSize(
                                table.indexes.lookUp(definition, range), Spliterator.ORDERED),
                        false)
                .map(entry -> Map.entry(table.keys.decode(entry.getKey()), entry.getValue()));
    }
}

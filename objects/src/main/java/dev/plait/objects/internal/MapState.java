package dev.plait.objects.internal;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.ConflictKey;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.StoredAs;
import dev.plait.runtime.StoredWith;
import dev.plait.runtime.Unchecked;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.pcollections.PSortedMap;
import org.pcollections.TreePMap;

/**
 * The shared object behind a map: encoded keys and values in a persistent tree, so that a version costs nothing to
 * keep and playback needs none of the application's classes. Its mutators' names are part of the stored format.
 */
@StoredAs("SharedMap")
@StoredWith(MapStateCodec.class)
public class MapState {
    private static final PSortedMap<byte[], byte[]> EMPTY = TreePMap.empty(Arrays::compareUnsigned);

    private PSortedMap<byte[], byte[]> entries = EMPTY;

    /** The entries of a plain instance, such as a {@link #fork}. The arrays must be left as they are. */
    public static Set<Map.Entry<byte[], byte[]>> entriesOf(MapState plain) {
        return plain.entries.entrySet();
    }

    /** On a view, this is a snapshot of the whole map. */
    public MapState fork() {
        MapState fork = new MapState();
        fork.entries = entries;
        return fork;
    }

    @Accessor
    public byte @Nullable [] get(@ConflictKey byte[] key) {
        return entries.get(key);
    }

    @Accessor
    public boolean contains(@ConflictKey byte[] key) {
        return entries.containsKey(key);
    }

    @Accessor
    public int size() {
        return entries.size();
    }

    // This, put and delete assign the field, which the checks cannot tell from changing other keys.
    @Mutator(name = "mapSet")
    @Unchecked
    public void set(@ConflictKey byte[] key, byte[] value) {
        entries = entries.plus(key, value);
    }

    @MutatorAccessor(name = "mapPut")
    @Unchecked
    public byte @Nullable [] put(@ConflictKey byte[] key, byte[] value) {
        byte[] old = entries.get(key);
        entries = entries.plus(key, value);
        return old;
    }

    @Mutator(name = "mapDelete")
    @Unchecked
    public void delete(@ConflictKey byte[] key) {
        entries = entries.minus(key);
    }

    @Mutator(name = "mapClear")
    public void clear() {
        entries = EMPTY;
    }
}

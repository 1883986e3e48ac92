package dev.plait.objects.internal.map;

import dev.plait.objects.internal.Moment;
import dev.plait.objects.internal.Values;
import dev.plait.objects.internal.tree.Forest;
import dev.plait.objects.internal.tree.Item;
import dev.plait.runtime.Bytes;
import dev.plait.runtime.PlaitException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Follows an index's entries to the map's, several at a time. */
@RequiredArgsConstructor
final class IndexLookup<V> implements Iterator<Map.Entry<byte[], V>> {
    private static final int AT_ONCE = 32;

    private final Forest forest;
    private final Values<V> values;
    private final Indexes.Definition<V> definition;
    private final Moment moment;
    private final Iterator<Item> index;
    private final Deque<Map.Entry<byte[], V>> ready = new ArrayDeque<>();

    /** Entries taken from the index and not yet followed. They stay here if that fails, so that none is skipped. */
    private final List<byte[]> taken = new ArrayList<>();

    @Override
    public boolean hasNext() {
        while (ready.isEmpty() && (!taken.isEmpty() || index.hasNext())) {
            while (taken.size() < AT_ONCE && index.hasNext()) {
                taken.add(index.next().key());
            }
            ready.addAll(follow());
            taken.clear();
        }
        return !ready.isEmpty();
    }

    @Override
    public Map.Entry<byte[], V> next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return ready.remove();
    }

    /**
     * An entry that no longer matches is left out: the transaction has changed it since the index's page was read.
     */
    private List<Map.Entry<byte[], V>> follow() {
        List<byte[]> keys = taken.stream().map(IndexKeys::mapKeyOf).toList();
        List<@Nullable Bytes> stored = moment.read(() -> forest.entries().getAll(keys));
        List<Map.Entry<byte[], V>> found = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            V value = values.unpackOrNull(stored.get(i));
            if (value != null && Arrays.equals(definition.entryFor(keys.get(i), value), taken.get(i))) {
                found.add(Map.entry(keys.get(i), value));
            } else if (!moment.seesLaterWrites()) {
                throw new PlaitException("The index '" + definition.name() + "' of '" + forest.name()
                        + "' disagrees with its function, so some client has used another. Give all clients the same"
                        + " function, then drop the index and build it again.");
            }
        }
        return found;
    }
}

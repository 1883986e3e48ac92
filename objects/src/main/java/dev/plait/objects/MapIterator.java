package dev.plait.objects;

import dev.plait.objects.internal.map.Table;
import dev.plait.objects.internal.tree.Item;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Walks one snapshot of a map. Removing an entry, or setting its value, changes the live map. */
@RequiredArgsConstructor
final class MapIterator<K, V> implements Iterator<Map.Entry<K, V>> {
    private final Table<K, V> table;
    private final Iterator<Item> stored;
    private @Nullable LazyEntry last;

    @Override
    public boolean hasNext() {
        return stored.hasNext();
    }

    @Override
    public Map.Entry<K, V> next() {
        if (!stored.hasNext()) {
            throw new NoSuchElementException();
        }
        last = new LazyEntry(stored.next());
        return last;
    }

    @Override
    public void remove() {
        if (last == null) {
            throw new IllegalStateException("Call next before each remove.");
        }
        table.write(last.item.key(), null);
        last = null;
    }

    /** Decodes on demand, so that walking the keys costs nothing for the values. */
    @RequiredArgsConstructor
    private final class LazyEntry implements Map.Entry<K, V> {
        private final Item item;
        private @Nullable K key;
        private @Nullable V value;

        @Override
        public K getKey() {
            if (key == null) {
                key = table.keys.decode(item.key());
            }
            return key;
        }

        @Override
        public V getValue() {
            if (value == null) {
                value = table.values.unpack(item.value());
            }
            return value;
        }

        @Override
        public V setValue(V next) {
            V old = getValue();
            table.write(item.key(), table.values.pack(next));
            value = next;
            return old;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Map.Entry<?, ?> entry
                    && getKey().equals(entry.getKey())
                    && getValue().equals(entry.getValue());
        }

        @Override
        public int hashCode() {
            return getKey().hashCode() ^ getValue().hashCode();
        }

        @Override
        public String toString() {
            return getKey() + "=" + getValue();
        }
    }
}

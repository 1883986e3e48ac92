package dev.plait.objects;

import java.util.AbstractCollection;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Predicate;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * The key, value and entry collections of a map. Their bulk removals are transactions. Their spliterators claim no size,
 * since that would come from another snapshot than the elements.
 */
final class MapViews {
    private static final int TRAITS = Spliterator.CONCURRENT | Spliterator.NONNULL | Spliterator.ORDERED;

    private MapViews() {}

    @RequiredArgsConstructor
    abstract static class Projection<K, V, E> extends AbstractCollection<E> {
        final AbstractSharedMap<K, V> map;

        abstract E project(Map.Entry<K, V> entry);

        boolean needsValues() {
            return true;
        }

        @Override
        public boolean isEmpty() {
            return map.isEmpty();
        }

        @Override
        public Iterator<E> iterator() {
            Iterator<Map.Entry<K, V>> entries = map.snapshot(needsValues());
            return new Iterator<>() {
                @Override
                public boolean hasNext() {
                    return entries.hasNext();
                }

                @Override
                public E next() {
                    return project(entries.next());
                }

                @Override
                public void remove() {
                    entries.remove();
                }
            };
        }

        @Override
        public Spliterator<E> spliterator() {
            return Spliterators.spliteratorUnknownSize(iterator(), TRAITS);
        }

        @Override
        public int size() {
            return map.size();
        }

        @Override
        public void clear() {
            map.clear();
        }

        @Override
        public boolean containsAll(Collection<?> elements) {
            return map.table.forest.consistently(() -> super.containsAll(elements));
        }

        @Override
        public boolean removeAll(Collection<?> elements) {
            return map.atomically(() -> super.removeAll(elements));
        }

        @Override
        public boolean retainAll(Collection<?> elements) {
            return map.atomically(() -> super.retainAll(elements));
        }

        @Override
        public boolean removeIf(Predicate<? super E> filter) {
            return map.atomically(() -> super.removeIf(filter));
        }
    }

    abstract static class SetProjection<K, V, E> extends Projection<K, V, E> implements Set<E> {
        SetProjection(AbstractSharedMap<K, V> map) {
            super(map);
        }

        @Override
        public Spliterator<E> spliterator() {
            return Spliterators.spliteratorUnknownSize(iterator(), TRAITS | Spliterator.DISTINCT);
        }

        /** Reads only the keys that it is given. */
        @Override
        public boolean removeAll(Collection<?> elements) {
            return map.atomically(() -> {
                boolean changed = false;
                for (Object element : elements) {
                    changed |= element != null && remove(element);
                }
                return changed;
            });
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other == this || (other instanceof Set<?> set && new HashSet<>(this).equals(set));
        }

        @Override
        public int hashCode() {
            int hash = 0;
            for (E element : this) {
                hash += element.hashCode();
            }
            return hash;
        }
    }

    static final class Values<K, V> extends Projection<K, V, V> {
        Values(AbstractSharedMap<K, V> map) {
            super(map);
        }

        @Override
        V project(Map.Entry<K, V> entry) {
            return entry.getValue();
        }

        @Override
        public boolean contains(Object value) {
            return advancePast(value, iterator());
        }

        @Override
        public boolean remove(Object value) {
            return map.atomically(() -> {
                Iterator<V> values = iterator();
                boolean found = advancePast(value, values);
                if (found) {
                    values.remove();
                }
                return found;
            });
        }

        private boolean advancePast(Object value, Iterator<V> values) {
            while (values.hasNext()) {
                if (map.isSame(value, values.next())) {
                    return true;
                }
            }
            return false;
        }
    }

    static class Keys<K, V> extends SetProjection<K, V, K> {
        Keys(AbstractSharedMap<K, V> map) {
            super(map);
        }

        @Override
        K project(Map.Entry<K, V> entry) {
            return entry.getKey();
        }

        @Override
        boolean needsValues() {
            return false;
        }

        @Override
        public boolean contains(Object key) {
            return map.containsKey(key);
        }

        @Override
        public boolean remove(Object key) {
            return map.remove(key) != null;
        }
    }

    static final class Entries<K, V> extends SetProjection<K, V, Map.Entry<K, V>> {
        Entries(AbstractSharedMap<K, V> map) {
            super(map);
        }

        @Override
        Map.Entry<K, V> project(Map.Entry<K, V> entry) {
            return entry;
        }

        @Override
        public boolean contains(Object candidate) {
            return candidate instanceof Map.Entry<?, ?> entry
                    && entry.getKey() != null
                    && map.isSame(entry.getValue(), map.get(entry.getKey()));
        }

        @Override
        public boolean remove(Object candidate) {
            return candidate instanceof Map.Entry<?, ?> entry
                    && entry.getKey() != null
                    && map.remove(entry.getKey(), entry.getValue());
        }
    }
}

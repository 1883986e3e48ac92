package dev.plait.objects;

import dev.plait.objects.internal.Values;
import dev.plait.objects.internal.map.Table;
import dev.plait.objects.internal.state.TreeRoot;
import dev.plait.runtime.Codec;
import dev.plait.runtime.Plait;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.View;
import java.util.AbstractSet;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Spliterator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A durable {@link Set} of any size, which behaves as the keys of a {@link SharedMap} do: every method is atomic, and
 * transactions conflict per element.
 *
 * @param <E> the type of the elements, which must be a key type
 */
public final class SharedSet<E> extends AbstractSet<E> {
    private final SharedMap<E, Boolean> map;
    private final Set<E> keys;

    private SharedSet(Plait plait, String name, TypeToken<E> type, View view) {
        this.map =
                new SharedMap<>(new Table<>(plait, name, TreeRoot.OfSet.class, type, Values.of(new Presence()), view));
        this.keys = map.keySet();
    }

    /** Returns the set with this name, creating an empty one if there is none. Its state stays in the server. */
    public static <E> SharedSet<E> open(Plait plait, String name, Class<E> type) {
        return open(plait, name, type, View.remote());
    }

    public static <E> SharedSet<E> open(Plait plait, String name, Class<E> type, View view) {
        return open(plait, name, TypeToken.of(type), view);
    }

    public static <E> SharedSet<E> open(Plait plait, String name, TypeToken<E> type) {
        return open(plait, name, type, View.remote());
    }

    public static <E> SharedSet<E> open(Plait plait, String name, TypeToken<E> type, View view) {
        return new SharedSet<>(plait, name, type, view);
    }

    /** An {@link #add} that does not say whether the element is new: it takes one round trip, and never conflicts. */
    public void insert(E element) {
        map.set(element, true);
    }

    /** A {@link #remove} that reads nothing, as {@link #insert} does not. */
    public void delete(E element) {
        map.delete(element);
    }

    @Override
    public boolean add(E element) {
        return map.putIfAbsent(element, true) == null;
    }

    /** Adds them all in one transaction, so they must fit in 10 MiB. */
    @Override
    public boolean addAll(Collection<? extends E> elements) {
        List<E> wanted = List.copyOf(elements);
        return map.atomically(() -> {
            Map<E, Boolean> missing = new LinkedHashMap<>();
            wanted.forEach(element -> missing.put(element, true));
            map.getAll(wanted).keySet().forEach(missing::remove);
            map.putAll(missing);
            return !missing.isEmpty();
        });
    }

    @Override
    public boolean containsAll(Collection<?> elements) {
        return keys.containsAll(elements);
    }

    @Override
    public Iterator<E> iterator() {
        return keys.iterator();
    }

    @Override
    public Spliterator<E> spliterator() {
        return keys.spliterator();
    }

    @Override
    public int size() {
        return keys.size();
    }

    @Override
    public boolean isEmpty() {
        return keys.isEmpty();
    }

    @Override
    public boolean contains(Object element) {
        return keys.contains(element);
    }

    @Override
    public boolean remove(Object element) {
        return keys.remove(element);
    }

    @Override
    public boolean removeAll(Collection<?> elements) {
        return keys.removeAll(elements);
    }

    @Override
    public boolean retainAll(Collection<?> elements) {
        return keys.retainAll(elements);
    }

    @Override
    public boolean removeIf(Predicate<? super E> filter) {
        return keys.removeIf(filter);
    }

    @Override
    public void clear() {
        keys.clear();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other == this || keys.equals(other);
    }

    @Override
    public int hashCode() {
        return keys.hashCode();
    }

    /** An element is all key. */
    private static final class Presence implements Codec<Boolean> {
        @Override
        public byte[] encode(Boolean present) {
            return new byte[0];
        }

        @Override
        public Boolean decode(byte[] bytes) {
            return true;
        }
    }
}

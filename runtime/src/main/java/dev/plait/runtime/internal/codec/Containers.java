package dev.plait.runtime.internal.codec;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/** What collections and maps have in common, and what the JDK's wrappers hide. */
final class Containers {
    private static final String WRAPPERS = "java.util.Collections$";

    private Containers() {}

    static boolean isContainer(Class<?> type) {
        return Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
    }

    /** A new array of the items in order; for a map, keys and values in turn. */
    static @Nullable Object[] items(Object container) {
        if (container instanceof Map<?, ?> map) {
            List<@Nullable Object> items = new ArrayList<>(2 * map.size());
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                items.add(entry.getKey());
                items.add(entry.getValue());
            }
            return items.toArray();
        }
        return ((Collection<?>) container).toArray(new Object[0]);
    }

    static void clear(Object container) {
        if (container instanceof Map<?, ?> map) {
            map.clear();
        } else {
            ((Collection<?>) container).clear();
        }
    }

    @SuppressWarnings("unchecked") // It is only ever given the collection's own items.
    static @Nullable Comparator<Object> comparator(Object container) {
        if (container instanceof SortedMap<?, ?> map) {
            return (Comparator<Object>) map.comparator();
        } else if (container instanceof SortedSet<?> set) {
            return (Comparator<Object>) set.comparator();
        }
        return container instanceof PriorityQueue<?> queue ? (Comparator<Object>) queue.comparator() : null;
    }

    /** An empty collection of the same class and settings, also of a subclass; null if it cannot be cloned. */
    static @Nullable Object emptyClone(Object container) {
        Class<?> base = container.getClass();
        while (!Types.isJdk(base) || !Modifier.isPublic(base.getModifiers())) {
            base = base.getSuperclass();
        }
        try {
            Object clone = base.getMethod("clone").invoke(container);
            clear(clone);
            return clone;
        } catch (ReflectiveOperationException notCloneable) {
            return null;
        }
    }

    /** The name of the {@link Collections} wrapper that this is, such as {@code UnmodifiableList}, or null. */
    static @Nullable String wrapper(Object container) {
        String name = container.getClass().getName();
        if (!name.startsWith(WRAPPERS) || name.lastIndexOf('$') >= WRAPPERS.length()) {
            return null;
        }
        name = name.substring(WRAPPERS.length()).replace("RandomAccess", "");
        return isWrapper(name) ? name : null;
    }

    static boolean isWrapper(String name) {
        return name.startsWith("Unmodifiable") || name.startsWith("Synchronized");
    }

    /** The collection behind a wrapper; for an immutable one, which nobody can tell from its copy, such a copy. */
    static Object backing(Object wrapper) {
        Object backing = Innards.firstPart(wrapper);
        if (backing != null && isContainer(backing.getClass())) {
            return backing;
        } else if (backing != null && backing.getClass().getName().equals("java.util.CollSer")) {
            Object copy = Kind.like(wrapper).create(null, Object.class);
            new Fills().fill(copy, items(wrapper));
            return copy;
        }
        throw new Fault("Plait cannot see what this " + wrapper(wrapper) + " wraps. Hold the collection itself.");
    }

    static Object wrap(String wrapper, Object backing) {
        return switch (wrapper) {
            case "UnmodifiableCollection" -> Collections.unmodifiableCollection((Collection<?>) backing);
            case "UnmodifiableList" -> Collections.unmodifiableList((List<?>) backing);
            case "UnmodifiableSet" -> Collections.unmodifiableSet((Set<?>) backing);
            case "UnmodifiableSortedSet" -> Collections.unmodifiableSortedSet((SortedSet<?>) backing);
            case "UnmodifiableNavigableSet" -> Collections.unmodifiableNavigableSet((NavigableSet<?>) backing);
            case "UnmodifiableMap" -> Collections.unmodifiableMap((Map<?, ?>) backing);
            case "UnmodifiableSortedMap" -> Collections.unmodifiableSortedMap((SortedMap<?, ?>) backing);
            case "UnmodifiableNavigableMap" -> Collections.unmodifiableNavigableMap((NavigableMap<?, ?>) backing);
            case "SynchronizedCollection" -> Collections.synchronizedCollection((Collection<?>) backing);
            case "SynchronizedList" -> Collections.synchronizedList((List<?>) backing);
            case "SynchronizedSet" -> Collections.synchronizedSet((Set<?>) backing);
            case "SynchronizedSortedSet" -> Collections.synchronizedSortedSet((SortedSet<?>) backing);
            case "SynchronizedNavigableSet" -> Collections.synchronizedNavigableSet((NavigableSet<?>) backing);
            case "SynchronizedMap" -> Collections.synchronizedMap((Map<?, ?>) backing);
            case "SynchronizedSortedMap" -> Collections.synchronizedSortedMap((SortedMap<?, ?>) backing);
            case "SynchronizedNavigableMap" -> Collections.synchronizedNavigableMap((NavigableMap<?, ?>) backing);
            default ->
                throw new Fault(
                        "the wrapper " + Tree.quote(wrapper) + " cannot be made again. Hold the collection itself.");
        };
    }

    static Fault unknownKind(Object container) {
        return new Fault(
                "a " + container.getClass().getName() + " cannot be made again with the same behaviour. Copy it"
                        + " into one of the JDK's standard collections, or register a Codec.");
    }
}

package dev.plait.runtime.internal.codec;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.internal.codec.Tree.Named;
import dev.plait.runtime.internal.codec.Tree.Shared;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A collection, as a list of its items, or a map, as a list of pairs.
 *
 * <pre>
 * items                        the default kind for the declared type; only in a value
 * Named(kind, items)
 * Named(kind, [order, items])  a sorted kind; a null order is the natural one
 * Named("Initial", items)      whatever the empty constructor puts into this field, for code has no stored name
 * Named(wrapper, collection)   only in a state
 * </pre>
 */
final class ContainerShape extends Shape {
    private static final String INITIAL = "Initial";

    private final Kind defaultKind;
    private final Shape key;
    private final @Nullable Shape value;

    ContainerShape(Type type, Kind defaultKind, Shape key, @Nullable Shape value) {
        super(type);
        this.defaultKind = defaultKind;
        this.key = key;
        this.value = value;
    }

    @Override
    Object write(Object container, Writing writing) {
        Supplier<@Nullable Object> initial = writing.initial;
        writing.initial = null;
        String wrapper = writing.isState() ? Containers.wrapper(container) : null;
        if (wrapper != null) {
            Object backing = Containers.backing(container);
            Containers.wrap(wrapper, backing); // Refuses now what could not be read.
            return new Named(wrapper, writing.write(this, backing));
        }
        Kind kind = writing.isState() ? Kind.of(container) : valueKind(container);
        Comparator<Object> comparator = Containers.comparator(container);
        String order = comparator == null ? null : Comparators.name(comparator);
        if (kind == null || (comparator != null && order == null)) {
            if (initial != null && isLike(container, initial.get())) {
                return new Named(INITIAL, writeItems(container, writing));
            }
            throw kind == null
                    ? Containers.unknownKind(container)
                    : new Fault(
                            "its comparator is code, which cannot be stored. Make the keys Comparable, or create the"
                                    + " collection in a field initializer of a class with an empty constructor.");
        }
        Object items = writeItems(container, writing);
        if (kind == defaultKind && order == null && !writing.isState()) {
            return items;
        }
        return new Named(kind.storedName, kind.isSorted() ? Arrays.asList(order, items) : items);
    }

    /** A value keeps its items and their order, but of the class only what decides the order. */
    private @Nullable Kind valueKind(Object container) {
        Class<?> type = container.getClass();
        if (container instanceof IdentityHashMap<?, ?>
                || container instanceof java.util.concurrent.PriorityBlockingQueue<?>) {
            return null;
        } else if (!Types.isJdk(type) && addsFieldsToJdkCollection(type)) {
            return null;
        }
        Kind like = Kind.like(container);
        return fits(like) && (like != Kind.LINKED_LIST || defaultKind != Kind.ARRAY_LIST) ? like : defaultKind;
    }

    private static boolean addsFieldsToJdkCollection(Class<?> type) {
        Anatomy anatomy = Anatomy.of(type);
        return !anatomy.isComplete()
                && anatomy.fields.stream().anyMatch(field -> !field.isSynthetic() && !Anatomy.isTransient(field));
    }

    private boolean fits(Kind kind) {
        boolean needsEnum = kind == Kind.ENUM_MAP || kind == Kind.ENUM_SET;
        return boxed.isAssignableFrom(kind.type) && (!needsEnum || key.boxed.isEnum());
    }

    private boolean isLike(Object container, @Nullable Object initial) {
        return initial != null
                && initial.getClass() == container.getClass()
                && Comparators.same(Containers.comparator(container), Containers.comparator(initial))
                && Anatomy.holdSame(container, initial)
                && emptyLike(initial) != null;
    }

    private @Nullable Object emptyLike(Object initial) {
        Kind kind = Kind.of(initial);
        return kind != null && kind.madeFirst()
                ? kind.create(Containers.comparator(initial), key.boxed)
                : Containers.emptyClone(initial);
    }

    private Object writeItems(Object container, Writing writing) {
        @Nullable Object[] items = Containers.items(container);
        int step = value == null ? 1 : 2;
        List<@Nullable Object> nodes = new ArrayList<>(items.length / step);
        for (int i = 0; i < items.length; i += step) {
            try {
                Object first = writing.write(key, items[i]);
                nodes.add(value == null ? first : Arrays.asList(first, writing.write(value, items[i + 1])));
            } catch (Fault fault) {
                throw fault.within("[" + i / step + "]");
            }
        }
        return nodes;
    }

    @Override
    Object read(Object node, Reading reading, @Nullable Shared self) {
        Object initial = reading.initial;
        reading.initial = null;
        Kind kind = defaultKind;
        Comparator<Object> order = null;
        Object container = null;
        if (node instanceof Named named) {
            if (Containers.isWrapper(named.name())) {
                Object backing = reading.read(this, named.content());
                Object wrapped = Containers.wrap(named.name(), requireNonNull(backing, "an empty wrapper"));
                return boxed.isInstance(wrapped) ? wrapped : backing;
            } else if (named.name().equals(INITIAL)) {
                container = initial == null ? null : emptyLike(initial);
                if (container == null) {
                    throw new Fault("it was stored as the collection that the field's initializer makes. Restore the"
                            + " initializer and the empty constructor.");
                }
                reading.fills.unsettle(); // Its comparator may read other fields.
            } else {
                Kind stored = storedKind(named);
                kind = fits(stored) ? stored : defaultKind;
                Object orderName =
                        stored.isSorted() ? Tree.pair(named.content()).get(0) : null;
                order = orderName == null ? null : Comparators.named(orderName);
            }
        }
        if (container == null && kind.madeFirst()) {
            container = kind.create(order, key.boxed);
        }
        if (self != null) {
            self.decoded = container;
        }
        @Nullable Object[] items = readItems(itemNodes(node), reading);
        if (container == null) {
            return kind.from(items, reading.fills);
        }
        reading.fills.fill(container, items);
        return container;
    }

    private Kind storedKind(Named named) {
        Kind kind = Kind.named(named.name());
        if (kind == null || kind.isMap() != (value != null)) {
            throw Tree.mismatch(named, "a " + Types.name(type));
        }
        return kind;
    }

    private boolean hasOrder(Named named) {
        return !named.name().equals(INITIAL) && storedKind(named).isSorted();
    }

    private List<?> itemNodes(Object node) {
        if (node instanceof Named named) {
            return Tree.list(hasOrder(named) ? Tree.pair(named.content()).get(1) : named.content());
        }
        return Tree.list(node);
    }

    private @Nullable Object[] readItems(List<?> nodes, Reading reading) {
        @Nullable Object[] items = new Object[value == null ? nodes.size() : 2 * nodes.size()];
        for (int i = 0; i < nodes.size(); i++) {
            try {
                if (value == null) {
                    items[i] = reading.read(key, nodes.get(i));
                } else {
                    List<?> pair = Tree.pair(nodes.get(i));
                    items[2 * i] = reading.read(key, pair.get(0));
                    items[2 * i + 1] = reading.read(value, pair.get(1));
                }
            } catch (Fault fault) {
                throw fault.within("[" + i + "]");
            }
        }
        return items;
    }

    @Override
    boolean madeFirst(Object container) {
        Kind kind = Kind.of(container);
        return kind == null ? Containers.wrapper(container) == null : kind.madeFirst();
    }

    @Override
    List<Shape> parts() {
        return value == null ? List.of(key) : List.of(key, value);
    }

    @Override
    Object carry(Object stored, Object rewritten) {
        Object items = CarryOver.items(key, value, itemNodes(stored), itemNodes(rewritten));
        if (rewritten instanceof Named named) {
            return new Named(
                    named.name(),
                    hasOrder(named) ? Arrays.asList(Tree.pair(named.content()).get(0), items) : items);
        }
        return items;
    }
}

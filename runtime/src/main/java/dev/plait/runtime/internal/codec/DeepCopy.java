package dev.plait.runtime.internal.codec;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.internal.bytes.HeapBytes;
import dev.plait.runtime.internal.bytes.LoggedBytes;
import dev.plait.runtime.internal.codec.Copying.Way;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Date;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One deep copy, led by the classes met. It keeps shared references and cycles. The copy of a state is exact or
 * refused; that of a result may stand a snapshot in for a view, an iterator or a stream.
 */
final class DeepCopy {
    /** Deeper objects get their fields later, so that a long chain of them does not overflow the stack. */
    private static final int RECURSION_DEPTH = 100;

    final boolean exact;
    private final Copying copying;
    private final @Nullable DeepCopy outer;
    private final IdentityHashMap<Object, Object> copies = new IdentityHashMap<>(8);
    private final Deque<Object> postponed = new ArrayDeque<>(0);
    private final Fills fills = new Fills();
    private int depth;

    DeepCopy(Copying copying, boolean exact, @Nullable DeepCopy outer) {
        this.copying = copying;
        this.exact = exact;
        this.outer = outer;
    }

    Object all(Object value) {
        Object copy = requireNonNull(copy(value));
        while (!postponed.isEmpty()) {
            Object original = postponed.remove();
            copyFields(original, requireNonNull(copies.get(original)));
        }
        fills.finish();
        return copy;
    }

    @Nullable
    Object copy(@Nullable Object value) {
        if (value == null || value instanceof String) {
            return value;
        }
        Way way = copying.way(value.getClass());
        if (way == Way.SHARE) {
            return value;
        }
        Object copy = earlier(value);
        if (copy != null) {
            fills.unsettle();
            return copy;
        }
        depth++;
        copy = switch (way) {
            case LOGGED -> exact ? value : new HeapBytes(((LoggedBytes) value).content());
            case LEAF -> leaf(value);
            case CODEC ->
                copying.codec(value.getClass())
                        .decode(copying.codec(value.getClass()).encode(value));
            case ARRAY -> array(value);
            case RECORD -> record(value);
            case FIELDS ->
                !exact
                                && value instanceof Iterator<?>
                                && !Modifier.isPublic(value.getClass().getModifiers())
                        ? OtherCopies.copy(value, this)
                        : object(value);
            case CONTAINER -> container(value);
            default -> OtherCopies.copy(value, this);
        };
        depth--;
        // A value that is made after its parts has been copied meanwhile if one of them leads back to it.
        Object first = copies.putIfAbsent(value, copy);
        return first == null ? copy : first;
    }

    private @Nullable Object earlier(Object value) {
        Object copy = copies.get(value);
        return copy != null || outer == null ? copy : outer.earlier(value);
    }

    @SuppressWarnings("JavaUtilDate") // Applications hold them.
    static Object leaf(Object value) {
        if (value instanceof byte[] bytes) {
            return bytes.clone();
        }
        Leaf leaf = requireNonNull(Leaf.of(value.getClass()));
        return value instanceof Date date ? date.clone() : leaf.read(leaf.write(value));
    }

    /** Copies the items in place, and tells whether any of them needed it. */
    private boolean copyAll(@Nullable Object[] items) {
        boolean changed = false;
        for (int i = 0; i < items.length; i++) {
            Object item = items[i];
            items[i] = copy(item);
            changed |= items[i] != item;
        }
        return changed;
    }

    private Object array(Object value) {
        int length = Array.getLength(value);
        Object copy = Array.newInstance(value.getClass().getComponentType(), length);
        System.arraycopy(value, 0, copy, 0, length);
        copies.put(value, copy);
        if (copy instanceof Object[] items) {
            copyAll(items);
        }
        return copy;
    }

    private Object record(Object value) {
        Anatomy anatomy = Anatomy.of(value.getClass());
        @Nullable Object[] components = anatomy.components(value);
        return copyAll(components) ? anatomy.remake(components) : value;
    }

    private Object object(Object value) {
        Anatomy anatomy = Anatomy.of(value.getClass());
        boolean needsConstructor = false;
        for (Field field : anatomy.fields) {
            needsConstructor |= Anatomy.isTransient(field) && !field.getType().isPrimitive();
        }
        Object copy = needsConstructor && anatomy.hasEmptyConstructor() ? anatomy.construct() : anatomy.make();
        copies.put(value, copy);
        if (depth > RECURSION_DEPTH) {
            fills.unsettle();
            postponed.add(value);
        } else {
            copyFields(value, copy);
        }
        return copy;
    }

    private void copyFields(Object original, Object copy) {
        List<Field> fields = Anatomy.of(original.getClass()).fields;
        for (Field field : fields) {
            try {
                if (!Anatomy.isTransient(field)) {
                    Anatomy.set(field, copy, copy(Anatomy.get(field, original)));
                }
            } catch (Fault fault) {
                throw fault.within("." + field.getName());
            }
        }
        for (Field field : fields) {
            if (Anatomy.isTransient(field)) {
                Anatomy.set(field, copy, transientCopy(Anatomy.get(field, original), Anatomy.get(field, copy)));
            }
        }
    }

    /** What cannot be copied, such as a lock or a lambda, is the one that the empty constructor made, or else shared. */
    private @Nullable Object transientCopy(@Nullable Object value, @Nullable Object constructed) {
        if (value == null || copying.way(value.getClass()) == Way.SHARE) {
            return value;
        } else if (earlier(value) == null && Handles.isAnnotated(value.getClass())) {
            return value;
        }
        // A trial of its own, so that a failure leaves no half-made copies behind.
        DeepCopy trial = new DeepCopy(copying, true, this);
        trial.depth = depth;
        try {
            Object copy = trial.all(value);
            copies.putAll(trial.copies);
            return copy;
        } catch (Fault uncopyable) {
            return constructed == null ? value : constructed;
        }
    }

    private Object container(Object value) {
        String wrapper = Containers.wrapper(value);
        if (exact && wrapper != null) {
            return Containers.wrap(wrapper, requireNonNull(copy(Containers.backing(value))));
        }
        // A result needs only its present order, which a new hash table would not keep.
        boolean plain = !exact
                && (value.getClass() == HashMap.class
                        || value.getClass() == LinkedHashMap.class
                        || value.getClass() == HashSet.class);
        Kind kind = plain ? Kind.like(value) : Kind.of(value);
        @Nullable Object[] items = Containers.items(value);
        if (kind != null && !kind.madeFirst()) {
            return copyAll(items) || !kind.isImmutable() ? kind.from(items, fills) : value;
        }
        Object copy = empty(value, kind);
        copies.put(value, copy);
        if (!Types.isJdk(copy.getClass())) {
            copyFields(value, copy);
        }
        copyAll(items);
        fills.fill(copy, items);
        if (wrapper != null && !wrapper.contains("Sequenced")) {
            copy = Containers.wrap(wrapper, copy);
            copies.put(value, copy);
        }
        return copy;
    }

    private Object empty(Object value, @Nullable Kind kind) {
        if (kind != null && kind != Kind.ENUM_MAP && kind != Kind.ENUM_SET) {
            return kind.create(comparator(value), Object.class);
        }
        Object clone = Containers.emptyClone(value);
        if (clone != null) {
            return clone;
        } else if (exact) {
            throw Containers.unknownKind(value);
        }
        return Kind.like(value).create(comparator(value), Object.class);
    }

    @SuppressWarnings("unchecked") // A copy has the class of its original.
    private @Nullable Comparator<Object> comparator(Object container) {
        Comparator<Object> comparator = Containers.comparator(container);
        return exact ? (Comparator<Object>) copy(comparator) : comparator;
    }

    /** Whether a comparator, however it is composed, holds nothing of the application's that can change. */
    boolean isStateless(Comparator<?> comparator) {
        if (Comparators.name(comparator) != null) {
            return true;
        }
        for (Object part : Innards.parts(comparator)) {
            Class<?> type = part.getClass();
            if (Containers.isContainer(type)
                    || (!Types.isJdk(type) && copying.way(type) != Way.SHARE && !holdsOnlyComparators(part))) {
                return false;
            }
        }
        return true;
    }

    private boolean holdsOnlyComparators(Object lambda) {
        if (!lambda.getClass().isHidden()) {
            return false;
        }
        for (Field field : Anatomy.of(lambda.getClass()).fields) {
            Object held = Anatomy.get(field, lambda);
            if (held != null
                    && copying.way(held.getClass()) != Way.SHARE
                    && !(held instanceof Comparator<?> inner && isStateless(inner))) {
                return false;
            }
        }
        return true;
    }
}

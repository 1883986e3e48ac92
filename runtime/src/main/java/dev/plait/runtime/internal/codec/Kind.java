package dev.plait.runtime.internal.codec;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.Stack;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import org.jspecify.annotations.Nullable;

/** The collections that can be made again. Their names are stored. */
@SuppressWarnings("JdkObsolete") // Applications hold them.
enum Kind {
    // A declared type defaults to the first kind that fits it, so those that keep any order and any item come first.
    ARRAY_LIST("ArrayList", ArrayList.class),
    LINKED_LIST("LinkedList", LinkedList.class),
    LINKED_HASH_SET("LinkedHashSet", LinkedHashSet.class),
    LINKED_HASH_MAP("LinkedHashMap", LinkedHashMap.class),
    TREE_SET("TreeSet", TreeSet.class),
    TREE_MAP("TreeMap", TreeMap.class),
    ARRAY_DEQUE("ArrayDeque", ArrayDeque.class),
    PRIORITY_QUEUE("PriorityQueue", PriorityQueue.class),
    HASH_SET("HashSet", HashSet.class),
    HASH_MAP("HashMap", HashMap.class),
    ACCESS_ORDER_MAP("AccessOrderMap", LinkedHashMap.class),
    ENUM_SET("EnumSet", EnumSet.class),
    ENUM_MAP("EnumMap", EnumMap.class),
    VECTOR("Vector", Vector.class),
    STACK("Stack", Stack.class),
    CONCURRENT_HASH_MAP("ConcurrentHashMap", ConcurrentHashMap.class),
    CONCURRENT_KEY_SET("ConcurrentKeySet", ConcurrentHashMap.KeySetView.class),
    SKIP_LIST_SET("ConcurrentSkipListSet", ConcurrentSkipListSet.class),
    SKIP_LIST_MAP("ConcurrentSkipListMap", ConcurrentSkipListMap.class),
    CONCURRENT_QUEUE("ConcurrentLinkedQueue", ConcurrentLinkedQueue.class),
    CONCURRENT_DEQUE("ConcurrentLinkedDeque", ConcurrentLinkedDeque.class),
    COPY_ON_WRITE_LIST("CopyOnWriteArrayList", CopyOnWriteArrayList.class),
    COPY_ON_WRITE_SET("CopyOnWriteArraySet", CopyOnWriteArraySet.class),
    // These are made from their items, and so come into being after them.
    FIXED_SIZE_LIST("FixedSizeList", List.class),
    IMMUTABLE_LIST("ImmutableList", List.class),
    IMMUTABLE_SET("ImmutableSet", Set.class),
    IMMUTABLE_MAP("ImmutableMap", Map.class);

    private static final Map<String, Kind> BY_CLASS_NAME = new HashMap<>();
    private static final Map<String, Kind> BY_STORED_NAME = new HashMap<>();

    static {
        for (Kind kind : values()) {
            BY_CLASS_NAME.putIfAbsent(kind.type.getName(), kind);
            BY_STORED_NAME.put(kind.storedName, kind);
        }
        also(ENUM_SET, "RegularEnumSet", "JumboEnumSet");
        also(FIXED_SIZE_LIST, "Arrays$ArrayList");
        also(
                IMMUTABLE_LIST,
                "ImmutableCollections$List12",
                "ImmutableCollections$ListN",
                "ImmutableCollections$SubList");
        also(IMMUTABLE_LIST, "Collections$EmptyList", "Collections$SingletonList", "Collections$CopiesList");
        also(IMMUTABLE_SET, "ImmutableCollections$Set12", "ImmutableCollections$SetN");
        also(IMMUTABLE_SET, "Collections$EmptySet", "Collections$SingletonSet");
        also(IMMUTABLE_MAP, "ImmutableCollections$Map1", "ImmutableCollections$MapN");
        also(IMMUTABLE_MAP, "Collections$EmptyMap", "Collections$SingletonMap");
    }

    final String storedName;
    final Class<?> type;

    Kind(String storedName, Class<?> type) {
        this.storedName = storedName;
        this.type = type;
    }

    private static void also(Kind kind, String... classNames) {
        for (String className : classNames) {
            BY_CLASS_NAME.put("java.util.".concat(className), kind);
        }
    }

    /** Whether the order of its items is an accident of one process. */
    boolean isUnordered() {
        return switch (this) {
            case HASH_SET, HASH_MAP, CONCURRENT_HASH_MAP, CONCURRENT_KEY_SET, IMMUTABLE_SET, IMMUTABLE_MAP -> true;
            default -> false;
        };
    }

    static @Nullable Kind named(String storedName) {
        return BY_STORED_NAME.get(storedName);
    }

    static @Nullable Kind defaultFor(Class<?> declared) {
        for (Kind kind : values()) {
            if (declared.isAssignableFrom(kind.type)) {
                return kind;
            }
        }
        return null;
    }

    /** The kind of exactly this collection; null for a view, a wrapper or a class of the application's. */
    static @Nullable Kind of(Object container) {
        Kind kind = BY_CLASS_NAME.get(container.getClass().getName());
        if (kind == LINKED_HASH_MAP && isAccessOrdered(container)) {
            return ACCESS_ORDER_MAP;
        }
        boolean view = container instanceof ConcurrentHashMap.KeySetView<?, ?> keys && keys.getMappedValue() == null;
        return view ? null : kind;
    }

    /** The nearest kind that keeps this collection's present order, and its rule for ordering if it has one. */
    static Kind like(Object container) {
        if (container instanceof Map<?, ?>) {
            if (container instanceof SortedMap<?, ?>) {
                return container instanceof ConcurrentMap<?, ?> ? SKIP_LIST_MAP : TREE_MAP;
            }
            return container instanceof EnumMap<?, ?> ? ENUM_MAP : LINKED_HASH_MAP;
        } else if (container instanceof SortedSet<?>) {
            return TREE_SET;
        } else if (container instanceof Set<?>) {
            return container instanceof EnumSet<?> ? ENUM_SET : LINKED_HASH_SET;
        } else if (container instanceof PriorityQueue<?>) {
            return PRIORITY_QUEUE;
        }
        return container instanceof Queue<?> ? LINKED_LIST : ARRAY_LIST;
    }

    /** The map does not tell, but an emptied clone shows it. */
    @SuppressWarnings("unchecked") // The clone is private.
    private static boolean isAccessOrdered(Object map) {
        Map<Object, Object> probe = (Map<Object, Object>) ((LinkedHashMap<Object, Object>) map).clone();
        probe.clear();
        probe.put("first", "");
        probe.put("second", "");
        probe.put("first", "");
        return probe.keySet().iterator().next().equals("second");
    }

    boolean isMap() {
        return Map.class.isAssignableFrom(type);
    }

    boolean madeFirst() {
        return compareTo(FIXED_SIZE_LIST) < 0;
    }

    boolean isImmutable() {
        return compareTo(IMMUTABLE_LIST) >= 0;
    }

    boolean isSorted() {
        return this == PRIORITY_QUEUE
                || SortedSet.class.isAssignableFrom(type)
                || SortedMap.class.isAssignableFrom(type);
    }

    /** An empty collection of a kind that is {@link #madeFirst}. Only the enum kinds use the class of the keys. */
    @SuppressWarnings({"unchecked", "rawtypes"}) // The enum is known only at run time.
    Object create(@Nullable Comparator<Object> order, Class<?> keys) {
        return switch (this) {
            case ARRAY_LIST -> new ArrayList<>();
            case LINKED_LIST -> new LinkedList<>();
            case LINKED_HASH_SET -> new LinkedHashSet<>();
            case LINKED_HASH_MAP -> new LinkedHashMap<>();
            case TREE_SET -> new TreeSet<>(order);
            case TREE_MAP -> new TreeMap<>(order);
            case ARRAY_DEQUE -> new ArrayDeque<>();
            case PRIORITY_QUEUE -> new PriorityQueue<>(order);
            case HASH_SET -> new HashSet<>();
            case HASH_MAP -> new HashMap<>();
            case ACCESS_ORDER_MAP -> new LinkedHashMap<>(16, 0.75f, true);
            case ENUM_SET -> EnumSet.noneOf((Class) keys);
            case ENUM_MAP -> new EnumMap(keys);
            case VECTOR -> new Vector<>();
            case STACK -> new Stack<>();
            case CONCURRENT_HASH_MAP -> new ConcurrentHashMap<>();
            case CONCURRENT_KEY_SET -> ConcurrentHashMap.newKeySet();
            case SKIP_LIST_SET -> new ConcurrentSkipListSet<>(order);
            case SKIP_LIST_MAP -> new ConcurrentSkipListMap<>(order);
            case CONCURRENT_QUEUE -> new ConcurrentLinkedQueue<>();
            case CONCURRENT_DEQUE -> new ConcurrentLinkedDeque<>();
            case COPY_ON_WRITE_LIST -> new CopyOnWriteArrayList<>();
            case COPY_ON_WRITE_SET -> new CopyOnWriteArraySet<>();
            case FIXED_SIZE_LIST, IMMUTABLE_LIST, IMMUTABLE_SET, IMMUTABLE_MAP ->
                throw new IllegalStateException(this + " is made from its items");
        };
    }

    /** A collection of a kind that is not {@link #madeFirst}. Set.of and Map.of would change the order of the items. */
    Object from(@Nullable Object[] items, Fills fills) {
        if (this == FIXED_SIZE_LIST) {
            return Arrays.asList(items);
        } else if (this == IMMUTABLE_LIST) {
            return Arrays.stream(items).toList();
        } else if (this == IMMUTABLE_SET) {
            Set<Object> set = new LinkedHashSet<>();
            fills.fill(set, items);
            return Collections.unmodifiableSet(set);
        }
        Map<Object, Object> map = new LinkedHashMap<>();
        fills.fill(map, items);
        return Collections.unmodifiableMap(map);
    }
}

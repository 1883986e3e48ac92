package dev.plait.runtime.internal.codec;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Fills the collections of one decode or copy. In a cycle a key can be inserted before its own fields are set, and so
 * in the wrong place; from the first sign of that, each collection that looks at its keys is filled again at the end.
 */
final class Fills {
    private record Fill(Object container, @Nullable Object[] items) {}

    private @Nullable List<Fill> again;

    /** Says that an unfinished object has been handed out. */
    void unsettle() {
        if (again == null) {
            again = new ArrayList<>();
        }
    }

    /** Adds the items, which for a map are keys and values in turn. */
    void fill(Object container, @Nullable Object[] items) {
        if (again == null || container instanceof List<?>) {
            put(container, items);
            return;
        }
        again.add(new Fill(container, items));
        try {
            put(container, items);
        } catch (RuntimeException unfinishedKey) {
            // A real failure comes back in finish().
        }
    }

    void finish() {
        if (again != null) {
            for (Fill fill : again) {
                Containers.clear(fill.container());
                put(fill.container(), fill.items());
            }
        }
    }

    @SuppressWarnings("unchecked") // The container is new, and its items are of the declared types.
    private static void put(Object container, @Nullable Object[] items) {
        int missing;
        if (container instanceof Map<?, ?> map) {
            for (int i = 0; i < items.length; i += 2) {
                ((Map<@Nullable Object, @Nullable Object>) map).put(items[i], items[i + 1]);
            }
            missing = items.length / 2 - map.size();
        } else {
            Collection<@Nullable Object> collection = (Collection<@Nullable Object>) container;
            collection.addAll(Arrays.asList(items));
            missing = items.length - collection.size();
        }
        if (missing != 0) {
            throw new Fault(missing + " of its entries would be lost, because keys that were distinct are now equal."
                    + " Undo the change to the key or to the kind of collection.");
        }
    }
}

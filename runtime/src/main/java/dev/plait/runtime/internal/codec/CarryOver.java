package dev.plait.runtime.internal.codec;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves the fields that this class version does not know from a stored tree into its rewritten form. Objects are
 * matched by field, a map's entries by key, and other items by being equal in all that this version knows of them.
 */
final class CarryOver {
    private CarryOver() {}

    static @Nullable Object carry(Shape shape, @Nullable Object stored, @Nullable Object rewritten) {
        return stored == null || rewritten == null ? rewritten : shape.carry(stored, rewritten);
    }

    /**
     * Matches a collection's items or, given the shape of the values, a map's pairs. A stored item without a match was
     * removed if nothing new came; otherwise it may have been edited, and nobody can say where its fields belong.
     */
    static List<@Nullable Object> items(Shape key, @Nullable Shape value, List<?> stored, List<?> rewritten) {
        Map<ByteBuffer, Deque<Integer>> unmatched = new HashMap<>();
        for (int i = 0; i < rewritten.size(); i++) {
            Object item = value == null
                    ? rewritten.get(i)
                    : Tree.pair(rewritten.get(i)).get(0);
            unmatched
                    .computeIfAbsent(known(key, item, Reading.IGNORE), any -> new ArrayDeque<>())
                    .add(i);
        }
        List<@Nullable Object> merged = new ArrayList<>(rewritten);
        Map<ByteBuffer, UnknownField> unknownIn = new HashMap<>();
        List<ByteBuffer> gone = new ArrayList<>();
        for (Object item : stored) {
            List<UnknownField> unknown = new ArrayList<>();
            ByteBuffer identity =
                    known(key, value == null ? item : Tree.pair(item).get(0), unknown::add);
            Deque<Integer> places = unmatched.get(identity);
            if (places == null || places.isEmpty()) {
                gone.add(identity);
                if (value != null) {
                    Reading.all(value, Tree.pair(item).get(1), unknown::add);
                }
            } else {
                int place = places.remove();
                merged.set(place, merge(key, value, item, merged.get(place)));
            }
            if (!unknown.isEmpty()) {
                unknownIn.put(identity, unknown.get(0));
            }
        }
        boolean added = stored.size() - gone.size() < rewritten.size();
        for (ByteBuffer identity : gone) {
            UnknownField field = unknownIn.get(identity);
            // When one of several look-alikes goes, it is just as unclear which.
            if (field != null && (added || unmatched.containsKey(identity))) {
                throw new Fault(
                        "a changed item holds the field " + Tree.quote(field.toString()) + ", which this version of"
                                + " the class lacks and would lose. Run the newer code or, if the field is gone for good, list it in"
                                + " @DroppedFields.");
            }
        }
        return merged;
    }

    private static @Nullable Object merge(
            Shape key, @Nullable Shape value, @Nullable Object stored, @Nullable Object rewritten) {
        if (value == null) {
            return carry(key, stored, rewritten);
        }
        List<?> before = Tree.pair(stored);
        List<?> after = Tree.pair(rewritten);
        return Arrays.asList(carry(key, before.get(0), after.get(0)), carry(value, before.get(1), after.get(1)));
    }

    /** The item as this version would write it. */
    private static ByteBuffer known(Shape shape, @Nullable Object item, Consumer<UnknownField> onUnknown) {
        return ByteBuffer.wrap(Scalars.write(new Writing(false).write(shape, Reading.all(shape, item, onUnknown))));
    }
}

package dev.plait.objects.internal.state;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Neighbouring slots of one inner node.
 *
 * @param height of that node; its slots are leaves if this is 1
 * @param high where the last slot's range ends
 */
public record Span(int height, List<Slot> slots, byte @Nullable [] high) {
    public int size() {
        return slots.size();
    }

    public Range rangeOf(int index) {
        return new Range(slots.get(index).low(), endOf(index + 1));
    }

    /** The slot that holds the spot, or -1. */
    public int indexOf(Spot spot) {
        if (!spot.isIn(new Range(slots.get(0).low(), high))) {
            return -1;
        }
        int first = 0;
        for (int last = size() - 1; first < last; ) {
            int middle = (first + last + 1) >>> 1;
            if (spot.reaches(slots.get(middle).low())) {
                first = middle;
            } else {
                last = middle - 1;
            }
        }
        return first;
    }

    public Span part(int from, int to) {
        return new Span(height, new ArrayList<>(slots.subList(from, to)), endOf(to));
    }

    public Span splice(int from, int to, List<Slot> with) {
        List<Slot> result = new ArrayList<>(slots.subList(0, from));
        result.addAll(with);
        result.addAll(slots.subList(to, size()));
        return new Span(height, result, high);
    }

    public Span followedBy(Span next) {
        return next.splice(0, 0, slots);
    }

    private byte @Nullable [] endOf(int count) {
        return count < size() ? slots.get(count).low() : high;
    }
}

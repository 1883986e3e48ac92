package dev.plait.objects.internal.tree;

import dev.plait.objects.internal.state.Range;
import dev.plait.objects.internal.state.Slot;
import dev.plait.objects.internal.state.Span;
import dev.plait.runtime.Ref;
import org.jspecify.annotations.Nullable;

/** A leaf and its range. The two belong together for as long as the reference lives, however it was learnt. */
record Route(Range range, Ref leaf, boolean indexed) {
    static Route of(Span parent, int index) {
        Slot slot = parent.slots().get(index);
        return new Route(parent.rangeOf(index), slot.node(), slot.indexed());
    }

    static Route whole(Slot slot) {
        return new Route(Range.ALL, slot.node(), slot.indexed());
    }

    /** What lies beyond this leaf, for a walk over the range; null if nothing does. */
    @Nullable
    Range beyond(Range walk, boolean descending) {
        byte[] edge = descending ? range.low() : range.high();
        Range rest = edge == null ? null : descending ? walk.below(edge) : walk.from(edge);
        return rest == null || rest.isEmpty() ? null : rest;
    }
}

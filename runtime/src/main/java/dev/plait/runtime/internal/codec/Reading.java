package dev.plait.runtime.internal.codec;

import dev.plait.runtime.internal.codec.Tree.Shared;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One pass from a tree to objects. */
final class Reading {
    static final Consumer<UnknownField> IGNORE = field -> {};

    final Consumer<UnknownField> onUnknown;
    final Fills fills = new Fills();
    private int depth;

    /** What the empty constructor put into the field being read, if that is a collection. */
    @Nullable
    Object initial;

    private Reading(Consumer<UnknownField> onUnknown) {
        this.onUnknown = onUnknown;
    }

    static @Nullable Object all(Shape shape, @Nullable Object tree, Consumer<UnknownField> onUnknown) {
        Reading reading = new Reading(onUnknown);
        Object value = reading.read(shape, tree);
        reading.fills.finish();
        return value;
    }

    @Nullable
    Object read(Shape shape, @Nullable Object node) {
        if (node == null) {
            if (shape.primitive) {
                throw Tree.mismatch(null, "a " + shape.type);
            }
            return null;
        }
        if (++depth > Tree.MAX_DEPTH) {
            throw new Fault("the bytes are damaged: they nest more than " + Tree.MAX_DEPTH + " deep.");
        }
        Object value = node instanceof Shared shared ? shared(shape, shared) : shape.read(node, this, null);
        depth--;
        return value;
    }

    private Object shared(Shape shape, Shared node) {
        Object value = node.decoded;
        if (value == null && !node.open && node.content != null) {
            node.open = true;
            value = shape.read(node.content, this, node);
            node.decoded = value;
            node.open = false;
        } else if (value == null || !shape.boxed.isInstance(value)) {
            throw Tree.mismatch(node, "a " + Types.name(shape.type));
        } else if (node.open) {
            fills.unsettle();
        }
        return value;
    }
}

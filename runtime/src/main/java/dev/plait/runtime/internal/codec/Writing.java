package dev.plait.runtime.internal.codec;

import dev.plait.runtime.internal.codec.Tree.Shared;
import java.util.IdentityHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One pass from objects to a tree. */
final class Writing {
    /** The objects met so far. Null for a value, which is a plain tree. */
    private final @Nullable IdentityHashMap<Object, Shared> met;

    private int depth;

    /** Gives what the empty constructor puts into the field being written, if that is a collection. */
    @Nullable
    Supplier<@Nullable Object> initial;

    Writing(boolean state) {
        met = state ? new IdentityHashMap<>() : null;
    }

    boolean isState() {
        return met != null;
    }

    @Nullable
    Object write(Shape shape, @Nullable Object value) {
        if (value == null) {
            if (shape.primitive) {
                throw new Fault("it cannot be null.");
            }
            return null;
        }
        if (!shape.boxed.isInstance(value)) {
            throw new Fault(
                    "the value is a " + Types.name(value.getClass()) + ", not a " + Types.name(shape.type) + ".");
        }
        if (++depth > Tree.MAX_DEPTH) {
            throw new Fault("it is nested more than " + Tree.MAX_DEPTH + " deep"
                    + (isState() ? "" : ", or refers to itself") + ". Keep chains in a List, and refer back by id.");
        }
        Object node = met != null && shape.hasIdentity() ? shared(shape, value, met) : shape.write(value, this);
        depth--;
        return node;
    }

    private Shared shared(Shape shape, Object value, IdentityHashMap<Object, Shared> met) {
        Shared node = met.get(value);
        if (node == null) {
            node = new Shared();
            met.put(value, node);
            node.open = true;
            node.content = shape.write(value, this);
            node.open = false;
        } else if (node.open && !shape.madeFirst(value)) {
            throw new Fault("a cycle leads back to this " + Types.name(value.getClass())
                    + ", which cannot exist before its parts do. Use a plain class or a mutable collection.");
        } else {
            node.repeated = true;
        }
        return node;
    }
}

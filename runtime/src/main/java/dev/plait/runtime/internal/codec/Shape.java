package dev.plait.runtime.internal.codec;

import dev.plait.runtime.internal.codec.Tree.Shared;
import dev.plait.runtime.internal.proxy.SharedProxy;
import java.lang.reflect.Type;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How the values of one declared type map to a {@link Tree}. Nulls, depth and shared references are left to
 * {@link Writing} and {@link Reading}, through which a shape reaches its parts.
 */
abstract class Shape {
    final Type type;
    final Class<?> boxed;
    final boolean primitive;

    Shape(Type type) {
        this.type = type;
        this.boxed = Types.boxed(Types.raw(type));
        this.primitive = Types.raw(type).isPrimitive();
    }

    abstract Object write(Object value, Writing writing);

    /** Reads a node. A shape that can make the object before its parts puts it into {@code self} first. */
    abstract Object read(Object node, Reading reading, @Nullable Shared self);

    /** Whether sharing a value between two references can be observed. */
    boolean hasIdentity() {
        return true;
    }

    /** Whether {@link #read} makes this value before its parts, so that they may refer back to it. */
    boolean madeFirst(Object value) {
        return false;
    }

    List<Shape> parts() {
        return List.of();
    }

    Set<String> fieldNames() {
        return Set.of();
    }

    /** This shape and all that it can contain. */
    final Set<Shape> closure() {
        Set<Shape> met = new HashSet<>(List.of(this));
        Deque<Shape> waiting = new ArrayDeque<>(met);
        while (!waiting.isEmpty()) {
            waiting.remove().parts().stream().filter(met::add).forEach(waiting::add);
        }
        return met;
    }

    /** Returns {@code rewritten} with the unknown fields of {@code stored}. */
    Object carry(Object stored, Object rewritten) {
        return rewritten;
    }

    final Fault subclass(Object value) {
        if (value instanceof SharedProxy) {
            return new Fault(
                    "the value is a view of another shared object. Store that object's name, or use a @TransactionalMethod.");
        }
        return new Fault("the value is a " + Types.name(value.getClass()) + ", and storing it as the declared "
                + Types.name(type)
                + " would lose what the subclass adds. Make " + boxed.getSimpleName()
                + " a sealed type, declare the subclass, or register a Codec.");
    }
}

package dev.plait.runtime.internal.check;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Handle;

/** Stands for all objects made at one place in the code, or for unknown ones that are reached in one way. */
final class Thing {
    /** The slot for a collection's elements, an array's, a map's values and an Optional's content. */
    static final String ELEMENTS = "[]";

    /** The slot for the map behind an entry set. */
    static final String BACKING = "backing";

    enum Role {
        /** Comes from outside, so it holds more than the code was seen to put in. */
        UNKNOWN,
        MADE,
        /** The shared object itself. */
        ROOT,
        /** An exception that the method caught, or that generated code made. */
        NOT_HAND_THROWN,
        /** A value that differs between processes; {@link #label} says how it was got. */
        TAINTED
    }

    final Map<Object, Set<Ref>> slots = new HashMap<>();
    Role role;
    String label = "";

    /** The exact class, where it is known. */
    @Nullable
    Class<?> type;

    @Nullable
    Handle lambda;

    int captures;

    /** For an unknown thing, through how many collections it was reached. */
    int depth;

    /** Whether it iterates in an order that differs between processes; for a collector, whether its result does. */
    boolean hashOrdered;

    boolean accessOrdered;

    /** For a collector, whether its result holds the stream's own elements. */
    boolean keepsElements;

    Thing(Role role) {
        this.role = role;
    }

    Set<Ref> slot(Object name) {
        return slots.getOrDefault(name, Set.of());
    }
}

package dev.plait.runtime.internal.codec;

import java.io.Serializable;
import java.lang.invoke.SerializedLambda;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Names the comparators that the JDK offers as constants, and compares the others by what they are made of. */
final class Comparators {
    private static final Map<String, Comparator<?>> KNOWN = Map.of(
            "natural", Comparator.<String>naturalOrder(),
            "reverse", Comparator.<String>reverseOrder(),
            "caseInsensitive", String.CASE_INSENSITIVE_ORDER,
            "caseInsensitiveReverse", String.CASE_INSENSITIVE_ORDER.reversed());

    private Comparators() {}

    static @Nullable String name(Comparator<?> comparator) {
        for (Map.Entry<String, Comparator<?>> known : KNOWN.entrySet()) {
            if (known.getValue().equals(comparator)) {
                return known.getKey();
            }
        }
        return null;
    }

    @SuppressWarnings("unchecked") // It ordered the same items when they were stored.
    static Comparator<Object> named(@Nullable Object name) {
        Comparator<?> comparator = name instanceof String ? KNOWN.get(name) : null;
        if (comparator == null) {
            throw Tree.mismatch(name, "the name of an order");
        }
        return (Comparator<Object>) comparator;
    }

    /** Whether the same expression made both from the same values. */
    static boolean same(@Nullable Comparator<?> a, @Nullable Comparator<?> b) {
        if (a == null || b == null) {
            return a == null && b == null;
        }
        List<Object> left = Innards.parts(a);
        List<Object> right = Innards.parts(b);
        boolean same = left.size() == right.size();
        for (int i = 0; same && i < left.size(); i++) {
            same = samePart(left.get(i), right.get(i));
        }
        return same;
    }

    private static boolean samePart(Object a, Object b) {
        if (a.getClass() != b.getClass()) {
            return false;
        } else if (!Types.isJdk(a.getClass())) {
            return a.equals(b) || (Anatomy.of(a.getClass()).isComplete() && Anatomy.holdSame(a, b));
        }
        // What a composite holds follows it in the list, including the name of a lambda's method.
        return a instanceof SerializedLambda
                || a instanceof Object[]
                || (a instanceof Comparator<?> && a instanceof Serializable)
                || a.equals(b);
    }
}

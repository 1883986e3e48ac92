package dev.plait.runtime.internal.codec;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The form between objects and CBOR. A node is null, a Boolean, Long, BigInteger, BigDecimal, Float, Double, String or
 * byte[], a List of nodes, a Map from field names to nodes, a {@link Named} or a {@link Shared}.
 */
final class Tree {
    /** How deep objects and collections may nest. */
    static final int MAX_DEPTH = 500;

    private Tree() {}

    /** A subtype or a kind of collection. The name is only ever looked up among those that the declared type allows. */
    record Named(String name, @Nullable Object content) {}

    /** An object of a state that has an identity. Every reference to the object is this same node. */
    static final class Shared {
        @Nullable
        Object content;

        /** Whether more than one reference exists; only then does the node leave a trace in the bytes. */
        boolean repeated;

        /** Whether the content is being written or read, so that meeting the node again closes a cycle. */
        boolean open;

        int index = -1;

        @Nullable
        Object decoded;
    }

    static List<?> list(@Nullable Object node) {
        if (node instanceof List<?> list) {
            return list;
        }
        throw mismatch(node, "a collection");
    }

    static List<?> pair(@Nullable Object node) {
        if (node instanceof List<?> list && list.size() == 2) {
            return list;
        }
        throw mismatch(node, "a key and a value");
    }

    static Map<?, ?> fields(@Nullable Object node) {
        if (node instanceof Map<?, ?> fields) {
            return fields;
        }
        throw mismatch(node, "an object");
    }

    static Fault mismatch(@Nullable Object node, String expected) {
        return new Fault("found " + describe(node) + " where " + expected + " belongs. If the declared type has"
                + " changed, change it back and add a field of the new type.");
    }

    private static String describe(@Nullable Object node) {
        if (node == null
                || node instanceof Boolean
                || node instanceof Long
                || node instanceof Double
                || node instanceof Float) {
            return String.valueOf(node);
        } else if (node instanceof Named named) {
            return "a " + quote(named.name());
        } else if (node instanceof Number) {
            return "a " + node.getClass().getSimpleName();
        } else if (node instanceof String) {
            return "text";
        } else if (node instanceof byte[]) {
            return "bytes";
        }
        return node instanceof List<?> ? "a collection" : "an object";
    }

    /** Stored text, made fit for a message. */
    static String quote(String text) {
        String shown = text.length() > 80 ? text.substring(0, 80) + "..." : text;
        return "'" + shown.replaceAll("\\p{C}", "?") + "'";
    }
}

package dev.plait.protocol.internal.seam;

import java.util.List;
import java.util.Locale;

/**
 * Whom the other end of a link has proved to be.
 *
 * @param node whether it may speak the protocol between nodes
 */
public record Principal(String name, boolean node, List<Grant> grants) {
    /** The other end of a link within one process, or of one without TLS. */
    public static final Principal UNCHECKED = ofNode("");

    /** Each includes those before it. */
    public enum Right {
        READ,
        WRITE,
        ADMIN;

        public boolean includes(Right other) {
            return compareTo(other) >= 0;
        }

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** A right on all the names that begin with a prefix. */
    public record Grant(Right right, String prefix) {
        public static final Grant EVERYTHING = new Grant(Right.ADMIN, "");

        @Override
        public String toString() {
            return right.word() + " " + prefix + "*";
        }
    }

    public static Principal ofNode(String name) {
        return new Principal(name, true, List.of(Grant.EVERYTHING));
    }

    /** Whether it is an administrator of the whole store. */
    public boolean isAdmin() {
        return grants.contains(Grant.EVERYTHING);
    }
}

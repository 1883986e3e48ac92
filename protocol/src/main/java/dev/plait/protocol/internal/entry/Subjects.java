package dev.plait.protocol.internal.entry;

/** What a follower of the log may ask for: one stream, one object with all its children, or everything. */
public final class Subjects {
    public static final String WHOLE_LOG = "";

    private static final String OBJECT = "object:";

    private Subjects() {}

    /** A child's name is its parent's, a NUL and its own, so an object's subject is its root's stream. */
    public static String of(String stream) {
        int end = stream.startsWith(OBJECT) ? stream.indexOf('\0') : -1;
        return end < 0 ? stream : stream.substring(0, end);
    }
}

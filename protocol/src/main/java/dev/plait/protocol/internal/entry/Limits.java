package dev.plait.protocol.internal.entry;

/** The size limits that clients and servers agree on. */
public final class Limits {
    /** The most payload that one entry carries, over all its parts. */
    public static final int ENTRY_PAYLOAD_BYTES = 10 << 20;

    /** The most that an entry's stream names, conflict keys and headers add to its payload. */
    public static final int ENTRY_OVERHEAD_BYTES = 4 << 20;

    /** The longest stream name, in UTF-8. */
    public static final int STREAM_NAME_BYTES = 1024;

    /** A bulk read stops adding entries once it holds this much. */
    public static final int PAGE_BYTES = 1 << 20;

    /** The most entries in one bulk read. */
    public static final int PAGE_ENTRIES = 8192;

    /** The most names in one page of a listing. */
    public static final int PAGE_NAMES = 4096;

    /** The largest message on a connection: a page that was nearly full when the largest entry joined it. */
    public static final int FRAME_BYTES = ENTRY_PAYLOAD_BYTES + ENTRY_OVERHEAD_BYTES + PAGE_BYTES;

    /** The most that a follower can ask a node to look for in each entry. */
    public static final int CUE_BYTES = 32;

    private Limits() {}
}

package dev.plait.protocol.internal.entry;

import java.nio.ByteBuffer;

/** The share of an entry that belongs to one stream. An entry has at most one part per stream. */
public record Part(String stream, Kind kind, byte[] payload) {
    /** What a part does to its stream. */
    public enum Kind {
        /** Adds the payload. */
        DATA,
        /** Releases the stream's entries up to an address. It is not itself an entry of the stream. */
        TRIM
    }

    public static Part data(String stream, byte[] payload) {
        return new Part(stream, Kind.DATA, payload);
    }

    public static Part trim(String stream, long through) {
        return new Part(
                stream,
                Kind.TRIM,
                ByteBuffer.allocate(Long.BYTES).putLong(through).array());
    }

    /** The last address that a trim releases. */
    public long trimThrough() {
        return ByteBuffer.wrap(payload).getLong();
    }
}

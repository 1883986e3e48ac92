package dev.plait.block.internal.net;

import dev.plait.block.internal.store.Request;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Arrays;

/**
 * The native protocol. Replies come in any order. Numbers are big-endian.
 *
 * <pre>
 * request   tag:8 kind:1 flags:1 offset:8 length:8 payloadBytes:4 payload
 * reply     tag:8 status:1 payloadBytes:4 payload
 * </pre>
 *
 * The first request is a HELLO. Its offset is the version, its flags are its purpose, and its payload is {@code NAME:TOKEN}.
 * The reply has {@code size:8 readOnly:1}, or else a message. The other kinds are those of {@link Request.Kind}. With the
 * flag METADATA, the blocks of a payload are followed by 8 bytes for each.
 */
public final class Wire {
    /** "PlaitBl" and the version. */
    static final long VERSION = 0x506c616974426c01L;

    static final int REQUEST_BYTES = 30;
    static final int REPLY_BYTES = 13;
    static final int MAX_HELLO_BYTES = 1024;
    static final int MAX_PAYLOAD_BYTES = Request.MAX_BYTES + Request.MAX_BYTES / 512;

    static final int HELLO = 64;
    public static final int PARCEL = 65;

    public static final int FOR_CLIENT = 0;
    public static final int FOR_GATEWAY = 1;
    public static final int FOR_MIGRATION = 2;

    static final int DURABLE = 1;
    static final int METADATA = 2;

    private Wire() {}

    static ByteBuf encode(long[] metadata) {
        return Unpooled.copyLong(metadata);
    }

    /** Takes the values from the end of a payload. */
    static void decode(ByteBuf payload, long[] metadata) {
        int start = payload.writerIndex() - Long.BYTES * metadata.length;
        Arrays.setAll(metadata, i -> payload.getLong(start + Long.BYTES * i));
        payload.writerIndex(start);
    }
}

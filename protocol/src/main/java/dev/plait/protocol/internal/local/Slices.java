package dev.plait.protocol.internal.local;

import org.jspecify.annotations.Nullable;

/**
 * Reads small pieces of committed entries straight from the journal. Any thread may call, and the call blocks.
 *
 * <p>It is best effort, and the bytes are <em>not verified</em>: they may be damaged, or belong to whatever has taken the
 * entry's place. The caller knows the checksum that it expects, and makes an ordinary read on null or a mismatch.
 */
public interface Slices {
    /** Bytes {@code [offset, offset + length)} of the payload of the stream's part at the address, or null. It never throws. */
    byte @Nullable [] read(String stream, long address, int offset, int length);
}

package dev.plait.logunit.internal.store;

import dev.plait.logunit.internal.index.StreamState;
import dev.plait.protocol.internal.entry.StreamBounds;
import lombok.AllArgsConstructor;
import org.jspecify.annotations.Nullable;

/** A stream's reason to keep some bytes of a segment: its part of an entry, or the last record of its bounds. */
@AllArgsConstructor
final class Claim {
    private final StreamState stream;
    private final long address;

    /** Null for a part. */
    private final @Nullable StreamBounds recorded;

    long bytes;

    boolean holds() {
        return recorded == null ? stream.trimmedThrough() < address : isLastRecord(recorded, stream.bounds());
    }

    /** Whether nothing else may tell the bounds. A tail above the trim is told by its entry. */
    static boolean isLastRecord(StreamBounds recorded, StreamBounds now) {
        return (recorded.trimmedThrough() > 0 && recorded.trimmedThrough() >= now.trimmedThrough())
                || (recorded.tail() > 0 && recorded.tail() >= now.tail() && now.tail() <= now.trimmedThrough());
    }
}

package dev.plait.runtime.internal.client;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.runtime.ConflictException;

/** What became of a proposal. */
public sealed interface Outcome {
    /** It is durable and visible at this address. The first stream that it has data for has no entry between the two. */
    record Committed(long address, long previous) implements Outcome {}

    /** It was refused because of this key, one of its reads or, if it yielded, of its writes. */
    record Conflicted(ConflictException.Reason reason, KeyHash key) implements Outcome {}

    /** It was refused because one of its guards may not hold. Only a proposal with guards ends so. */
    record Unguarded() implements Outcome {}
}

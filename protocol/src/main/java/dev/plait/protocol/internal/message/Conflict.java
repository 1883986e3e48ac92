package dev.plait.protocol.internal.message;

import dev.plait.protocol.internal.entry.KeyHash;

/** Why the sequencer refused a transaction, and over which key. */
public record Conflict(Cause cause, KeyHash key) {
    public enum Cause {
        CHANGED,
        FORGOTTEN,
        YIELDED,
        /** A guard does not hold, or is older than the sequencer's memory. */
        UNGUARDED
    }
}

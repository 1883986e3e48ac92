package dev.plait.runtime;

import java.util.List;

/** A client's running totals. Plait implements this interface; applications should not, since it gains methods. */
public interface Statistics {
    /** Transactions that wrote something and committed. */
    long commits();

    /** Attempts to commit that were refused. */
    long conflicts();

    /** Log entries applied to a view or to an older version of one. */
    long entriesPlayed();

    /** Whole copies made of objects that offer no {@code fork()}. */
    long copies();

    /** Mutators that threw during playback with no caller to tell. */
    long mutatorFailures();

    /** Checkpoints that this client has written. */
    long checkpoints();

    /** Times that a view was dropped to stay within {@link Plait.Builder#viewMemory}. */
    long evictions();

    /**
     * The last 64 troubles that no caller could be told of, which are also logged as errors: a class that is not
     * deterministic, or that cannot be checkpointed.
     */
    List<String> alarms();
}

package dev.plait.runtime;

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
}

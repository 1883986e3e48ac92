package dev.plait.runtime.internal.txn;

/** What a caller takes an object to be. */
public interface Subject {
    /** The state that stands in for the object where it does not exist, or else an exception that says why none can. */
    Object absent();

    /** Throws unless an object with this revision, or 0 for none, may be the one that is meant. */
    void check(long revision);
}

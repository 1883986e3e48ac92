package dev.plait.runtime;

import java.time.Instant;
import java.util.Collection;
import java.util.List;

/**
 * Named points in the history of the whole store. History from the oldest one on is kept until it is deleted, so the
 * disk grows with all that is written meanwhile. There can be 1,024. These calls are no part of any transaction.
 *
 * <p>Plait implements this interface; applications should not, since it gains methods.
 */
public interface NamedSnapshots {
    /** One point. Its address is for {@link View#at}. */
    record Snapshot(String name, long address, Instant time) {}

    /** Names the present. A name that is taken is refused. */
    Snapshot create(String name);

    /** Oldest first. */
    List<Snapshot> list();

    /** Returns whether there was such a snapshot. It works on a full disk. */
    boolean delete(String name);

    /**
     * Returns these objects, with their children, to what they were at the snapshot, all in one write. One that did not
     * exist then is deleted, and one that has been deleted since comes back. History in between stays readable.
     *
     * @return the address of that write
     */
    long rollBack(String snapshot, Collection<String> objects);
}

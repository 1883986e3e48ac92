package dev.plait.logunit.internal.store;

import dev.plait.logunit.internal.index.NamePage;
import dev.plait.logunit.internal.index.TrimFeed;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Trim;
import dev.plait.protocol.internal.local.Slices;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The entries that one log unit holds. It belongs to the unit's loop: every method is called there and returns without
 * touching the disk, and every callback runs there.
 *
 * <p>An entry is <em>held</em> from {@link #append} until the mark passes it, and is then <em>committed</em>. Reads see
 * committed entries only. Entries may arrive out of order and with gaps, since a unit is not a destination of every
 * address; only {@link #backfill} adds any at or below the mark.
 */
public interface EntryStore {
    /** What the store reports of its own accord. */
    interface Listener {
        /** {@link #roomBytes} has grown, or {@link #fullReason} has changed. */
        void onRoomChanged();

        /** A write or sync failed. The store has stopped for good, and no waiting write is ever reported synced. */
        void onFailure(StoreException failure);
    }

    /** Receives the one answer to a read, possibly before the read returns. */
    interface Reader<T> {
        void onResult(T result);

        /** Something that was asked for has been trimmed; the stream is readable after this address. */
        void onTrimmed(long trimmedThrough);

        /** The data is damaged or could not be read. Other reads and writes go on. */
        void onUnreadable(StoreException failure);
    }

    /** Called once, before anything else. */
    void start(Listener listener);

    /** The highest mark known here. After a restart it may be lower than before, with the difference held again. */
    long mark();

    Holdings holdings();

    /** Replaces the holdings and raises the mark, in one durable step. */
    void vouch(Holdings holdings, long mark, Runnable onSynced);

    /**
     * Journals committed entries and trims from another node, for which there was room. They are readable when the
     * callback runs. An entry that is here already is replaced.
     */
    void backfill(List<Entry> entries, List<Trim> trims, Runnable onSynced);

    /** Reads the first of the committed entries in a range that belong to any of the shards, trimmed or not. A trimmed part may have lost its payload. */
    void scan(long shards, long after, long through, Reader<Scan> reader);

    /** The last address that has been trimmed from a stream, or 0. */
    long trimOf(String stream);

    TrimFeed.Page trimsAfter(long cursor);

    /** The highest commit time of any entry that was ever appended here, or 0. */
    long lastCommitMillis();

    /** The held entries, by address. */
    List<Entry> held();

    /** Whether a held entry touches the stream. */
    boolean holdsAboveMark(String stream);

    /**
     * How much more may surely be appended, by {@link #costOf}, in any mix of sizes, without allocating disk space.
     *
     * @param trims whether to count the reserve, which is for entries that only release space
     */
    long roomBytes(boolean trims);

    /** What an entry of at most this encoded size takes from {@link #roomBytes}. */
    long costOf(long entryBytes);

    /** Asks for {@link #roomBytes} to reach this, since an entry is waiting. The listener hears of the result. */
    void wantRoom(long bytes);

    /** Why more room cannot be made now, with the remedy, or null if it is on its way. The store keeps trying. */
    @Nullable
    String fullReason();

    /** Journals the entries, for which there was room. Callbacks of appends and syncs run in the order of the calls. */
    void append(List<Entry> entries, Runnable onSynced);

    /** Makes the mark and everything that is held durable, on a full disk too. */
    void sync(Runnable onSynced);

    /** Drops, for good, the held entries beyond {@code end} that this epoch or an earlier one wrote. */
    void endEpoch(long epoch, long end);

    /** Raises the mark. Held entries that it passes are synced already; they become readable and their trims apply. */
    void commit(long mark);

    /**
     * Reads a range whose {@code through} is at most the mark. A range whose {@code after} is below the stream's trim
     * is trimmed, except that a backward read first returns the entries above the trim, with {@code more} set.
     */
    void read(StreamRange range, Reader<StreamPage> reader);

    /** Reads such a range if it is still in memory, and not trimmed. */
    @Nullable
    StreamPage recent(StreamRange range);

    /** Reads the entry at an address from 1 to the mark, less its trimmed parts. It is trimmed once all of them are. */
    void read(long address, Reader<Entry> reader);

    /** Finds the stream's bounds as of the mark at the time of the call, or a later one. */
    void bounds(String stream, Reader<StreamBounds> reader);

    /**
     * Lists the streams that have an untrimmed entry here: the first that begin with the prefix and follow {@code after}.
     *
     * @param emptied lists instead those that have none, but have been trimmed
     */
    void list(String prefix, String after, int limit, boolean emptied, Reader<NamePage> reader);

    /** Unlike the rest of the store, what this returns is for any thread. */
    Slices slices();

    /** The bytes that the journal and its indexes occupy in the data directory. */
    long diskBytes();

    long coldBytes();

    /** Zero if it has no quota. */
    long quotaBytes();

    /** Whether it is at its quota. It takes entries all the same: refusing them is for the appenders. */
    boolean isOverQuota();

    Pace pace();

    /** Syncs what was appended, records that it was, and releases the files. It also completes after a failure. */
    void close(Runnable onClosed);
}

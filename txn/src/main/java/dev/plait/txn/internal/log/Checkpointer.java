package dev.plait.txn.internal.log;

import dev.plait.runtime.ConflictException;
import dev.plait.runtime.Log;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.StoreFullException;
import dev.plait.runtime.UnavailableException;
import dev.plait.txn.internal.Settings;
import dev.plait.txn.internal.Threads;
import dev.plait.txn.internal.codec.Output;
import dev.plait.txn.internal.engine.Cell;
import dev.plait.txn.internal.engine.Epoch;
import dev.plait.txn.internal.engine.Redo;
import dev.plait.txn.internal.engine.Shelf;
import dev.plait.txn.internal.tree.Cursor;
import dev.plait.txn.internal.tree.Key;
import dev.plait.txn.internal.tree.Witness;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Writes an owner's checkpoints from snapshots, beside its transactions, and trims what they replace.
 *
 * <p>A trim cannot be made conditional, and this process may have been fenced without knowing. So it trims only through
 * addresses that it read before it last proved to be the owner: whatever a later owner writes lies above them.
 */
public final class Checkpointer {
    /** So checkpoints add at most a third to what is written. */
    private static final int REDO_PER_CHECKPOINT = 3;

    private final Streams streams;
    private final Settings settings;
    private final Replica replica;
    private final RedoWriter redo;
    private final Catalog catalog;
    private final long claim;
    private final ReentrantLock writing = new ReentrantLock();
    private final AtomicLong completed = new AtomicLong();
    private volatile long dueAtWeight;

    /** The token of a manifest that may yet land. Until that is settled, its rows must stay. */
    private @Nullable String manifestInDoubt;

    public Checkpointer(Streams streams, Settings settings, Replica replica, RedoWriter redo, Catalog catalog) {
        this.streams = streams;
        this.settings = settings;
        this.replica = replica;
        this.redo = redo;
        this.catalog = catalog;
        this.claim = redo.owner();
        this.dueAtWeight = interval(replica.checkpointBytes()) - replica.redoWeightBytes();
    }

    public boolean isDue() {
        return redo.weightBytes() >= dueAtWeight;
    }

    public long completed() {
        return completed.get();
    }

    public void write() {
        try {
            writing.lockInterruptibly();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Threads.interrupted();
        }
        try {
            writeAndTrim();
        } catch (OutcomeUnknownException e) {
            throw new UnavailableException("A checkpoint of " + settings.label()
                    + " was cut short, which loses nothing." + " Check the store, and try again.");
        } finally {
            writing.unlock();
        }
    }

    private void writeAndTrim() {
        Log log = streams.log();
        if (manifestInDoubt != null) {
            log.outcome(manifestInDoubt);
            manifestInDoubt = null;
        }
        int side = 1 - Manifest.latest(streams).side();
        long oldRows = log.tail(streams.rows(1 - side));
        long rowsAfter = clear(side);
        long weight = redo.weightBytes();
        Manifest manifest;
        long address;
        try {
            manifest = writeRows(side, rowsAfter);
            address = appendManifest(manifest);
        } catch (StoreFullException e) {
            // The redo needs the room more.
            clear(side);
            throw e;
        }
        log.trim(streams.redo(), manifest.redoAfter());
        log.trim(streams.rows(1 - side), oldRows);
        log.trim(streams.manifests(), address - 1);
        log.trim(streams.owner(), claim);
        dueAtWeight = weight + interval(manifest.bytes());
        completed.incrementAndGet();
    }

    /** Trims what a failed checkpoint has left, and returns the address after which the stream is empty. */
    private long clear(int side) {
        long tail = streams.log().tail(streams.rows(side));
        if (!streams.isOwnedBy(claim)) {
            throw streams.takenOver();
        }
        streams.log().trim(streams.rows(side), tail);
        return tail;
    }

    private Manifest writeRows(int side, long rowsAfter) {
        Epoch epoch = replica.timeline().pin();
        try {
            epoch.await(false);
            Output part = Streams.newEntry(Streams.PART_BYTES + (16 << 10));
            part.putLong(claim);
            part.putLong(epoch.number());
            int header = part.size();
            Output scratch = new Output(1024);
            int parts = 0;
            long bytes = 0;
            long since = epoch.address();
            for (Shelf shelf : replica.shelves()) {
                Cursor<Cell> cells = shelf.tree().cursor(Key.EMPTY, null, false, Witness.NONE);
                for (Cell cell = cells.next(); cell != null; cell = cells.next()) {
                    if (part.size() >= Streams.PART_BYTES) {
                        since = append(streams.rows(side), part.toArray(), since);
                        parts++;
                        bytes += part.size();
                        part.truncate(header);
                    }
                    Redo.writeAt(part, shelf.id(), cell, epoch.number(), scratch);
                }
            }
            append(streams.rows(side), part.toArray(), since);
            Lineage lineage = replica.lineage().through(epoch.number());
            return new Manifest(side, rowsAfter, parts + 1, bytes + part.size(), epoch.address(), lineage, catalog);
        } finally {
            replica.timeline().unpin(epoch);
        }
    }

    private long appendManifest(Manifest manifest) {
        try {
            return append(streams.manifests(), manifest.encode(), manifest.redoAfter());
        } catch (OutcomeUnknownException e) {
            manifestInDoubt = e.token();
            throw e;
        }
    }

    private long append(String stream, byte[] data, long since) {
        try {
            return streams.log().append(streams.fenced(stream, data, since));
        } catch (ConflictException e) {
            throw streams.isOwnedBy(claim) ? e : streams.takenOver();
        }
    }

    private long interval(long checkpointBytes) {
        return Math.max(
                Math.min(settings.checkpointBytes(), Long.MAX_VALUE / 2), REDO_PER_CHECKPOINT * checkpointBytes);
    }
}

package dev.plait.server.internal.recover;

import dev.plait.logunit.internal.disk.FileDisk;
import dev.plait.logunit.internal.journal.FrameBuilder;
import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.Holdings;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Trim;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.NodeMessage.Trust;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;

/**
 * The directory that a recovery writes: that of a node which stands alone, in an epoch after all of the old cluster's.
 * Its layout comes last, and a node refuses a journal that is newer than its layout, so half a recovery never serves.
 */
final class NewStore implements AutoCloseable {
    private final BlockingStore store;
    private final Layout layout;

    NewStore(Path path, Layout newest, long end, long commitMillis) {
        store = BlockingStore.open(FileDisk.open(path), false);
        NodeId id = new NodeId(store.directory().incarnation());
        Layout alone = Layout.alone(id);
        layout = new Layout(
                        alone.cluster(),
                        alone.seeds(),
                        alone.roster(),
                        alone.copies(),
                        alone.sequencer(),
                        alone.seats(),
                        newest.ends(),
                        newest.commitMillis())
                .next(end, commitMillis);
    }

    void begin() {
        store.start();
        Holdings whole = new Holdings(layout.epoch(), Trust.INTACT, Holdings.INITIAL.gaps());
        store.run((target, done) -> target.vouch(whole, layout.startMark(), done));
    }

    void write(List<Entry> entries, List<Trim> trims) {
        if (entries.isEmpty() && trims.isEmpty()) {
            return;
        }
        long bytes = FrameBuilder.recordBytes(entries, trims);
        while (!store.get(target -> hasRoom(target, bytes))) {
            String full = store.get(target -> Objects.requireNonNullElse(target.fullReason(), ""));
            if (!full.isEmpty()) {
                throw new StoreException(full);
            }
            LockSupport.parkNanos(1_000_000);
        }
        store.run((target, done) -> target.backfill(entries, trims, done));
    }

    private static boolean hasRoom(EntryStore target, long bytes) {
        target.wantRoom(target.costOf(bytes));
        return target.roomBytes(false) >= target.costOf(bytes);
    }

    /** Returns the new cluster id. */
    UUID finish() {
        store.run((target, done) -> target.vouch(target.holdings(), target.mark(), done));
        store.directory().layoutCell().write(layout.encode());
        return layout.cluster();
    }

    @Override
    public void close() {
        store.close();
    }
}

package dev.plait.logunit.internal;

import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.Holdings;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.EntryCodec;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.layout.Ranges;
import dev.plait.protocol.internal.local.CommitHints;
import dev.plait.protocol.internal.message.NodeMessage.Sealed;
import dev.plait.protocol.internal.message.NodeMessage.Store;
import dev.plait.protocol.internal.message.NodeMessage.Trust;
import dev.plait.protocol.internal.seam.Loop;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** The side of a log unit that takes entries, marks, seals and layouts. It outlives epochs, and is owned by its node's loop. */
public final class Replica {
    private static final int FILL_BYTES = 512 << 10;

    private final NodeId self;
    private final EntryStore store;
    private final CommitHints hints;
    private final Intake intake;
    private final SyncWatch syncs;
    private boolean alone;

    public Replica(NodeId self, Loop loop, EntryStore store, CommitHints hints) {
        this.self = self;
        this.store = store;
        this.hints = hints;
        this.intake = new Intake(store);
        this.syncs = new SyncWatch(loop);
    }

    public void onStore(Store message, Runnable onSynced) {
        List<Entry> entries = message.entries();
        if (!alone) {
            boolean trims = entries.stream().allMatch(entry -> Appender.releasesSpace(entry.parts()));
            intake.add(entries, List.of(), trims, () -> store.append(entries, syncs.timing(onSynced)));
            return;
        }
        for (Entry entry : entries) {
            for (Part part : entry.parts()) {
                hints.onStored(KeyHash.hashStream(part.stream()), entry.address());
            }
        }
        store.append(entries, onSynced);
    }

    public void onRoomChanged() {
        intake.drain();
    }

    public void onMark(long mark) {
        store.commit(mark);
    }

    /** Takes nothing more of this epoch. */
    public void retire() {
        hints.withdraw();
        intake.clear();
    }

    /** Answers only when the seal and all that it reports are synced: a crash must not undo what others rely on. */
    public void seal(LongSupplier promiseNanos, Consumer<Sealed> onSealed) {
        long mark = store.mark();
        Ranges held = heldAddresses();
        Trust trust = store.holdings().trust();
        Runnable answer = () ->
                onSealed.accept(new Sealed(mark, held, trust, store.lastCommitMillis(), promiseNanos.getAsLong()));
        store.sync(syncs.timing(answer));
    }

    /** Its held entries among these, in lots that fit a message. */
    public List<List<Entry>> hand(Ranges addresses) {
        List<List<Entry>> lots = new ArrayList<>();
        long bytes = FILL_BYTES;
        for (Entry entry : store.held()) {
            if (addresses.contains(entry.address())) {
                if (bytes >= FILL_BYTES) {
                    lots.add(new ArrayList<>());
                    bytes = 0;
                }
                lots.get(lots.size() - 1).add(entry);
                bytes += EntryCodec.maxBytes(entry.parts());
            }
        }
        return lots;
    }

    /** Holds entries of a sealed epoch that are short of copies. The callback runs once they are on their way to the disk. */
    public void onFill(List<Entry> entries, Runnable onTaken) {
        intake.add(entries, List.of(), true, () -> {
            store.append(
                    entries.stream()
                            .filter(entry -> entry.address() > store.mark())
                            .toList(),
                    () -> {});
            onTaken.run();
        });
    }

    /**
     * Enters a later epoch: drops what earlier ones wrote beyond their ends, commits the rest, and notes what is missing.
     * Once that is synced the epoch may be served, and never again after a restart.
     */
    public void adopt(Layout layout, Runnable onSynced) {
        retire();
        alone = layout.isAlone();
        Holdings before = store.holdings();
        if (store.mark() > layout.startMark()) {
            throw mixedFiles("The journal has committed " + store.mark() + ", beyond the end of its epoch");
        }
        for (Entry entry : store.held()) {
            long epoch = entry.origin().epoch();
            if (entry.address() > layout.endOf(epoch)) {
                store.endEpoch(epoch, layout.endOf(epoch));
                break;
            }
        }
        Holdings after = before.in(layout, layout.shardsOf(self), store.mark(), heldAddresses());
        if (alone && after.incomplete() != 0) {
            throw mixedFiles(
                    "The journal lacks committed entry " + after.missing().last());
        }
        // Every member sealed the epoch before, so this one runs on an older copy of its directory.
        if (!alone && layout.hasSeat(self) && before.epoch() < layout.epoch() - 1) {
            after = after.trusted(Trust.DAMAGED);
        }
        store.vouch(after, layout.startMark(), syncs.timing(onSynced));
    }

    public static StoreException mixedFiles(String what) {
        return new StoreException(
                what + ". Files of the data directory were removed or replaced; restore all of it from one copy.");
    }

    /** To be called regularly. Without a seat it times the disk with writes of its own, or a slow one would seem well. */
    public void probe(boolean seated) {
        intake.drain();
        if (syncs.isIdle() && !seated) {
            store.vouch(store.holdings(), store.mark(), syncs.timing(() -> {}));
        }
    }

    public long lagMillis() {
        return syncs.lagMillis();
    }

    private Ranges heldAddresses() {
        return Ranges.of(store.held().stream().map(Entry::address).toList());
    }
}

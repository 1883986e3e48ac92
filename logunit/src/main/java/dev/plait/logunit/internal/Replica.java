package dev.plait.logunit.internal;

import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.local.CommitHints;
import dev.plait.protocol.internal.message.NodeMessage.Sealed;
import dev.plait.protocol.internal.message.NodeMessage.Store;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;

/** The side of a log unit that takes entries, marks and seals. It outlives epochs, and is owned by its node's loop. */
@RequiredArgsConstructor
public final class Replica {
    private final NodeId self;
    private final EntryStore store;
    private final CommitHints hints;

    public void onStore(Store message, Runnable onSynced) {
        for (Entry entry : message.entries()) {
            for (Part part : entry.parts()) {
                hints.onStored(KeyHash.hashStream(part.stream()), entry.address());
            }
        }
        store.append(message.entries(), onSynced);
    }

    public void onMark(long mark) {
        if (mark > store.mark()) {
            store.commit(mark);
        }
    }

    /** Answers only when the seal and all that it reports are synced: a crash must not undo what others rely on. */
    public void onSeal(Layout layout, Consumer<Sealed> onSealed) {
        hints.withdraw();
        applyEnds(layout);
        store.seal(layout.epoch(), () -> {
            List<Long> held = store.held().stream().map(Entry::address).toList();
            onSealed.accept(new Sealed(store.mark(), held, store.lastCommitMillis()));
        });
    }

    public void onInstall(Layout layout) {
        applyEnds(layout);
        hints.beginAt(layout.startMark());
    }

    /** Drops what earlier epochs wrote beyond their ends, and commits the rest of what they wrote. */
    private void applyEnds(Layout layout) {
        if (store.sealedEpoch() > layout.epoch() || (layout.epoch() == 0 && holdsAnything())) {
            throw new StoreException("The journal is newer than the layout, which is at epoch " + layout.epoch()
                    + ". Files of the data directory were removed or replaced; restore all of it from one copy.");
        }
        Set<Long> kept = new TreeSet<>();
        Set<Long> overrun = new TreeSet<>();
        for (Entry entry : store.held()) {
            long epoch = entry.origin().epoch();
            if (entry.address() > layout.endOf(epoch)) {
                overrun.add(epoch);
            } else {
                kept.add(entry.address());
            }
        }
        for (long address = store.mark() + 1; address <= layout.startMark(); address++) {
            if (layout.logReplicas(address).contains(self) && !kept.contains(address)) {
                throw new StoreException("The journal lacks committed entry " + address + " of " + layout.startMark()
                        + ". Files of the data directory were removed or replaced; restore all of it from one copy.");
            }
        }
        overrun.forEach(epoch -> store.endEpoch(epoch, layout.endOf(epoch)));
        onMark(layout.startMark());
    }

    private boolean holdsAnything() {
        return store.mark() > 0 || !store.held().isEmpty();
    }
}

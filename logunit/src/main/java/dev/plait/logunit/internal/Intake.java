package dev.plait.logunit.internal;

import dev.plait.logunit.internal.journal.FrameBuilder;
import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Trim;
import java.util.ArrayDeque;
import java.util.List;
import lombok.RequiredArgsConstructor;

/**
 * Lets writes into the journal as it has room, in order. An appender promises room only on its own node, so another's
 * batch may have to wait here; the appenders' own limits bound the queue. Owned by the node's loop.
 */
@RequiredArgsConstructor
final class Intake {
    private record Waiting(long cost, boolean useReserve, Runnable write) {}

    private final EntryStore store;
    private final ArrayDeque<Waiting> queue = new ArrayDeque<>();
    /** What a write needed and did not get. It outlives the write, or the next epoch would stall on it again. */
    private long starvedBytes;

    void add(List<Entry> entries, List<Trim> trims, boolean useReserve, Runnable write) {
        queue.add(new Waiting(store.costOf(FrameBuilder.recordBytes(entries, trims)), useReserve, write));
        drain();
    }

    void drain() {
        while (!queue.isEmpty()) {
            Waiting next = queue.element();
            if (next.cost() > store.roomBytes(next.useReserve())) {
                starvedBytes = next.cost();
                break;
            }
            queue.remove().write().run();
        }
        if (starvedBytes > store.roomBytes(false)) {
            store.wantRoom(starvedBytes);
        } else {
            starvedBytes = 0;
        }
    }

    /** Drops the waiting writes, and says whether there were any. */
    boolean clear() {
        boolean any = !queue.isEmpty();
        queue.clear();
        return any;
    }
}

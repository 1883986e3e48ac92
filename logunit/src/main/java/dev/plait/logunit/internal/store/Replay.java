package dev.plait.logunit.internal.store;

import dev.plait.logunit.internal.index.MemoryIndex;
import dev.plait.logunit.internal.journal.SegmentScanner;
import dev.plait.logunit.internal.store.HeldEntries.Held;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.StreamBounds;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import lombok.RequiredArgsConstructor;

/** Builds a segment's index from its frames as the running store did: an entry is indexed once a mark passes it. */
@RequiredArgsConstructor
final class Replay implements SegmentScanner.Visitor {
    final MemoryIndex index = new MemoryIndex();

    /** The entries above the mark. */
    final Queue<Held> held =
            new PriorityQueue<>(Comparator.comparingLong(held -> held.entry().address()));

    private final IndexedSegment segment;

    long mark;
    long lastCommitMillis;

    @Override
    public void onMark(long newMark) {
        mark = Math.max(mark, newMark);
        while (!held.isEmpty() && held.element().entry().address() <= mark) {
            Held next = held.remove();
            index.add(next.entry(), next.offset(), next.length());
        }
    }

    @Override
    public void onEntry(Entry entry, int offset, int length) {
        held.add(new Held(entry, segment, offset, length));
        lastCommitMillis = Math.max(lastCommitMillis, entry.commitMillis());
    }

    @Override
    public void onBounds(String stream, StreamBounds bounds) {
        index.addBounds(stream, bounds);
    }
}

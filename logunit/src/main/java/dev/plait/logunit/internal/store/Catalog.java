package dev.plait.logunit.internal.store;

import dev.plait.logunit.internal.index.MemoryIndex;
import dev.plait.logunit.internal.journal.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The segments of the journal, in the manifest's order. It belongs to the loop, but any thread may call {@link #all}. */
final class Catalog {
    private volatile List<IndexedSegment> segments;

    /** The generation of the copy that is being written, if any. The streams do not know of it yet. */
    long awaitedGeneration = Long.MAX_VALUE;

    Catalog(List<IndexedSegment> segments) {
        this.segments = List.copyOf(segments);
    }

    /** A list that never changes. */
    List<IndexedSegment> all() {
        return segments;
    }

    IndexedSegment active() {
        return segments.get(segments.size() - 1);
    }

    /** Whether nothing about the segment's entries can change any more. */
    boolean isSettled(IndexedSegment segment) {
        return segment != active() && segment.heldEntries == 0;
    }

    void add(Segment segment) {
        IndexedSegment added = new IndexedSegment(segment);
        added.adopt(new MemoryIndex());
        segments = Stream.concat(segments.stream(), Stream.of(added)).toList();
    }

    void addCopy(IndexedSegment copy) {
        List<IndexedSegment> more = new ArrayList<>(segments);
        more.add(more.size() - 1, copy);
        segments = List.copyOf(more);
    }

    void remove(List<IndexedSegment> unneeded) {
        unneeded.forEach(segment -> segment.retired = true);
        segments = segments.stream().filter(segment -> !segment.retired).toList();
    }
}

package dev.plait.logunit.internal.store;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.disk.NumberedName;
import dev.plait.logunit.internal.index.MemoryIndex;
import dev.plait.logunit.internal.index.StreamState;
import dev.plait.logunit.internal.journal.Segment;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** A segment with what the store knows about it. The volatile fields are shared; the rest belongs to the loop. */
@RequiredArgsConstructor
final class IndexedSegment {
    static final NumberedName INDEX_FILES = new NumberedName("index-");

    /** An entry that keeps a segment alive until its stream is trimmed that far. */
    record Keeper(StreamState stream, long address) {
        boolean holds() {
            return stream.trimmedThrough() < address;
        }
    }

    final Segment segment;

    /** Null once the index is in its file. */
    volatile @Nullable MemoryIndex memory;

    /** The range of its committed entries, or zeros. Entries arrive out of order, so ranges may overlap. */
    volatile long firstAddress;

    volatile long lastAddress;

    int heldEntries;
    long indexBytes;

    @Nullable
    Keeper keeper;

    /** Whether recycling found that it must wait, although no entry keeps the segment. */
    boolean postponed;

    String indexName() {
        return INDEX_FILES.of(segment.generation());
    }

    /** The index of a segment that may still get entries. */
    MemoryIndex growingIndex() {
        return requireNonNull(memory);
    }

    void adopt(MemoryIndex index) {
        firstAddress = index.firstAddress();
        lastAddress = index.lastAddress();
        memory = index;
    }
}

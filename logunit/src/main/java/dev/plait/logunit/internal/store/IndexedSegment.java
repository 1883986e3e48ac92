package dev.plait.logunit.internal.store;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.disk.NumberedName;
import dev.plait.logunit.internal.index.MemoryIndex;
import dev.plait.logunit.internal.index.Outline;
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

    /** Null until its index has been written. */
    volatile @Nullable Outline outline;

    /** Whether it has left the catalog. */
    volatile boolean retired;

    /** The range of its committed entries, or zeros. Entries arrive out of order, so ranges may overlap. */
    volatile long firstAddress;

    volatile long lastAddress;

    /** Whether a client has read from it since the {@link Cooler} last looked. */
    volatile boolean wasRead;

    /** When it was last written or read, as far as the {@link Cooler} has seen. */
    long usedMillis;

    /** Whether its file is in the cold tier or on its way there, and so can never be a spare. */
    boolean mayBeCold;

    int heldEntries;
    long indexBytes;

    @Nullable
    Keeper keeper;

    /** Whether recycling found that it must wait, although no entry keeps the segment. */
    boolean postponed;

    /** Whether compaction has lately failed to read it. */
    boolean unreadable;

    /** Null before its first census. It belongs to the background executor. */
    @Nullable
    Usage usage;

    void noteRead() {
        if (!wasRead) {
            wasRead = true;
        }
    }

    String indexName() {
        return INDEX_FILES.of(segment.generation());
    }

    /** The index of a segment that may still get entries. */
    MemoryIndex growingIndex() {
        return requireNonNull(memory);
    }

    /** How near to where it begins a read of the range may find an entry here, as an address; 0 if it cannot find one. */
    long nearest(long after, long through, boolean backward) {
        long last = lastAddress;
        long first = firstAddress;
        if (last <= after || first > through) {
            return 0;
        }
        Outline known = outline;
        return known != null ? known.nearest(after, through, backward) : backward ? last : first;
    }

    boolean mayHold(long streamHash) {
        Outline known = outline;
        return known == null || known.mayHold(streamHash);
    }

    void adopt(MemoryIndex index) {
        firstAddress = index.firstAddress();
        lastAddress = index.lastAddress();
        memory = index;
    }
}

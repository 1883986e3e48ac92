package dev.plait.logunit.internal.store;

import java.time.Duration;
import lombok.Builder;
import lombok.Getter;
import lombok.experimental.Accessors;

/** The settings of a {@link JournalStore}. Any of them may change between two runs. */
@Getter
@Accessors(fluent = true)
@Builder(toBuilder = true)
public final class StoreOptions {
    /** What does not shrink with the heap: the newest indexes, the entries in flight and the sequencer's table. */
    private static final long OTHER_HEAP_BYTES = 192 << 20;

    /** Whether an append waits for the disk. Without that, a power loss may take the newest acknowledged entries. */
    @Builder.Default
    private final boolean sync = true;

    /** Whether other nodes have copies. Damage is then set aside and owned up to, where it would otherwise stop a start. */
    private final boolean replicated;

    /** The size to which segments grow, from 1 KiB to 512 MiB. A larger entry gets a segment that fits it. */
    @Builder.Default
    private final long segmentBytes = 16 << 20;

    /** What finished segments and indexes may take of the data directory before ordinary writes are refused, or 0. */
    private final long quotaBytes;

    /** How long a segment goes unused before it moves to the cold tier, if there is one. */
    @Builder.Default
    private final Duration coldAfter = Duration.ofDays(1);

    /** The rest between two checks of the whole log. */
    @Builder.Default
    private final Duration scrubInterval = Duration.ofDays(7);

    /** The heap for recent entries, which are read without leaving the loop. */
    @Builder.Default
    private final long cacheBytes = Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 16);

    /** The heap for the table of streams. Once it is used up, the store counts as full. */
    @Builder.Default
    private final long streamTableBytes =
            streamTableBytesOf(Runtime.getRuntime().maxMemory());

    /** Half of the heap, or less if the other half would be too small for the rest of a node. */
    static long streamTableBytesOf(long heapBytes) {
        return Math.max(heapBytes / 8, Math.min(heapBytes / 2, heapBytes - OTHER_HEAP_BYTES));
    }
}

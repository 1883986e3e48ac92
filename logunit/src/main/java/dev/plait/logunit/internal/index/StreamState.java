package dev.plait.logunit.internal.index;

import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.Trim;
import lombok.AccessLevel;
import lombok.Getter;
import lombok.RequiredArgsConstructor;
import lombok.experimental.Accessors;
import org.jspecify.annotations.Nullable;

/** What the heap knows of one stream. The loop changes it, any thread may read it, and every number only grows. */
@Accessors(fluent = true)
@RequiredArgsConstructor(access = AccessLevel.PACKAGE)
public final class StreamState {
    @Getter
    private final String name;

    @Getter
    private volatile long trimmedThrough;

    @Getter
    private volatile long tail;

    /** A bit for each generation, modulo 64, that has held an entry. A sparse stream's reads skip the others. */
    private volatile long generationBits;

    /** The loop's alone. */
    RecentEntries.@Nullable Node newest;

    /** Whether {@link LiveNames} has it among the live streams. */
    boolean listed;

    /** Whether it has it among the emptied ones. */
    boolean emptied;

    /** A trim reaches no further than its own address, or later entries would be lost as they are written. */
    public static long trimOf(Part trim, long address) {
        return Math.max(0, Math.min(trim.trimThrough(), address));
    }

    public StreamBounds bounds() {
        return new StreamBounds(trimmedThrough, tail);
    }

    public boolean mayBeIn(long generation) {
        return (generationBits & bitOf(generation)) != 0;
    }

    public void addEntry(long address, long generation) {
        raise(0, address, bitOf(generation));
    }

    /** Drops its recent entries from the cache, whose chain would pass over one that was copied in among them. */
    public void uncache() {
        newest = null;
    }

    /** What another node has to know of its trimmed entries. */
    public Trim asTrim() {
        return new Trim(name, new StreamBounds(trimmedThrough, tail <= trimmedThrough ? tail : 0));
    }

    /** Returns whether that was news. */
    public boolean learn(StreamBounds bounds) {
        boolean news = bounds.trimmedThrough() > trimmedThrough || bounds.tail() > tail;
        if (bounds.tail() > tail) {
            uncache();
        }
        raise(bounds.trimmedThrough(), bounds.tail(), 0);
        return news;
    }

    public void trim(long through) {
        raise(through, 0, 0);
    }

    public void merge(StreamSummary summary, long generation) {
        raise(
                summary.bounds().trimmedThrough(),
                summary.bounds().tail(),
                summary.lastEntry() == 0 ? 0 : bitOf(generation));
    }

    long generationBits() {
        return generationBits;
    }

    void raise(long newTrim, long newTail, long moreBits) {
        if (newTrim > trimmedThrough) {
            trimmedThrough = newTrim;
        }
        if (newTail > tail) {
            tail = newTail;
        }
        long bits = generationBits;
        if ((bits | moreBits) != bits) {
            generationBits = bits | moreBits;
        }
    }

    private static long bitOf(long generation) {
        return 1L << (generation & 63);
    }
}

package dev.plait.runtime.internal.object;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What went into a version, beyond its state.
 *
 * @param weight of all entries since the creation; the same on every reader, so that all agree on where to checkpoint
 * @param codes the last few versions of the class that have written, in the order in which each first did
 * @param foreignTime that of the last call which this view has replayed and which was made under another mutator body
 * @param storedBytes the state from which this view began, and the arguments since
 * @param heapBytes an estimate of the heap, if all of that were still live
 */
public record Ledger(
        long weight, List<Integer> codes, @Nullable Instant foreignTime, long storedBytes, long heapBytes) {
    static final Ledger EMPTY = new Ledger(0, List.of(), null, 0, 0);

    /** In a rolling deploy either version may write first, but only the one that stays goes on alone for this long. */
    private static final Duration SUCCESSION = Duration.ofHours(1);

    /** The bit of a code which says that the state is stored with a codec from the client's builder. */
    static final int REGISTERED_CODECS = 2;

    /** What an entry costs to keep and to replay, apart from its payload. */
    private static final int ENTRY_WEIGHT = 128;

    private static final int MAX_CODES = 16;

    Ledger after(int payloadBytes, int code, @Nullable Instant otherBodyTime, long stored, long heap) {
        List<Integer> writers = codes;
        if (code != 0 && !codes.contains(code)) {
            writers = new ArrayList<>(codes.subList(codes.size() < MAX_CODES ? 0 : 1, codes.size()));
            writers.add(code);
        }
        return new Ledger(
                weight + payloadBytes + ENTRY_WEIGHT,
                writers,
                otherBodyTime != null ? otherBodyTime : foreignTime,
                storedBytes + stored,
                heapBytes + heap);
    }

    /**
     * Code that replayed another body's calls may stand in for them only if it came after that body. Code that lacks a
     * writer's codecs may be able to replay all, but would store a state that the writer cannot read.
     */
    public boolean vouchesFor(int code, Instant time) {
        if (codes.stream().anyMatch(writer -> (writer & ~code & REGISTERED_CODECS) != 0)) {
            return false;
        }
        return foreignTime == null
                || (!codes.isEmpty()
                        && codes.get(codes.size() - 1) == code
                        && time.isAfter(foreignTime.plus(SUCCESSION)));
    }
}

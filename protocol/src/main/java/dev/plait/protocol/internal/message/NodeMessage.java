package dev.plait.protocol.internal.message;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.layout.Layout;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The protocol between roles. It is the same whether two roles share a node or not. */
public sealed interface NodeMessage {
    /** Goes to the sequencer. */
    sealed interface ToSequencer extends NodeMessage {}

    /** Asks for an address for each candidate. */
    record Sequence(List<Candidate> candidates) implements ToSequencer {}

    /** Every destination has synced these addresses. */
    record BatchStored(long first, long last) implements ToSequencer {}

    record AskMark(long tag) implements ToSequencer {}

    /** The answer's {@code grant} is a new writer id. */
    record OpenWriter(long tag) implements ToSequencer {}

    /** Ends a writer of this epoch, if it is one. The answer waits until the mark has passed all that it was granted. */
    record FenceWriter(long tag, long epoch, long writer) implements ToSequencer {}

    /** The answer's {@code grant} is the turn, or 0 if there is none to be had. */
    record ClaimTurn(long tag, long writer, List<KeyHash> keys, long holdNanos) implements ToSequencer {}

    record ReleaseTurn(long writer, long turn) implements ToSequencer {}

    /** The sequencer's answer to the question with this tag. */
    record Answer(long tag, long mark, long grant) implements NodeMessage {}

    /**
     * The sequencer's decisions. Those without a conflict get consecutive addresses from {@code first}, in order. A
     * candidate that has to wait for a turn is decided in a later message.
     */
    record Verdicts(long first, long commitMillis, List<Verdict> verdicts) implements NodeMessage {}

    record Mark(long mark) implements NodeMessage {}

    /** A destination's share of the batch that begins at address {@code batch}. */
    record Store(long batch, List<Entry> entries) implements NodeMessage {}

    record Stored(long batch) implements NodeMessage {}

    /** Ends the layout's epoch on the receiver. */
    record Seal(Layout layout) implements NodeMessage {}

    /** What a sealed node durably holds: everything through {@code mark}, and the {@code held} addresses above it. */
    record Sealed(long mark, List<Long> held, long lastCommitMillis) implements NodeMessage {}

    /** Begins the layout's epoch on the receiver. */
    record Install(Layout layout, long lastCommitMillis) implements NodeMessage {}

    /**
     * An entry as the sequencer sees it: keys, never data.
     *
     * @param ticket the appender's own name for it
     */
    record Candidate(long ticket, long writer, List<KeyHash> writes, long snapshot, List<KeyHash> reads, long turn) {}

    /** The decision on a candidate. It is granted unless it has a conflict or its writer is fenced. */
    record Verdict(long ticket, boolean fenced, @Nullable Conflict conflict) {
        public boolean granted() {
            return !fenced && conflict == null;
        }
    }
}

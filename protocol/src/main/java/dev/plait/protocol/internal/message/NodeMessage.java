package dev.plait.protocol.internal.message;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Guard;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Trim;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.layout.Ranges;
import dev.plait.protocol.internal.seam.Endpoint;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The protocol between roles. It is the same whether two roles share a node or not. */
public sealed interface NodeMessage {
    /** Is small, and must not wait behind entries. */
    sealed interface Urgent extends NodeMessage {}

    /** Goes to the sequencer. */
    sealed interface ToSequencer extends NodeMessage {}

    /** Asks for an address for each candidate. */
    record Sequence(List<Candidate> candidates) implements ToSequencer {}

    /** Every destination has synced these addresses. */
    record BatchStored(long first, long last) implements ToSequencer {}

    record AskMark(long tag) implements ToSequencer {}

    /** The answer's {@code grant} is a new writer id: {@code owner}, which is high bits alone, plus a count. */
    record OpenWriter(long tag, long owner) implements ToSequencer {
        public OpenWriter(long tag) {
            this(tag, 0);
        }
    }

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

    /**
     * The sequencer's heartbeat. Each time is read on one clock and only ever echoed by the other side.
     *
     * @param promisedNanos when the member sent the promise that the grant answers
     * @param grantNanos the member's lease, counted from then; 0 for none
     */
    record Renew(long sentNanos, long promisedNanos, long grantNanos) implements Urgent {}

    /** Answers the {@link Renew} of that time: no later epoch begins for a while, unless this one is sealed. */
    record Promise(long renewedNanos, long sentNanos) implements Urgent, ToSequencer {}

    /** Asks for a client's read to be answered as of the mark, from whatever shards the receiver has. */
    record PeerRead(long tag, long mark, Message request) implements NodeMessage {}

    /** The answer, which is complete for the {@code covered} shards. */
    record PeerReply(long tag, long covered, Message.Reply reply) implements NodeMessage {}

    /** Asks for the committed entries of these shards, and for the trims since an earlier answer's cursor. */
    record Fetch(long tag, long shards, long after, long through, long trimCursor) implements NodeMessage {}

    /**
     * The entries up to {@code through}. For the {@code covered} shards, all that is left out has been trimmed, and unless
     * there are {@code moreTrims}, the receiver now knows of it.
     *
     * @param resumeAfter the next place from which the sender could cover more
     */
    record Fetched(
            long tag,
            long covered,
            long through,
            long resumeAfter,
            List<Entry> entries,
            List<Trim> trims,
            long trimCursor,
            boolean moreTrims)
            implements NodeMessage {}

    /** Ends the layout's epoch on the receiver. */
    record Seal(Layout layout) implements Urgent {}

    /**
     * What a sealed node durably holds above its mark.
     *
     * @param promiseNanos the longest that any lease of the epoch may still run, as far as it knows
     */
    record Sealed(long mark, Ranges held, Trust trust, long lastCommitMillis, long promiseNanos) implements Urgent {}

    /** Whether a node still has all that it accepted in an epoch. A constant's position is its code. */
    enum Trust {
        INTACT,
        /** It cut a torn tail, which might have been its last synced write, damaged. */
        TORN,
        /** It has lost synced data. */
        DAMAGED
    }

    /** Asks a sealed node to send these of its held entries to another. */
    record Hand(NodeId to, Ranges addresses) implements Urgent {}

    /** Entries for a sealed node to hold. Once they are synced it answers the coordinator's seal again. */
    record Fill(NodeId coordinator, List<Entry> entries) implements NodeMessage {}

    /** Gives a layout that the layout store has accepted. */
    record Install(Layout layout) implements Urgent {}

    /** Gives the address of a node that the sender talks with and the receiver does not. */
    record Introduce(Endpoint address) implements Urgent {}

    /**
     * What each node tells each other, several times a second.
     *
     * @param echoNanos the {@code sentNanos} of the receiver's last presence, which proves both directions
     */
    record Presence(long sentNanos, @Nullable Long echoNanos, Condition condition) implements Urgent {}

    /**
     * How a node is doing.
     *
     * @param retired whether it will not serve {@code epoch}, or not any more
     * @param stopping whether it wants to be left out of the next epoch
     * @param reaches the nodes with which it can talk both ways
     * @param lagMillis how long its syncs take, if that has been long for some time; else 0
     * @param complete the shards that it has from the first address to the mark
     * @param quotaBytes 0 if it has no quota
     */
    record Condition(
            @Nullable UUID cluster,
            long epoch,
            boolean retired,
            boolean stopping,
            List<NodeId> reaches,
            long lagMillis,
            @Nullable String fullReason,
            long complete,
            long missingAddresses,
            long diskBytes,
            long quotaBytes,
            boolean overQuota) {}

    /**
     * An entry as the sequencer sees it: keys, never data.
     *
     * @param ticket the appender's own name for it
     */
    record Candidate(
            long ticket,
            long writer,
            List<KeyHash> writes,
            long snapshot,
            List<KeyHash> reads,
            long turn,
            List<Guard> guards) {}

    /**
     * The decision on a candidate. It is granted unless it has a conflict or its writer is fenced.
     *
     * @param previous if it is granted, the first stream that it writes has had no entry since this address
     */
    record Verdict(long ticket, boolean fenced, @Nullable Conflict conflict, long previous) {
        public boolean granted() {
            return !fenced && conflict == null;
        }
    }
}

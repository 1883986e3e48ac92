package dev.plait.protocol.internal.message;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Origin;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The protocol between a client and a node. Requests are pipelined, and a reply repeats its request's id. */
public sealed interface Message {
    /** The protocol versions that this build speaks. */
    int OLDEST_VERSION = 1;

    int NEWEST_VERSION = 1;

    /** A node sends a {@link Heartbeat} this often, so that silence means a dead connection. */
    long HEARTBEAT_NANOS = 1_000_000_000L;

    /** The answer to one request. */
    sealed interface Reply extends Message {
        long id();
    }

    /** A client's first message. It says what the client has seen, so that a store that has lost it can say so. */
    record Hello(
            int oldestVersion, int newestVersion, @Nullable UUID cluster, long epoch, long mark) implements Message {}

    /** Accepts a connection, and gives it a writer id that is good for this epoch and this connection alone. */
    record Welcome(int version, UUID cluster, long epoch, long writer, long mark) implements Message {}

    /** A node's last message on a connection. */
    record Goodbye(Farewell farewell, String reason) implements Message {}

    record Heartbeat(long mark) implements Message {}

    /** The id of its reply is the origin's sequence number. */
    record Propose(Origin origin, Proposal proposal) implements Message {}

    record ReadStream(long id, StreamRange range) implements Message {}

    record ReadEntry(long id, long address) implements Message {}

    record GetBounds(long id, String stream) implements Message {}

    record GetStatus(long id) implements Message {}

    /** Asks the sequencer for the mark. */
    record GetMark(long id) implements Message {}

    /** Ends a writer. The reply's mark is at or above everything that the writer will ever have written. */
    record Fence(long id, long epoch, long writer) implements Message {}

    record TakeTurn(long id, List<KeyHash> keys, long holdNanos) implements Message {}

    record EndTurn(long turn) implements Message {}

    record Appended(long id, long address) implements Reply {}

    record Conflicted(long id, Conflict conflict) implements Reply {}

    record PageReply(long id, StreamPage page) implements Reply {}

    record EntryReply(long id, Entry entry) implements Reply {}

    record BoundsReply(long id, StreamBounds bounds) implements Reply {}

    record StatusReply(long id, NodeStatus status) implements Reply {}

    /** Answers {@link GetMark}, {@link Fence} and {@link TakeTurn}; {@code turn} is 0 unless one was granted. */
    record MarkReply(long id, long mark, long turn) implements Reply {}

    record Trimmed(long id, long trimmedThrough) implements Reply {}

    /** The request was not carried out, and never will be. */
    record Refused(long id, Refusal refusal, String reason) implements Reply {}

    /** Why a request was refused. */
    enum Refusal {
        INVALID,
        TOO_LARGE,
        FULL,
        UNREADABLE
    }

    /** Why a node ends a connection. */
    enum Farewell {
        /** A new connection may work. */
        RETRY,
        /** The node's storage has failed; it may be back after a restart. */
        FAILED,
        /** This client cannot use this store, now or later. */
        INCOMPATIBLE
    }
}

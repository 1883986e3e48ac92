package dev.plait.protocol.internal.message;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Origin;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.seam.Endpoint;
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

    /** A client's message that is answered. */
    sealed interface Request extends Message {
        long id();
    }

    /** Comes before the hello of a client that has a token, and only under TLS. */
    record Token(String secret) implements Message {
        @Override
        public String toString() {
            return "Token";
        }
    }

    /** A client's first message. It says what the client has seen, so that a store that has lost it can say so. */
    record Hello(
            int oldestVersion, int newestVersion, @Nullable UUID cluster, long epoch, long mark) implements Message {}

    /**
     * Accepts a connection, and gives it a writer id that is good for this epoch and this connection alone.
     *
     * @param sites the cluster's nodes; empty for a node that stands alone
     */
    record Welcome(int version, UUID cluster, long epoch, long writer, long mark, List<Site> sites)
            implements Message {}

    /**
     * A node as a client needs to know it.
     *
     * @param self whether it is the one that sent the welcome, which may have been reached by another address
     * @param appender whether it is a good place to send writes
     */
    record Site(Endpoint address, long shards, boolean self, boolean appender) {}

    /**
     * The first message, each way, on a connection between nodes. It says enough for both to judge each other.
     *
     * @param run tells this process from any other that has the same identity
     * @param cluster null if the node has never been in one, nor stood alone
     * @param formed whether {@code seeds} are those of a running cluster, and not just what the node was told
     * @param established whether this process has served
     */
    record PeerHello(
            int oldestVersion,
            int newestVersion,
            Member member,
            long run,
            @Nullable UUID cluster,
            boolean formed,
            List<Endpoint> seeds,
            boolean established,
            long uptimeMillis)
            implements Message {}

    /** A message between nodes, with the epoch that it is about. */
    record Envelope(long epoch, NodeMessage body) implements Message {}

    /** A node's last message on a connection. */
    record Goodbye(Farewell farewell, String reason) implements Message {}

    record Heartbeat(long mark) implements Message {}

    /** The id of its reply is the origin's sequence number. */
    record Propose(Origin origin, Proposal proposal) implements Request {
        @Override
        public long id() {
            return origin.sequence();
        }
    }

    record ReadStream(long id, StreamRange range) implements Request {}

    record ReadEntry(long id, long address) implements Request {}

    record GetBounds(long id, String stream) implements Request {}

    /**
     * Asks for the parts of a {@linkplain Subjects subject} after an address. The answer waits until one has the cue among its
     * bytes, until the log turns out not to be whole, or until it has grown much. Every part has the empty cue.
     */
    record Follow(long id, String subject, long after, byte[] cue) implements Request {}

    /** Withdraws a {@link Follow}. It has no answer. */
    record Unfollow(long id) implements Message {}

    /** Between nodes: asks for whatever entries the other has in a committed range. */
    record ScanLog(long id, long after, long through) implements Message {}

    record StretchReply(long id, Stretch stretch) implements Reply {}

    /**
     * Asks for the first names after {@code after} that begin with the prefix, of streams that have an untrimmed entry.
     *
     * @param emptied asks instead for those of which only a trim is left. A cluster may add other trimmed ones.
     */
    record ListStreams(long id, String prefix, String after, int limit, boolean emptied) implements Request {}

    record GetStatus(long id) implements Request {}

    /** Begins to drain the node with this address or id. The reply is the status, once the layout says so. */
    record RemoveNode(long id, String node) implements Request {}

    /** Asks the sequencer for the mark. */
    record GetMark(long id) implements Request {}

    /** Ends a writer. The reply's mark is at or above everything that the writer will ever have written. */
    record Fence(long id, long epoch, long writer) implements Request {}

    record TakeTurn(long id, List<KeyHash> keys, long holdNanos) implements Request {}

    record EndTurn(long turn) implements Message {}

    /**
     * Runs a method on the node's view of the object in a stream. It changes nothing, so it is safe to repeat.
     *
     * @param at a committed address, {@link StreamRange#LATEST} or {@link #NEW_SNAPSHOT}
     */
    record Invoke(long id, String stream, long at, byte[] call) implements Request {
        /** At an address that covers what has been acknowledged in any stream, so that a transaction can stand on it. */
        public static final long NEW_SNAPSHOT = StreamRange.LATEST - 1;
    }

    record InvokeReply(long id, long at, byte[] answer) implements Reply {}

    /** The first stream that the entry has data for has no entry between {@code previous} and the address. */
    record Appended(long id, long address, long previous) implements Reply {}

    record Conflicted(long id, Conflict conflict) implements Reply {}

    record PageReply(long id, StreamPage page) implements Reply {}

    record EntryReply(long id, Entry entry) implements Reply {}

    record BoundsReply(long id, StreamBounds bounds) implements Reply {}

    /** Names in the order of {@link String#compareTo}. With {@code more}, there is at least one, and others follow. */
    record NamesReply(long id, List<String> names, boolean more) implements Reply {}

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
        /** The disk has room, but a node has reached its quota. An entry that carries a trim passes. */
        QUOTA,
        UNREADABLE,
        /** No node that is up has what was asked for, or too much is being asked. It is worth asking again. */
        UNAVAILABLE,
        /** The principal lacks the right. */
        DENIED
    }

    /** Why a node ends a connection. */
    enum Farewell {
        /** A new connection may work. */
        RETRY,
        /** The node's storage has failed; it may be back after a restart. */
        FAILED,
        /** This client cannot use this store, now or later. */
        INCOMPATIBLE,
        /** One end does not accept the other's credentials. A new connection may work once they have been replaced. */
        DENIED
    }
}

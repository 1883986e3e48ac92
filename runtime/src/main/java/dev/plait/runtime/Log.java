package dev.plait.runtime;

import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/**
 * The shared log beneath the objects: one sequence of atomic entries, each of which belongs to one or more named
 * streams. Addresses start at 1. Calls are linearizable, thread-safe, and no part of any transaction.
 *
 * <p>A stream's name is any text of 1 to 1,024 bytes. Names that begin with {@code object:} or {@code object.} belong to shared objects:
 * they can be read here, but not appended to or trimmed.
 *
 * <p>Plait implements this interface; applications should not, since it gains methods.
 */
public interface Log {
    /** Appends to one stream, and returns the entry's address once it is durable. */
    long append(String stream, byte[] data);

    /**
     * Appends one entry to all its streams or none, and returns its address once it is durable.
     *
     * @throws ConflictException if one of its conditions does not hold
     */
    long append(Append entry);

    /**
     * Appends without waiting. A thread's unconditional entries land in the order of its calls. This blocks only while
     * 2,048 writes or 64 MiB are in flight.
     */
    CompletableFuture<Long> appendAsync(Append entry);

    /**
     * Reads the entry at an address, without the parts whose streams have been trimmed past it.
     *
     * @throws TrimmedException if every one of its streams has been trimmed past it
     */
    LogEntry read(long address);

    /**
     * Reads the stream's next entries after an address, oldest first; 0 starts at the beginning. The list holds at most
     * {@code limit} entries and about 1 MiB, and is empty only at the stream's end.
     *
     * @throws TrimmedException if the stream has been trimmed beyond {@code after}
     */
    List<StreamItem> read(String stream, long after, int limit);

    /** Like {@link #read(String, long, int)}, but newest first, from before an address. Any large one starts at the tail. */
    List<StreamItem> readBackward(String stream, long before, int limit);

    /** The address of the stream's newest entry, trimmed or not, or 0 if it never had one. */
    long tail(String stream);

    /**
     * Lists the streams that have an untrimmed entry and whose names begin with a prefix, in the order of {@link
     * String#compareTo}, from after a name; "" starts at the beginning. The list holds at most {@code limit} names, 4,096
     * and about 1 MiB, and is empty only at the end. A stream that is first written or emptied during the call may or may
     * not be in it.
     */
    List<String> streams(String prefix, String after, int limit);

    /** Releases the stream's entries up to and including a committed address. It works on a full disk. */
    void trim(String stream, long through);

    /**
     * Settles a write, of an object or of this log, that ended in an {@link OutcomeUnknownException}. The answer is
     * final: the write's address, or empty if it did not happen and never will.
     *
     * @throws OutcomeUnknownException if the part of the log that would tell has been trimmed
     */
    OptionalLong outcome(String token);
}

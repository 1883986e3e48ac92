package dev.plait.runtime.internal.client;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.message.Message.InvokeReply;
import dev.plait.runtime.OutcomeUnknownException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;

/**
 * The log as the rest of the runtime sees it. It is thread-safe, and hides reconnects and server restarts until a
 * call's deadline, which is a {@link System#nanoTime} value. After {@link #close} every call fails at once.
 */
public interface LogAccess extends AutoCloseable {
    /** The deadline of a call that begins now. */
    long deadline();

    /**
     * Appends at most once. Unconditional proposals land in the order of the calls. This blocks only while too much is
     * in flight. The caller has checked the stream names, and leaves the arrays alone from now on.
     *
     * @param streamsRead the streams behind the proposal's reads, each with the address at which it was read. Where the
     *     sequencer has forgotten that far back, the client checks their tails itself, and proposes again if none moved.
     */
    Call<Outcome> append(Proposal proposal, Map<String, Long> streamsRead, long deadline);

    /** Appends a proposal that has no reads. */
    default Call<Outcome> append(Proposal proposal, long deadline) {
        return append(proposal, Map.of(), deadline);
    }

    /** The committed mark, at least as new as every write that was acknowledged, to anyone, before this call. */
    Call<Long> snapshot(long deadline);

    /**
     * Waits for a turn on the keys. It ends with the proposal that names it, with {@link #endTurn}, or by itself after
     * {@code holdNanos}, which the sequencer caps.
     */
    Call<Turn> takeTurn(List<KeyHash> keys, long holdNanos, long deadline);

    void endTurn(Turn turn);

    /** Reads one page, in one round trip. Each call is a request of its own: sharing is up to the caller. */
    Call<StreamPage> read(StreamRange range, long deadline);

    Call<Entry> read(long address, long deadline);

    Call<StreamBounds> bounds(String stream, long deadline);

    /**
     * Lists, in order, the first names after {@code after} that begin with the prefix, of streams that have an untrimmed
     * entry. "" starts at the beginning. The list may be shorter than the limit, but is empty only at the end.
     */
    Call<List<String>> list(String prefix, String after, int limit, long deadline);
    /** Has a server run a call, of at most 10 MiB, on its view of an object as of an address or the latest. */
    Call<InvokeReply> invoke(String stream, long at, byte[] call, long deadline);

    /** Waits until a {@linkplain Subjects subject} has an entry with the cue after a committed address. It may answer sooner. */
    Call<Stretch> follow(String subject, long after, byte[] cue, long deadline);

    default Call<Stretch> follow(String subject, long after, long deadline) {
        return follow(subject, after, new byte[0], deadline);
    }

    /** This and the next three are seams, so that a simulation can run whole objects from a seed. */
    default long nanos() {
        return System.nanoTime();
    }

    /** For the calling thread alone. */
    default RandomGenerator random() {
        return ThreadLocalRandom.current();
    }

    /** An interrupt ends the wait early, and stays set. */
    default void pause(long nanos) {
        LockSupport.parkNanos(nanos);
    }

    /** Hears of what is only weakly held. A simulation keeps it, since no seed decides when the collector runs. */
    default void retain(Object cached) {}

    /** The address of the write that an {@link OutcomeUnknownException} names, or empty if it will never land. */
    Call<OptionalLong> outcome(String token, long deadline);

    /**
     * Whether the stream surely has no committed entry after the address. It takes nanoseconds and never blocks. Only an
     * open, embedded store can know; false means that the caller has to read.
     */
    boolean isCurrent(long streamHash, long address);

    /** Fails what is outstanding and releases every thread and descriptor, and an embedded store. */
    @Override
    void close();
}

package dev.plait.simulator;

import java.util.ArrayList;
import java.util.List;

/** One call or transaction on lists of numbers, as its client saw it. A list is a stream, and every number is written once. */
final class Operation {
    enum Fate {
        PENDING,
        DONE,
        /** It is known to have written nothing. */
        FAILED,
        UNKNOWN
    }

    /**
     * A stream's numbers above an address, oldest first.
     *
     * @param through where the read ended, or -1 for the operation's own moment
     */
    record Read(String stream, long after, long through, List<Long> values) {}

    final int client;
    /** Positions in the order of all beginnings and ends. */
    final long began;

    long ended = Long.MAX_VALUE;
    Fate fate = Fate.PENDING;

    final List<Read> reads = new ArrayList<>();
    /** The streams to which it appends {@link #value}. */
    List<String> appends = List.of();

    long value;
    /** Its entry's address, or its snapshot; -1 if it has neither. */
    long address = -1;

    long previous;

    Throwable failure;
    /** What its token said of an unknown outcome: the address, 0 for never, or -1 if it said nothing. */
    long settledAt = -1;

    Operation(int client, long began) {
        this.client = client;
        this.began = began;
    }

    @Override
    public String toString() {
        return "client" + (client - World.FIRST_CLIENT_PLACE) + "'s operation " + began + " (" + fate + ", address "
                + address + (appends.isEmpty() ? "" : ", appends " + value + " to " + appends)
                + (reads.isEmpty() ? "" : ", read " + reads) + ")";
    }
}

package dev.plait.logunit.internal.store;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.index.Posting;
import dev.plait.logunit.internal.index.SegmentIndex;
import dev.plait.logunit.internal.index.StreamState;
import dev.plait.logunit.internal.index.StreamSummary;
import dev.plait.logunit.internal.index.StreamTable;
import dev.plait.logunit.internal.journal.FrameBuilder;
import dev.plait.protocol.internal.entry.StreamBounds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What of one segment is still needed, going by its index. Trims only grow, so it stays enough. Any thread may take one. */
final class Census {
    /** A stream, as it stood when it was counted, and the entries in which its part was trimmed. */
    private record Trimmed(StreamState stream, StreamBounds bounds, int[] entries) {}

    /** The entries that have an untrimmed part, by address. */
    final List<Posting> entries = new ArrayList<>();

    /**
     * The bounds that only this segment may record, and those of streams with trimmed parts in {@link #entries}: an emptied
     * part must never be found without the trim that hides it.
     */
    final Map<String, StreamBounds> bounds = new LinkedHashMap<>();

    private final StreamTable streams;
    private final List<Posting> all;
    private final long[] addresses;

    /** For each entry, its size less its payloads. */
    private final int[] overheads;

    /** For each entry, one of the claims that keep it. */
    private final @Nullable Claim[] keepers;

    private final List<Claim> claims = new ArrayList<>();
    private final List<Trimmed> trimmed = new ArrayList<>();

    Census(SegmentIndex index, StreamTable streams) throws IOException {
        this.streams = streams;
        all = index.find(null, 0, Long.MAX_VALUE, false, Integer.MAX_VALUE);
        addresses = all.stream().mapToLong(Posting::address).toArray();
        overheads = all.stream().mapToInt(Posting::length).toArray();
        keepers = new Claim[all.size()];
        index.shares(this::count);
        trimmed.forEach(this::explainEmptiedParts);
        for (int entry = 0; entry < keepers.length; entry++) {
            Claim keeper = keepers[entry];
            if (keeper != null) {
                keeper.bytes += overheads[entry];
                entries.add(all.get(entry));
            }
        }
    }

    private void count(StreamSummary summary, List<Posting> postings) {
        StreamState stream = requireNonNull(streams.find(summary.stream()));
        StreamBounds now = stream.bounds();
        int[] dead = new int[postings.size()];
        int count = 0;
        for (Posting posting : postings) {
            int entry = Arrays.binarySearch(addresses, posting.address());
            overheads[entry] -= posting.payloadBytes();
            if (posting.address() > now.trimmedThrough()) {
                Claim claim = new Claim(stream, posting.address(), null, posting.payloadBytes());
                keepers[entry] = claim;
                claims.add(claim);
            } else {
                dead[count++] = entry;
            }
        }
        if (count > 0) {
            trimmed.add(new Trimmed(stream, now, Arrays.copyOf(dead, count)));
        }
        if (Claim.isLastRecord(summary.bounds(), now) && carry(stream, now)) {
            claims.add(new Claim(stream, 0, summary.bounds(), FrameBuilder.recordBytes(stream.name())));
        }
    }

    private void explainEmptiedParts(Trimmed parts) {
        for (int entry : parts.entries) {
            if (keepers[entry] != null) {
                overheads[entry] +=
                        carry(parts.stream, parts.bounds) ? (int) FrameBuilder.recordBytes(parts.stream.name()) : 0;
                return;
            }
        }
    }

    /** Returns whether that takes one more record. */
    private boolean carry(StreamState stream, StreamBounds now) {
        boolean first = !bounds.containsKey(stream.name());
        bounds.merge(stream.name(), now, Census::later);
        return first;
    }

    static StreamBounds later(StreamBounds one, StreamBounds other) {
        return new StreamBounds(
                Math.max(one.trimmedThrough(), other.trimmedThrough()), Math.max(one.tail(), other.tail()));
    }

    Usage usage() {
        return Usage.of(claims, entries.size());
    }
}

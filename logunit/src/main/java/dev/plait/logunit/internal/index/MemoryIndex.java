package dev.plait.logunit.internal.index;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamBounds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The index of a segment that has no index file yet. One thread adds to it, in order of address, while others read; the
 * lock is held only for copying, never for sorting or visiting.
 */
public final class MemoryIndex implements SegmentIndex {
    private static final int[] NONE = {};

    /** One stream's share of the segment. */
    private static final class Share {
        /** Positions in the arrays below. */
        int[] entries = NONE;

        int count;
        long trimmedThrough;
        long tail;
    }

    private final Map<String, Share> streams = new LinkedHashMap<>();
    private volatile List<String> sortedNames = List.of();
    private long[] addresses = new long[64];
    private int[] offsets = new int[64];
    private int[] lengths = new int[64];
    private int count;

    public synchronized void addEntry(long address, int offset, int length) {
        if (address <= lastAddress()) {
            throw new MalformedException("address " + address + " after " + lastAddress());
        }
        if (count == addresses.length) {
            addresses = Arrays.copyOf(addresses, count + count / 2);
            offsets = Arrays.copyOf(offsets, addresses.length);
            lengths = Arrays.copyOf(lengths, addresses.length);
        }
        addresses[count] = address;
        offsets[count] = offset;
        lengths[count++] = length;
    }

    /** Records what a part of the entry that was added last does to the stream of this name. */
    public synchronized void addPart(String name, Part part) {
        Share stream = streams.computeIfAbsent(name, unused -> new Share());
        if (part.kind() == Part.Kind.TRIM) {
            stream.trimmedThrough = Math.max(stream.trimmedThrough, StreamState.trimOf(part, lastAddress()));
        } else if (stream.count == 0 || stream.entries[stream.count - 1] != count - 1) {
            if (stream.count == stream.entries.length) {
                stream.entries = Arrays.copyOf(stream.entries, stream.count + stream.count / 2 + 2);
            }
            stream.entries[stream.count++] = count - 1;
            stream.tail = Math.max(stream.tail, lastAddress());
        }
    }

    /** Records bounds that were carried here from a recycled segment. */
    public synchronized void addBounds(String name, StreamBounds bounds) {
        Share stream = streams.computeIfAbsent(name, unused -> new Share());
        stream.trimmedThrough = Math.max(stream.trimmedThrough, bounds.trimmedThrough());
        stream.tail = Math.max(stream.tail, bounds.tail());
    }

    /** The lowest address, or 0. */
    public synchronized long firstAddress() {
        return addresses[0];
    }

    /** The highest address, or 0. */
    public synchronized long lastAddress() {
        return count == 0 ? 0 : addresses[count - 1];
    }

    @Override
    public synchronized List<Posting> find(
            @Nullable String name, long after, long through, boolean backward, int limit) {
        int from = countThrough(after);
        int to = countThrough(through);
        Share stream = null;
        if (name != null) {
            stream = streams.get(name);
            if (stream == null) {
                return List.of();
            }
            from = countBelow(stream, from);
            to = countBelow(stream, to);
        }
        int found = Math.max(0, Math.min(limit, to - from));
        List<Posting> postings = new ArrayList<>(found);
        for (int i = 0; i < found; i++) {
            int nth = backward ? to - 1 - i : from + i;
            int entry = stream == null ? nth : stream.entries[nth];
            postings.add(new Posting(addresses[entry], offsets[entry], lengths[entry]));
        }
        return postings;
    }

    private int countThrough(long address) {
        int at = Arrays.binarySearch(addresses, 0, count, address);
        return at >= 0 ? at + 1 : -at - 1;
    }

    private static int countBelow(Share stream, int entry) {
        int at = Arrays.binarySearch(stream.entries, 0, stream.count, entry);
        return at >= 0 ? at : -at - 1;
    }

    @Override
    public void summaries(String from, Predicate<StreamSummary> visitor) {
        List<String> names = sortedNames();
        int at = Collections.binarySearch(names, from);
        for (String name : names.subList(at >= 0 ? at : -at - 1, names.size())) {
            if (!visitor.test(summary(name))) {
                return;
            }
        }
    }

    List<String> sortedNames() {
        List<String> names = sortedNames;
        synchronized (this) {
            if (names.size() == streams.size()) {
                return names;
            }
            names = new ArrayList<>(streams.keySet());
        }
        Collections.sort(names);
        sortedNames = names;
        return names;
    }

    synchronized StreamSummary summary(String name) {
        Share stream = requireNonNull(streams.get(name));
        long lastEntry = stream.count == 0 ? 0 : addresses[stream.entries[stream.count - 1]];
        return new StreamSummary(name, lastEntry, new StreamBounds(stream.trimmedThrough, stream.tail));
    }
}

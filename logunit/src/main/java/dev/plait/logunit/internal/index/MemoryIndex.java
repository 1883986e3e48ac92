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
 * The index of a segment that has no index file yet. One thread adds to it while others read; the lock is held only for
 * copying, never for sorting or visiting. Entries come in order of address, except for those copied from other nodes.
 */
public final class MemoryIndex implements SegmentIndex {
    private static final int[] NONE = {};

    /** One stream's share of the segment. */
    private static final class Share {
        /** Positions in the arrays below, by address. */
        int[] entries = NONE;

        int count;
        long trimmedThrough;
        long tail;
    }

    private final Map<String, Share> streams = new LinkedHashMap<>();
    private final Share all = new Share();
    private volatile List<String> sortedNames = List.of();
    private long[] addresses = new long[64];
    private int[] offsets = new int[64];
    private int[] lengths = new int[64];
    private int count;

    /** Of two copies of an entry, the later in the segment counts: it was written to replace a damaged one. */
    public synchronized void addEntry(long address, int offset, int length) {
        if (address < 1) {
            throw new MalformedException("address " + address);
        }
        if (count == addresses.length) {
            addresses = Arrays.copyOf(addresses, count + count / 2);
            offsets = Arrays.copyOf(offsets, addresses.length);
            lengths = Arrays.copyOf(lengths, addresses.length);
        }
        addresses[count] = address;
        offsets[count] = offset;
        lengths[count++] = length;
        addNewest(all);
    }

    /** Records what a part of the entry that was added last does to the stream of this name. */
    public synchronized void addPart(String name, Part part) {
        Share stream = streams.computeIfAbsent(name, unused -> new Share());
        long address = addresses[count - 1];
        if (part.kind() == Part.Kind.TRIM) {
            stream.trimmedThrough = Math.max(stream.trimmedThrough, StreamState.trimOf(part, address));
        } else {
            addNewest(stream);
            stream.tail = Math.max(stream.tail, address);
        }
    }

    private void addNewest(Share share) {
        int entry = count - 1;
        int at = countThrough(share, addresses[entry]);
        if (at > 0 && addresses[share.entries[at - 1]] == addresses[entry]) {
            if (offsets[entry] > offsets[share.entries[at - 1]]) {
                share.entries[at - 1] = entry;
            }
            return;
        }
        if (share.count == share.entries.length) {
            share.entries = Arrays.copyOf(share.entries, share.count + share.count / 2 + 2);
        }
        System.arraycopy(share.entries, at, share.entries, at + 1, share.count++ - at);
        share.entries[at] = entry;
    }

    /** Records bounds that were carried here from a recycled segment, or from another node. */
    public synchronized void addBounds(String name, StreamBounds bounds) {
        Share stream = streams.computeIfAbsent(name, unused -> new Share());
        stream.trimmedThrough = Math.max(stream.trimmedThrough, bounds.trimmedThrough());
        stream.tail = Math.max(stream.tail, bounds.tail());
    }

    /** The lowest address, or 0. */
    public synchronized long firstAddress() {
        return count == 0 ? 0 : addresses[all.entries[0]];
    }

    /** The highest address, or 0. */
    public synchronized long lastAddress() {
        return lastOf(all);
    }

    private long lastOf(Share share) {
        return share.count == 0 ? 0 : addresses[share.entries[share.count - 1]];
    }

    @Override
    public synchronized List<Posting> find(
            @Nullable String name, long after, long through, boolean backward, int limit) {
        Share stream = name == null ? all : streams.get(name);
        if (stream == null) {
            return List.of();
        }
        int from = countThrough(stream, after);
        int to = countThrough(stream, through);
        int found = Math.max(0, Math.min(limit, to - from));
        List<Posting> postings = new ArrayList<>(found);
        for (int i = 0; i < found; i++) {
            int nth = backward ? to - 1 - i : from + i;
            int entry = stream.entries[nth];
            postings.add(new Posting(addresses[entry], offsets[entry], lengths[entry]));
        }
        return postings;
    }

    private int countThrough(Share share, long address) {
        int low = address >= lastOf(share) ? share.count : 0;
        int high = share.count;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (addresses[share.entries[middle]] > address) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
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
        return new StreamSummary(name, lastOf(stream), new StreamBounds(stream.trimmedThrough, stream.tail));
    }
}

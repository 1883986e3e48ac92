package dev.plait.logunit.internal.index;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.journal.Frames;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamBounds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The index of a segment that has no index file yet. One thread adds to it while others read; the lock is held only for
 * copying, never for sorting or visiting. Entries come in order of address, except for those copied from other nodes.
 */
public final class MemoryIndex implements SegmentIndex {
    private static final int[] NONE = {};
    private static final long[] NO_EXTENTS = {};

    /** One stream's share of the segment. */
    private static final class Share {
        /** Positions in the arrays below, by address. */
        int[] entries = NONE;

        /** Beside each of a stream's entries, the offset and length of its payload. */
        long[] extents = NO_EXTENTS;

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
    private int parts;

    /** Of two copies of an entry, the later in the segment counts: it was written to replace a damaged one. */
    public void add(Entry entry, int offset, int length) {
        addEntry(entry.address(), offset, length);
        int[] payloads = Frames.payloadOffsets(entry, offset + length);
        for (int i = 0; i < payloads.length; i++) {
            addPart(entry.parts().get(i).stream(), entry.parts().get(i), payloads[i]);
        }
    }

    /** The first step of {@link #add}, for a caller that has copies of the names to share. */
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
        addNewest(all, 0);
    }

    /** Records what a part of the entry that was added last does to the stream of this name. */
    public synchronized void addPart(String name, Part part, int payloadOffset) {
        Share stream = streams.computeIfAbsent(name, unused -> new Share());
        long address = addresses[count - 1];
        if (part.kind() == Part.Kind.TRIM) {
            stream.trimmedThrough = Math.max(stream.trimmedThrough, StreamState.trimOf(part, address));
        } else {
            addNewest(stream, ((long) payloadOffset << 32) | part.payload().length);
            parts++;
            stream.tail = Math.max(stream.tail, address);
        }
    }

    private void addNewest(Share share, long extent) {
        int entry = count - 1;
        int at = countThrough(share, addresses[entry]);
        if (at == 0 || addresses[share.entries[at - 1]] != addresses[entry]) {
            makeRoom(share, at);
        } else if (offsets[entry] < offsets[share.entries[--at]]) {
            return;
        }
        share.entries[at] = entry;
        if (share != all) {
            share.extents[at] = extent;
        }
    }

    private void makeRoom(Share share, int at) {
        if (share.count == share.entries.length) {
            share.entries = Arrays.copyOf(share.entries, share.count + share.count / 2 + 2);
            share.extents = share == all ? NO_EXTENTS : Arrays.copyOf(share.extents, share.entries.length);
        }
        System.arraycopy(share.entries, at, share.entries, at + 1, share.count - at);
        if (share != all) {
            System.arraycopy(share.extents, at, share.extents, at + 1, share.count - at);
        }
        share.count++;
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
            postings.add(new Posting(
                    addresses[entry], offsets[entry], lengths[entry], stream == all ? 0 : (int) stream.extents[nth]));
        }
        return postings;
    }

    @Override
    public synchronized @Nullable Extent extentOf(String name, long address) {
        Share stream = streams.get(name);
        if (stream == null) {
            return null;
        }
        int nth = countThrough(stream, address) - 1;
        return nth < 0 || addresses[stream.entries[nth]] != address ? null : extentAt(stream, nth);
    }

    private static Extent extentAt(Share stream, int nth) {
        return new Extent((int) (stream.extents[nth] >>> 32), (int) stream.extents[nth]);
    }

    synchronized void extents(String name, ObjLongConsumer<Extent> visitor) {
        Share stream = requireNonNull(streams.get(name));
        for (int nth = 0; nth < stream.count; nth++) {
            visitor.accept(extentAt(stream, nth), addresses[stream.entries[nth]]);
        }
    }

    synchronized int parts() {
        return parts;
    }

    /** In order. */
    synchronized long[] addresses() {
        return Arrays.stream(all.entries, 0, all.count)
                .mapToLong(entry -> addresses[entry])
                .toArray();
    }

    @Override
    public void shares(BiConsumer<StreamSummary, List<Posting>> visitor) {
        for (String name : sortedNames()) {
            visitor.accept(summary(name), find(name, 0, Long.MAX_VALUE, false, Integer.MAX_VALUE));
        }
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

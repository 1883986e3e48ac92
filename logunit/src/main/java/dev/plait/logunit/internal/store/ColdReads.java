package dev.plait.logunit.internal.store;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.logunit.internal.index.Extent;
import dev.plait.logunit.internal.index.PageBuilder;
import dev.plait.logunit.internal.index.Posting;
import dev.plait.logunit.internal.index.StreamState;
import dev.plait.logunit.internal.index.StreamTable;
import dev.plait.logunit.internal.journal.Frames;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.layout.Shards;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * Reads entries from the journal. It belongs to one executor. Each read brings the list of segments as it was
 * when the read began; a retired segment is recycled only after the reader's executor has caught up with its retirement.
 */
@RequiredArgsConstructor
final class ColdReads {
    /** Records that lie this close together are fetched in one read. */
    private static final int MAX_GAP_BYTES = 8 << 10;

    private static final int MAX_SPAN_BYTES = 256 << 10;

    private static final int SCAN_ENTRIES = 4096;
    /** A scan ends once it has found this much, or has read eight times as much. */
    private static final int SCAN_BYTES = 512 << 10;

    /** Takes entries, and may block. */
    interface Sink {
        void accept(Entry entry) throws IOException;
    }

    /** An entry's record. Of two with one address, the higher rank lies later in the catalog. */
    record Place(IndexedSegment home, int rank, Posting posting) {
        long address() {
            return posting.address();
        }

        int start() {
            return posting.offset();
        }

        int end() {
            return posting.offset() + posting.length();
        }
    }

    /** Bytes of a segment, from {@code start} on. */
    private record Span(IndexedSegment home, int start, byte[] bytes) {
        boolean covers(Place place) {
            return place.home == home && place.start() >= start && place.end() <= start + bytes.length;
        }
    }

    private final String location;
    private final SegmentFiles files;
    private final StreamTable streams;
    private final WideEntries wide = new WideEntries();

    /** The entry at the address, if a segment has it. */
    Optional<Entry> entry(List<IndexedSegment> segments, long address) throws IOException {
        List<Place> places = locate(segments, null, address - 1, address, false, 1);
        return places.isEmpty() ? Optional.empty() : Optional.of(decode(fetch(places, 0), places.get(0)));
    }

    /** A page ends before a damaged entry; the read that begins at it throws {@link StoreException}. */
    StreamPage page(List<IndexedSegment> segments, StreamState stream, StreamRange range) throws IOException {
        long through = Math.min(range.through(), stream.tail());
        List<Place> places = locate(segments, stream, range.after(), through, range.backward(), range.maxEntries() + 1);
        PageBuilder page = new PageBuilder(range);
        Span span = null;
        try {
            while (page.size() < places.size() && !page.isFull()) {
                Place place = places.get(page.size());
                place.home.noteRead();
                StreamEntry part = partAlone(stream.name(), place);
                if (part == null) {
                    if (span == null || !span.covers(place)) {
                        span = fetch(places, page.size());
                    }
                    Entry entry = decode(span, place);
                    wide.note(entry, place.posting.length());
                    part = partOf(entry, stream.name(), place);
                }
                page.add(part);
            }
        } catch (StoreException | IOException e) {
            if (page.size() == 0) {
                throw e;
            }
        }
        return page.build(page.size() < places.size());
    }

    Scan scan(List<IndexedSegment> segments, long shards, long after, long through) throws IOException {
        List<Place> places = locate(segments, null, after, through, false, SCAN_ENTRIES);
        List<Entry> entries = new ArrayList<>();
        List<Long> damaged = new ArrayList<>();
        Span span = null;
        int done = 0;
        for (long bytes = 0; done < places.size() && bytes < SCAN_BYTES; done++) {
            Place place = places.get(done);
            try {
                if (span == null || !span.covers(place)) {
                    span = fetch(places, done);
                }
                Entry entry = decode(span, place);
                boolean wanted = (Shards.of(entry) & shards) != 0;
                bytes += place.posting.length() / (wanted ? 1 : 8);
                if (wanted) {
                    entries.add(entry);
                }
            } catch (StoreException e) {
                if (isNeeded(place)) {
                    damaged.add(place.address());
                }
            }
        }
        boolean whole = done == places.size() && done < SCAN_ENTRIES;
        return new Scan(entries, whole ? through : places.get(done - 1).address(), damaged);
    }

    /** Gives each entry at these places, which are in order, once. Damage is passed over only if it has been repaired. */
    void readEach(List<IndexedSegment> segments, List<Place> places, Sink sink) throws IOException {
        Span span = null;
        long previous = 0;
        for (int i = 0; i < places.size(); i++) {
            Place place = places.get(i);
            Entry entry;
            try {
                if (span == null || !span.covers(place)) {
                    span = fetch(places, i);
                }
                entry = decode(span, place);
            } catch (StoreException | IOException e) {
                if (isReplaced(segments, place)) {
                    continue;
                }
                throw new CompactionWork.UnreadableSource(place.home, e);
            }
            if (entry.address() != previous) {
                previous = entry.address();
                sink.accept(entry);
            }
        }
    }

    private boolean isReplaced(List<IndexedSegment> segments, Place place) {
        try {
            return locate(segments, null, place.address() - 1, place.address(), false, 1).stream()
                    .anyMatch(newest -> newest.home != place.home);
        } catch (StoreException | IOException e) {
            return false;
        }
    }

    /** Whether a stream has an untrimmed entry here, going by the index alone. */
    private boolean isNeeded(Place place) throws IOException {
        long address = place.address();
        return files.query(place.home, index -> {
            Set<String> candidates = new LinkedHashSet<>();
            index.summaries("", summary -> {
                if (summary.lastEntry() >= address
                        && requireNonNull(streams.find(summary.stream())).trimmedThrough() < address) {
                    candidates.add(summary.stream());
                }
                return true;
            });
            for (String stream : candidates) {
                if (!index.find(stream, address - 1, address, false, 1).isEmpty()) {
                    return true;
                }
            }
            return false;
        });
    }

    /** Of two copies of an entry the newer is found, since it was written to replace the other. */
    private List<Place> locate(
            List<IndexedSegment> segments,
            @Nullable StreamState stream,
            long after,
            long through,
            boolean backward,
            int limit)
            throws IOException {
        record Candidate(IndexedSegment segment, int rank, long nearest) {}
        int sign = backward ? -1 : 1;
        List<Candidate> candidates = new ArrayList<>();
        long hash = stream == null ? 0 : KeyHash.hashStream(stream.name());
        for (IndexedSegment segment : segments) {
            if (stream == null || (stream.mayBeIn(segment.segment.generation()) && segment.mayHold(hash))) {
                long nearest = segment.nearest(after, through, backward);
                if (nearest != 0) {
                    candidates.add(new Candidate(segment, candidates.size(), sign * nearest));
                }
            }
        }
        candidates.sort(Comparator.comparingLong(Candidate::nearest));
        String name = stream == null ? null : stream.name();
        List<Place> places = new ArrayList<>();
        for (Candidate candidate : candidates) {
            if (places.size() == limit
                    && candidate.nearest > sign * places.get(limit - 1).address()) {
                break;
            }
            for (Posting posting :
                    files.query(candidate.segment, index -> index.find(name, after, through, backward, limit))) {
                places.add(new Place(candidate.segment, candidate.rank, posting));
            }
            places.sort(Comparator.<Place>comparingLong(place -> sign * place.address())
                    .thenComparingLong(place -> -place.rank));
            int kept = 0;
            for (int i = 0; i < places.size() && kept < limit; i++) {
                if (kept == 0 || places.get(kept - 1).address() != places.get(i).address()) {
                    places.set(kept++, places.get(i));
                }
            }
            places.subList(kept, places.size()).clear();
        }
        return places;
    }

    /** Reads the record at {@code index}, and as many of the next as lie close by. */
    private Span fetch(List<Place> places, int index) throws IOException {
        Place first = places.get(index);
        int start = first.start();
        int end = first.end();
        for (Place next : places.subList(index + 1, places.size())) {
            int wider = Math.max(end, next.end()) - Math.min(start, next.start());
            int gap = wider - (end - start) - next.posting.length();
            if (next.home != first.home || gap > MAX_GAP_BYTES || wider > MAX_SPAN_BYTES) {
                break;
            }
            start = Math.min(start, next.start());
            end = start + wider;
        }
        DiskFile file = files.file(first.home.segment.fileName());
        try {
            return new Span(first.home, start, file.read(start, end - start));
        } catch (IOException e) {
            if (end - start > first.posting.length()) {
                return fetch(List.of(first), 0);
            }
            throw damaged(
                    first, e instanceof EOFException ? "been cut off" : "failed to be read (" + e.getMessage() + ")");
        }
    }

    private Entry decode(Span span, Place place) {
        try {
            Entry entry = Frames.entry(
                    span.bytes, place.start() - span.start, place.posting.length(), place.home.segment, place.start());
            if (entry.address() != place.address()) {
                throw new MalformedException("address " + entry.address());
            }
            return entry;
        } catch (MalformedException e) {
            throw damaged(place, e.getMessage());
        }
    }

    /** Returns null where the whole record has to be read, which also says what is wrong with it. */
    private @Nullable StreamEntry partAlone(String stream, Place place) {
        WideEntries.Known known = wide.find(place.address());
        if (known == null) {
            return null;
        }
        try {
            Optional<Extent> extent =
                    files.query(place.home, index -> Optional.ofNullable(index.extentOf(stream, place.address())));
            DiskFile file = files.file(place.home.segment.fileName());
            return extent.isEmpty()
                    ? null
                    : known.vouchFor(
                            stream,
                            file.read(extent.get().offset(), extent.get().length()));
        } catch (IOException e) {
            return null;
        }
    }

    private StreamEntry partOf(Entry entry, String stream, Place place) {
        for (Part part : entry.parts()) {
            if (part.kind() == Part.Kind.DATA && part.stream().equals(stream)) {
                return new StreamEntry(entry.address(), entry.origin(), entry.commitMillis(), part.payload());
            }
        }
        throw damaged(place, "no part for the stream");
    }

    private StoreException damaged(Place place, @Nullable String flaw) {
        return StoreException.damaged(
                location,
                "the entry at address " + place.address() + " (" + place.home.segment.fileName() + ", byte "
                        + place.start() + ") has " + flaw,
                place.address());
    }
}

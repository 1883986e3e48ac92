package dev.plait.logunit.internal.store;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.index.MemoryIndex;
import dev.plait.logunit.internal.index.StreamState;
import dev.plait.logunit.internal.index.StreamTable;
import dev.plait.logunit.internal.journal.CopyWriter;
import dev.plait.logunit.internal.journal.Segment;
import dev.plait.logunit.internal.store.ColdReads.Place;
import dev.plait.logunit.internal.store.CompactionPolicy.Source;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamBounds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The blocking steps of one compaction, for the background executor. No segment is retired while one runs. */
final class CompactionWork implements AutoCloseable {
    /** Other chores get their turn after so many. */
    private static final int CENSUSES_PER_SURVEY = 24;

    /**
     * What to copy, which may be nothing.
     *
     * @param spareBytes the size of the spare file to copy into, or 0 for a new file
     */
    record Plan(List<IndexedSegment> sources, int spareBytes) {}

    /** A segment that is written and synced, with the streams that have live entries in it. */
    record Copy(IndexedSegment segment, Set<StreamState> streams) {}

    /** A segment cannot be copied, because something in it that is needed cannot be read. */
    static final class UnreadableSource extends IOException {
        final transient IndexedSegment segment;

        UnreadableSource(IndexedSegment segment, Exception cause) {
            super(cause.getMessage(), cause);
            this.segment = segment;
        }
    }

    private final Disk disk;
    private final StreamTable streams;
    private final SegmentFiles files;

    CompactionWork(Disk disk, StreamTable streams, SegmentFiles.Listener onBadIndex) {
        this.disk = disk;
        this.streams = streams;
        this.files = new SegmentFiles(disk, onBadIndex);
    }

    /** Plans by estimates, and counts what it would choose until the plan stands. Empty means that it has to go on later. */
    Optional<Plan> survey(List<IndexedSegment> segments, Function<List<Source>, Plan> choose) throws IOException {
        Set<IndexedSegment> counted = new LinkedHashSet<>();
        List<IndexedSegment> uncertain =
                segments.stream().filter(segment -> segment.usage == null).toList();
        while (true) {
            for (IndexedSegment segment : uncertain) {
                if (counted.size() == CENSUSES_PER_SURVEY) {
                    return Optional.empty();
                }
                segment.usage = census(segment).usage();
                counted.add(segment);
            }
            Plan plan =
                    choose.apply(segments.stream().map(CompactionWork::estimate).toList());
            uncertain = plan.sources.stream()
                    .filter(segment -> !counted.contains(segment))
                    .toList();
            if (uncertain.isEmpty()) {
                return Optional.of(plan);
            }
        }
    }

    private static Source estimate(IndexedSegment segment) {
        Usage usage = requireNonNull(segment.usage);
        long bytes = usage.estimatedBytes();
        return new Source(segment, bytes, (int) (usage.entries() * bytes / Math.max(1, usage.countedBytes())));
    }

    private Census census(IndexedSegment segment) throws UnreadableSource {
        try {
            return files.query(segment, index -> new Census(index, streams));
        } catch (IOException | StoreException e) {
            throw new UnreadableSource(segment, e);
        }
    }

    /** Writes the live entries of the sources to the target, in order and without their trimmed payloads. */
    Copy copy(List<IndexedSegment> journal, List<IndexedSegment> sources, Segment target, long mark)
            throws IOException {
        Map<String, StreamBounds> bounds = new LinkedHashMap<>();
        List<Place> places = new ArrayList<>();
        for (IndexedSegment source : sources) {
            Census census = census(source);
            census.bounds.forEach((stream, more) -> bounds.merge(stream, more, Census::later));
            census.entries.forEach(posting -> places.add(new Place(source, 0, posting)));
        }
        places.sort(Comparator.comparingLong(Place::address));
        MemoryIndex index = new MemoryIndex();
        Set<StreamState> live = new LinkedHashSet<>();
        CopyWriter.write(disk, target, mark, out -> {
            // The bounds go first, so that whatever damage spares of the segment has them.
            for (Map.Entry<String, StreamBounds> stream : bounds.entrySet()) {
                out.add(stream.getKey(), stream.getValue());
                index.addBounds(stream.getKey(), stream.getValue());
            }
            new ColdReads(disk.location(), files, streams).readEach(journal, places, entry -> {
                Entry kept = withoutTrimmedPayloads(entry, bounds, live);
                int offset = out.add(kept);
                index.add(kept, offset, out.position() - offset);
            });
        });
        IndexedSegment copy = new IndexedSegment(target);
        copy.adopt(index);
        return new Copy(copy, live);
    }

    /** A trimmed part keeps its name, from which the entry's shards and the stream's tail follow. */
    private Entry withoutTrimmedPayloads(Entry entry, Map<String, StreamBounds> bounds, Set<StreamState> live) {
        List<Part> parts = new ArrayList<>(entry.parts().size());
        for (Part part : entry.parts()) {
            StreamBounds known = bounds.get(part.stream());
            if (part.kind() == Part.Kind.TRIM) {
                parts.add(part);
            } else if (known != null && known.trimmedThrough() >= entry.address()) {
                parts.add(Part.data(part.stream(), new byte[0]));
            } else {
                parts.add(part);
                live.add(requireNonNull(streams.find(part.stream())));
            }
        }
        return new Entry(entry.address(), entry.origin(), entry.commitMillis(), parts);
    }

    @Override
    public void close() {
        files.close();
    }
}

package dev.plait.logunit.internal.store;

import dev.plait.logunit.internal.disk.AtomicFiles;
import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.logunit.internal.disk.DiskFullException;
import dev.plait.logunit.internal.index.IndexFile;
import dev.plait.logunit.internal.index.SegmentIndex;
import dev.plait.logunit.internal.index.StreamTable;
import dev.plait.logunit.internal.journal.JournalRecovery;
import dev.plait.logunit.internal.journal.Manifest;
import dev.plait.logunit.internal.journal.Segment;
import dev.plait.logunit.internal.journal.SegmentSizes;
import dev.plait.protocol.internal.bytes.MalformedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import lombok.extern.slf4j.Slf4j;

/**
 * Rebuilds the store's state from its directory. It blocks.
 *
 * <p>The stream table comes from its snapshot, then from the index files of later segments, then from replaying the
 * segments that have no usable index file. Each source can stand in for the one before it, only more slowly.
 */
@Slf4j
final class Recovery {
    final StreamTable streams = new StreamTable();
    final HeldEntries held = new HeldEntries();
    final List<IndexedSegment> segments = new ArrayList<>();

    /** The first generation that the snapshot does not cover. */
    long snapshotGeneration;

    long snapshotBytes;

    private final DataDirectory directory;
    private final Disk disk;

    private final JournalRecovery journal;
    private boolean lostFrames;

    /** The journal's state. Held entries at or below its mark are left for the caller to commit. */
    final Manifest manifest;

    static Recovery of(DataDirectory directory, SegmentSizes sizes, boolean replicated) throws IOException {
        Recovery recovery = new Recovery(directory, sizes, replicated);
        // The snapshot may have told it of trims that the journal no longer has, and that it has to be told again.
        return recovery.lostFrames ? of(directory, sizes, replicated) : recovery;
    }

    private Recovery(DataDirectory directory, SegmentSizes sizes, boolean replicated) throws IOException {
        this.directory = directory;
        this.disk = directory.disk();
        this.journal = new JournalRecovery(
                disk, directory.manifestCell(), directory.salt(), sizes, replicated ? this::beforeLoss : null);
        this.manifest = run(journal.manifest());
    }

    private void beforeLoss(Segment segment) throws IOException {
        lostFrames = true;
        disk.delete(Indexer.SNAPSHOT);
        disk.delete(IndexedSegment.INDEX_FILES.of(segment.generation()));
        disk.sync();
    }

    private Manifest run(Manifest manifest) throws IOException {
        Set<Long> indexed = sweepIndexFiles(manifest);
        readSnapshot();
        for (Segment segment :
                manifest.segments().subList(0, manifest.segments().size() - 1)) {
            IndexedSegment finished = new IndexedSegment(segment);
            segments.add(finished);
            if (!indexed.contains(segment.generation()) || !readIndex(finished)) {
                replay(finished, manifest);
                writeIndex(finished);
            }
        }
        IndexedSegment active = new IndexedSegment(manifest.active());
        segments.add(active);
        Replay tail = replay(active, manifest);
        return new Manifest(
                tail.mark,
                Math.max(manifest.lastCommitMillis(), tail.lastCommitMillis),
                journal.manifest().holdings(),
                manifest.lastGeneration(),
                manifest.workspace(),
                manifest.segments());
    }

    /** Deletes the index files of recycled segments, and returns the generations of the others. */
    private Set<Long> sweepIndexFiles(Manifest manifest) throws IOException {
        AtomicFiles.deleteDrafts(disk, IndexedSegment.INDEX_FILES.prefix());
        Set<Long> live =
                manifest.segments().stream().map(Segment::generation).collect(Collectors.toCollection(TreeSet::new));
        Set<Long> indexed = new LinkedHashSet<>();
        for (long generation : IndexedSegment.INDEX_FILES.list(disk)) {
            if (live.contains(generation)) {
                indexed.add(generation);
            } else {
                disk.delete(IndexedSegment.INDEX_FILES.of(generation));
            }
        }
        return indexed;
    }

    private void readSnapshot() throws IOException {
        if (!disk.list().contains(Indexer.SNAPSHOT)) {
            return;
        }
        try (DiskFile file = disk.open(Indexer.SNAPSHOT)) {
            snapshotGeneration = streams.read(file, directory.salt());
            snapshotBytes = file.size();
        } catch (IOException | MalformedException e) {
            log.warn("Rebuilding {} in {}: {}", Indexer.SNAPSHOT, disk.location(), e.getMessage());
        }
    }

    private boolean readIndex(IndexedSegment segment) {
        try (DiskFile file = disk.open(segment.indexName())) {
            IndexFile index = new IndexFile(file, segment.segment.tag());
            if (segment.segment.generation() >= snapshotGeneration) {
                mergeStreams(index, segment);
            }
            segment.outline = index.readOutline();
            segment.firstAddress = index.firstAddress();
            segment.lastAddress = index.lastAddress();
            segment.indexBytes = index.bytes();
            return true;
        } catch (IOException | MalformedException e) {
            log.warn("Rebuilding {} in {}: {}", segment.indexName(), disk.location(), e.getMessage());
            return false;
        }
    }

    private Replay replay(IndexedSegment indexed, Manifest manifest) throws IOException {
        Segment segment = indexed.segment;
        Replay replay = new Replay(indexed);
        try {
            if (segment == manifest.active()) {
                journal.recoverActive(replay);
            } else {
                journal.recoverFinished(segment, replay);
            }
            replay.onMark(manifest.mark());
        } catch (MalformedException e) {
            throw StoreException.damaged(disk.location(), segment.fileName() + " has " + e.getMessage());
        }
        indexed.adopt(replay.index);
        mergeStreams(replay.index, indexed);
        replay.held.forEach(held::add);
        return replay;
    }

    private void mergeStreams(SegmentIndex index, IndexedSegment segment) throws IOException {
        index.summaries("", summary -> {
            streams.findOrAdd(summary.stream()).merge(summary, segment.segment.generation());
            return true;
        });
    }

    /** If every index file is gone, the heap could not hold all their replacements until the store runs. */
    private void writeIndex(IndexedSegment segment) throws IOException {
        if (segment.heldEntries == 0) {
            try {
                segment.indexBytes = Indexer.writeIndex(disk, segment, segment.growingIndex());
                segment.memory = null;
            } catch (DiskFullException e) {
                log.debug("No space for {} yet", segment.indexName(), e);
            }
        }
    }
}

package dev.plait.logunit.internal.store;

import dev.plait.logunit.internal.disk.AtomicFiles;
import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.index.IndexFile;
import dev.plait.logunit.internal.index.MemoryIndex;
import dev.plait.logunit.internal.index.StreamTable;
import dev.plait.logunit.internal.journal.Journal;
import java.io.IOException;
import lombok.extern.slf4j.Slf4j;

/**
 * Moves the indexes of settled segments from the heap to files, and takes snapshots of the stream table. It belongs to
 * the loop and does one thing at a time. A file appears only after the mark that it reflects is durable.
 */
@Slf4j
final class Indexer {
    static final String SNAPSHOT = IndexedSegment.INDEX_FILES.prefix() + "streams";

    private static final long RETRY_NANOS = 2_000_000_000;

    private final Disk disk;
    private final long salt;
    private final Journal journal;
    private final Catalog catalog;
    private final StreamTable streams;
    private final Chores chores;

    private long snapshotGeneration;
    private long snapshotBytes;
    private boolean busy;

    Indexer(DataDirectory directory, Recovery recovered, Journal journal, Catalog catalog, Chores chores) {
        this.disk = directory.disk();
        this.salt = directory.salt();
        this.journal = journal;
        this.catalog = catalog;
        this.streams = recovered.streams;
        this.chores = chores;
        this.snapshotGeneration = recovered.snapshotGeneration;
        this.snapshotBytes = recovered.snapshotBytes;
    }

    /** Returns the file's size. It blocks. */
    static long writeIndex(Disk disk, IndexedSegment segment, MemoryIndex index) throws IOException {
        return AtomicFiles.write(
                disk,
                segment.indexName(),
                file -> segment.outline = IndexFile.write(index, file, segment.segment.tag()));
    }

    long diskBytes() {
        return snapshotBytes
                + catalog.all().stream()
                        .mapToLong(segment -> segment.indexBytes)
                        .sum();
    }

    /** Starts whatever is due. */
    void poke() {
        if (busy || chores.stopped()) {
            return;
        }
        for (IndexedSegment segment : catalog.all()) {
            MemoryIndex index = segment.memory;
            if (index != null && catalog.isSettled(segment)) {
                index(segment, index);
                return;
            }
        }
        // A copy has a later generation than the segment being written, so the order of the catalog does not tell.
        long firstOpen = catalog.all().stream()
                .filter(segment -> !catalog.isSettled(segment))
                .mapToLong(segment -> segment.segment.generation())
                .reduce(catalog.awaitedGeneration, Math::min);
        long uncoveredBytes = 0;
        for (IndexedSegment segment : catalog.all()) {
            long generation = segment.segment.generation();
            uncoveredBytes += generation >= snapshotGeneration && generation < firstOpen ? segment.indexBytes : 0;
        }
        // So a start reads about three snapshots' worth, and snapshots add at most half to index writes.
        if (uncoveredBytes > 2 * snapshotBytes) {
            snapshot(firstOpen);
        }
    }

    private void index(IndexedSegment segment, MemoryIndex index) {
        busy = true;
        journal.checkpoint(() -> chores.run(
                () -> writeIndex(disk, segment, index),
                bytes -> {
                    segment.indexBytes = bytes;
                    segment.memory = null;
                    if (segment.retired) {
                        chores.delete(disk, segment.indexName(), () -> {});
                    }
                    next();
                },
                this::retryLater));
    }

    private void snapshot(long generation) {
        busy = true;
        chores.run(
                () -> AtomicFiles.draft(disk, SNAPSHOT, file -> streams.write(file, salt, generation, chores::stopped)),
                bytes -> journal.checkpoint(() -> publishSnapshot(generation, bytes)),
                this::retryLater);
    }

    private void publishSnapshot(long generation, long bytes) {
        chores.run(
                () -> {
                    AtomicFiles.publish(disk, SNAPSHOT);
                    return bytes;
                },
                published -> {
                    snapshotGeneration = generation;
                    snapshotBytes = published;
                    next();
                },
                this::retryLater);
    }

    private void retryLater(IOException e) {
        log.debug("An index in {} stays on the heap for now", disk.location(), e);
        chores.later(RETRY_NANOS, this::next);
    }

    private void next() {
        busy = false;
        poke();
    }
}

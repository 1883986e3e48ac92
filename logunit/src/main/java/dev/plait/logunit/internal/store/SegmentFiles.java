package dev.plait.logunit.internal.store;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.logunit.internal.index.IndexFile;
import dev.plait.logunit.internal.index.MemoryIndex;
import dev.plait.logunit.internal.index.SegmentIndex;
import dev.plait.logunit.internal.journal.SegmentScanner;
import dev.plait.protocol.internal.bytes.MalformedException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;

/**
 * One thread's access to segments and their indexes. It keeps the files that it used last open, and rebuilds an index
 * file that turns out to be damaged or missing. Calls block.
 */
@Slf4j
@RequiredArgsConstructor
final class SegmentFiles implements AutoCloseable {
    private static final int MAX_OPEN_FILES = 64;

    /** A question to an index. It is asked again if the index has to be rebuilt. */
    interface Query<T> {
        T ask(SegmentIndex index) throws IOException;
    }

    /** Hears what became of a damaged index, on the thread that met it. */
    interface Listener {
        void onRebuilt();

        /** The segment is damaged too. */
        void onRuined(IndexedSegment segment, StoreException damage) throws IOException;
    }

    private final Disk disk;
    private final Listener listener;
    private final Map<String, DiskFile> open = new LinkedHashMap<>(16, 0.75f, true);

    /** Throws {@link StoreException} if the segment itself is damaged too. */
    <T> T query(IndexedSegment segment, Query<T> query) throws IOException {
        MemoryIndex memory = segment.memory;
        if (memory != null) {
            return query.ask(memory);
        }
        try {
            return query.ask(new IndexFile(file(segment.indexName()), segment.segment.tag()));
        } catch (IOException | MalformedException e) {
            log.warn("Rebuilding {} in {}: {}", segment.indexName(), disk.location(), e.getMessage());
            close(segment.indexName());
            return query.ask(rebuild(segment));
        }
    }

    private MemoryIndex rebuild(IndexedSegment segment) throws IOException {
        Replay replay = new Replay(segment);
        try {
            SegmentScanner.scanFinished(file(segment.segment.fileName()), segment.segment, replay);
            // The segment had an index file, so all its entries are committed.
            replay.onMark(Long.MAX_VALUE);
        } catch (MalformedException e) {
            StoreException damage =
                    StoreException.damaged(disk.location(), segment.segment.fileName() + " has " + e.getMessage());
            listener.onRuined(segment, damage);
            throw damage;
        }
        segment.adopt(replay.index);
        listener.onRebuilt();
        return replay.index;
    }

    DiskFile file(String name) throws IOException {
        DiskFile file = open.get(name);
        if (file == null) {
            if (open.size() == MAX_OPEN_FILES) {
                close(open.keySet().iterator().next());
            }
            file = disk.open(name);
            open.put(name, file);
        }
        return file;
    }

    /** An open descriptor would keep a deleted file's space in use. */
    void forget(IndexedSegment segment) {
        close(segment.segment.fileName());
        close(segment.indexName());
    }

    private void close(String name) {
        DiskFile file = open.remove(name);
        if (file != null) {
            file.close();
        }
    }

    @Override
    public void close() {
        open.values().forEach(DiskFile::close);
        open.clear();
    }
}

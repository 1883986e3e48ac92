package dev.plait.logunit.internal.store;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.logunit.internal.index.Extent;
import dev.plait.logunit.internal.index.IndexFile;
import dev.plait.logunit.internal.index.MemoryIndex;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.local.Slices;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * Reads slices on the callers' threads: one block of an index, and then the bytes. Nothing is cached but open files.
 * Those are its own, since an interrupt closes a file under everyone who shares it; any failure has them opened anew.
 */
@Slf4j
final class JournalSlices implements Slices {
    /** A segment's file and, unless its index was still on the heap, its index file. */
    private record Handle(
            DiskFile journal,
            @Nullable DiskFile indexFile,
            @Nullable IndexFile index) {
        void close() {
            journal.close();
            if (indexFile != null) {
                indexFile.close();
            }
        }
    }

    private final Disk disk;
    private final Catalog catalog;
    private final Map<IndexedSegment, Handle> handles = new ConcurrentHashMap<>();
    private volatile AddressMap addresses = new AddressMap(List.of());

    // Guarded by this, as are changes to the handles.
    private final Set<IndexedSegment> oldestFirst = new LinkedHashSet<>();
    private boolean closed;

    JournalSlices(Disk disk, Catalog catalog) {
        this.disk = disk;
        this.catalog = catalog;
    }

    @Override
    public byte @Nullable [] read(String stream, long address, int offset, int length) {
        if (offset < 0 || length < 0) {
            return null;
        }
        List<IndexedSegment> candidates = addresses().at(address);
        for (IndexedSegment segment : candidates) {
            if (candidates.size() == 1 || segment.mayHold(KeyHash.hashStream(stream))) {
                byte[] slice = readFrom(segment, stream, address, offset, length);
                if (slice != null) {
                    segment.noteRead();
                    return slice;
                }
            }
        }
        return null;
    }

    private AddressMap addresses() {
        AddressMap known = addresses;
        return known.segments == catalog.all() ? known : refreshAddresses();
    }

    private synchronized AddressMap refreshAddresses() {
        List<IndexedSegment> segments = catalog.all();
        AddressMap known = addresses;
        if (known.segments != segments) {
            known = new AddressMap(segments);
            addresses = known;
        }
        return known;
    }

    private byte @Nullable [] readFrom(IndexedSegment segment, String stream, long address, int offset, int length) {
        MemoryIndex memory = segment.memory;
        Handle handle = handles.get(segment);
        try {
            if (handle == null || (memory == null && handle.index == null)) {
                handle = open(segment, memory == null);
            }
            if (handle == null) {
                return null;
            }
            Extent payload = (memory != null ? memory : requireNonNull(handle.index)).extentOf(stream, address);
            return payload == null || length > payload.length() - offset
                    ? null
                    : handle.journal.read((long) payload.offset() + offset, length);
        } catch (IOException | RuntimeException e) {
            log.debug("No slice from {}", segment.segment.fileName(), e);
            discard(segment, handle);
            return null;
        }
    }

    private synchronized @Nullable Handle open(IndexedSegment segment, boolean withIndex) throws IOException {
        if (closed || segment.retired) {
            return null;
        }
        Handle handle = handles.get(segment);
        if (handle != null && (!withIndex || handle.index != null)) {
            return handle;
        }
        forget(segment);
        if (!oldestFirst.isEmpty() && 2 * (oldestFirst.size() + 1) > disk.filesToSpare()) {
            forget(oldestFirst.iterator().next());
        }
        DiskFile journal = disk.open(segment.segment.fileName());
        DiskFile indexFile = null;
        try {
            indexFile = withIndex ? disk.open(segment.indexName()) : null;
            handle = new Handle(
                    journal, indexFile, indexFile == null ? null : new IndexFile(indexFile, segment.segment.tag()));
        } catch (IOException | RuntimeException e) {
            new Handle(journal, indexFile, null).close();
            throw e;
        }
        handles.put(segment, handle);
        oldestFirst.add(segment);
        return handle;
    }

    /** Another thread may have replaced the handle already. */
    private synchronized void discard(IndexedSegment segment, @Nullable Handle failed) {
        if (failed != null && failed.equals(handles.get(segment))) {
            forget(segment);
        }
    }

    synchronized void forget(IndexedSegment segment) {
        oldestFirst.remove(segment);
        Handle handle = handles.remove(segment);
        if (handle != null) {
            handle.close();
        }
    }

    synchronized void close() {
        closed = true;
        List.copyOf(oldestFirst).forEach(this::forget);
    }
}

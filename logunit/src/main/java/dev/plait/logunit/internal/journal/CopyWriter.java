package dev.plait.logunit.internal.journal;

import dev.plait.logunit.internal.disk.AtomicFiles;
import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.StreamBounds;
import java.io.IOException;
import lombok.AccessLevel;
import lombok.RequiredArgsConstructor;

/**
 * Writes a whole segment of copies, beside the journal's own writing and in the same format. Nothing counts until the
 * manifest names the segment, so a crash leaves only a spare file. It blocks.
 */
@RequiredArgsConstructor(access = AccessLevel.PRIVATE)
public final class CopyWriter {
    private static final int FRAME_BYTES = 256 << 10;

    /** A sync of the whole file at once would hold up the journal's own syncs. */
    private static final int SYNC_BYTES = 4 << 20;

    /** Adds the records. */
    public interface Filler {
        void fill(CopyWriter out) throws IOException;
    }

    private final DiskFile file;
    private final Segment segment;
    private final long mark;
    private final FrameBuilder frame = new FrameBuilder(0);
    private int syncedBytes;

    /** Fills and syncs a segment from {@link Journal#beginCopy}. The mark is at or above all its entries. */
    public static void write(Disk disk, Segment segment, long mark, Filler filler) throws IOException {
        if (segment.capacity == 0) {
            AtomicFiles.write(disk, segment.fileName(), file -> new CopyWriter(file, segment, mark).run(filler));
        } else {
            try (DiskFile file = disk.open(segment.fileName())) {
                new CopyWriter(file, segment, mark).run(filler);
                file.sync();
            }
        }
        segment.capacity = Math.max(segment.capacity, segment.end);
    }

    /** The most that so many bytes of records take with their frames. */
    public static long costOf(long recordBytes) {
        return recordBytes + (recordBytes / FRAME_BYTES + 1) * Frames.HEADER_BYTES;
    }

    private void run(Filler filler) throws IOException {
        filler.fill(this);
        if (frame.size() > Frames.HEADER_BYTES) {
            endFrame();
        }
    }

    /** Where the next record goes, or the last one ended. */
    public int position() {
        return segment.end + frame.size();
    }

    /** Returns the record's offset. */
    public int add(Entry entry) throws IOException {
        endFrameIfFull();
        int offset = position();
        frame.add(entry);
        return offset;
    }

    public void add(String stream, StreamBounds bounds) throws IOException {
        endFrameIfFull();
        frame.add(stream, bounds);
    }

    private void endFrameIfFull() throws IOException {
        if (frame.size() >= Frames.HEADER_BYTES + FRAME_BYTES) {
            endFrame();
        }
    }

    private void endFrame() throws IOException {
        Frames.stamp(frame.array(), frame.size(), segment.tag(), segment.end, mark, syncedBytes);
        file.write(segment.end, frame.array(), 0, frame.size());
        segment.end = Math.addExact(segment.end, frame.size());
        frame.clear();
        if (segment.end - syncedBytes >= SYNC_BYTES) {
            file.sync();
            syncedBytes = segment.end;
        }
    }
}

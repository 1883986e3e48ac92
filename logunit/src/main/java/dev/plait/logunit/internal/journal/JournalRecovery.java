package dev.plait.logunit.internal.journal;

import dev.plait.logunit.internal.disk.AtomicFiles;
import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.logunit.internal.disk.DiskFullException;
import dev.plait.logunit.internal.disk.NumberedName;
import dev.plait.logunit.internal.store.DurableCell;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.protocol.internal.bytes.MalformedException;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import lombok.extern.slf4j.Slf4j;

/**
 * Finds where the journal ends, and makes that end durable. It blocks.
 *
 * <pre>
 * found                                                   decision
 * a segment of the manifest is missing                    refuse
 * a bad frame that the manifest or a later frame
 *     says was synced                                     refuse
 * any other bad frame                                     a torn tail: set aside, cut
 * good frames that nothing says were synced               keep, write again and sync
 * a segment file that the manifest does not name          a spare, whatever it holds
 * </pre>
 */
@Slf4j
public final class JournalRecovery {
    private static final NumberedName TORN_FILES = new NumberedName("torn-");
    private static final int TORN_FILES_KEPT = 8;
    private static final int COPY_BYTES = 1 << 20;

    private JournalRecovery() {}

    /** Reads the manifest and checks that its segments exist. In a new directory it makes the first segment. */
    public static Manifest manifest(Disk disk, DurableCell cell, long salt, SegmentSizes sizes) throws IOException {
        AtomicFiles.deleteDrafts(disk, Segment.FILES.prefix());
        AtomicFiles.deleteDrafts(disk, TORN_FILES.prefix());
        byte[] stored = cell.read();
        if (stored == null) {
            Segment first = new Segment(salt, 1, 1);
            SpareSegments.createFile(disk, first.file, sizes.first(), 2 * sizes.leastReserve(), () -> false);
            stored = new Manifest(0, 0, 0, List.of(first)).encode();
            cell.write(stored);
        }
        Manifest manifest;
        try {
            manifest = Manifest.decode(stored, salt);
        } catch (MalformedException e) {
            throw StoreException.damaged(disk.location(), "the manifest has " + e.getMessage());
        }
        Set<Long> present = new LinkedHashSet<>(Segment.FILES.list(disk));
        for (Segment segment : manifest.segments()) {
            if (!present.contains(segment.file)) {
                throw StoreException.damaged(disk.location(), segment.fileName() + " is missing");
            }
            try (DiskFile file = disk.open(segment.fileName())) {
                segment.capacity = (int) Math.min(file.size(), SegmentSizes.MAX_BYTES);
            }
        }
        return manifest;
    }

    /** Visits the segment that was being written and sets its end. Damage is a {@link MalformedException}. */
    public static void recoverActive(Disk disk, Segment segment, SegmentScanner.Visitor visitor) throws IOException {
        try (DiskFile file = disk.open(segment.fileName())) {
            SegmentScanner scanner = new SegmentScanner(file, segment);
            int end = scanner.scan(Integer.MAX_VALUE, visitor);
            SegmentScanner.Debris debris = scanner.searchFrom(end);
            if (end < Math.max(segment.end, debris.syncedBytes())) {
                throw SegmentScanner.badFrame(end);
            }
            if (debris.end() > end) {
                setAside(disk, file, segment, end, debris.end());
                // Left in place, one of these could follow a new frame that happens to end where it begins.
                file.write(end, new byte[Math.min(Frames.HEADER_BYTES, debris.end() - end)]);
                for (int offset : debris.headers()) {
                    file.write(offset, new byte[Frames.HEADER_BYTES]);
                }
            }
            // After a failed sync these bytes may be in the page cache, marked clean, and nowhere else.
            int proven = Math.max(segment.end, scanner.syncedBytes());
            copy(file, proven, end, file, proven);
            file.sync();
            segment.end = end;
        }
    }

    private static void setAside(Disk disk, DiskFile file, Segment segment, int from, int to) throws IOException {
        List<Long> earlier = TORN_FILES.list(disk);
        for (int i = 0; i <= earlier.size() - TORN_FILES_KEPT; i++) {
            disk.delete(TORN_FILES.of(earlier.get(i)));
        }
        String name = TORN_FILES.of(earlier.isEmpty() ? 1 : earlier.get(earlier.size() - 1) + 1);
        String fate = "They are kept in " + name;
        try {
            AtomicFiles.write(disk, name, copy -> copy(file, from, to, copy, 0));
        } catch (DiskFullException e) {
            fate = "The disk is too full to keep a copy";
        }
        log.warn(
                "Cutting a torn tail from {} in {}: bytes {} to {} are an unfinished write. {}.",
                segment.fileName(),
                disk.location(),
                from,
                to,
                fate);
    }

    private static void copy(DiskFile source, int from, int to, DiskFile target, int targetFrom) throws IOException {
        for (long at = from; at < to; at += COPY_BYTES) {
            target.write(targetFrom + at - from, source.read(at, (int) Math.min(COPY_BYTES, to - at)));
        }
    }
}

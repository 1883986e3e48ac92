package dev.plait.logunit.internal.journal;

import dev.plait.logunit.internal.disk.AtomicFiles;
import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.logunit.internal.disk.DiskFullException;
import dev.plait.logunit.internal.disk.NumberedName;
import dev.plait.logunit.internal.store.DurableCell;
import dev.plait.logunit.internal.store.Holdings;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.message.NodeMessage.Trust;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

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
 *
 * A replicated journal does not refuse. It sets the rest of the segment aside, and records that it is damaged, which
 * makes the node check all that it has against the others. It records a torn tail too. Either record is durable before
 * anything is cut.
 */
@Slf4j
public final class JournalRecovery {
    private static final NumberedName TORN_FILES = new NumberedName("torn-");
    private static final int TORN_FILES_KEPT = 8;
    private static final int COPY_BYTES = 1 << 20;

    /** Hears that a segment is about to lose synced frames. */
    public interface DamageHandler {
        void beforeLoss(Segment segment) throws IOException;
    }

    private final Disk disk;
    private final DurableCell cell;
    private final @Nullable DamageHandler replicated;
    private Manifest manifest;

    /**
     * Reads the manifest and checks that its segments exist. In a new directory it makes the first segment.
     *
     * @param replicated null if the journal is the only copy
     */
    public JournalRecovery(
            Disk disk, DurableCell cell, long salt, SegmentSizes sizes, @Nullable DamageHandler replicated)
            throws IOException {
        this.disk = disk;
        this.cell = cell;
        this.replicated = replicated;
        AtomicFiles.deleteDrafts(disk, Segment.FILES.prefix());
        AtomicFiles.deleteDrafts(disk, TORN_FILES.prefix());
        byte[] stored = cell.read();
        if (stored == null) {
            Segment first = new Segment(salt, 1, 1);
            new BlankFiles(disk, () -> false).create(first.file, sizes.first(), 2 * sizes.leastReserve());
            stored = new Manifest(0, 0, Holdings.INITIAL, first.generation(), 0, List.of(first)).encode();
            cell.write(stored);
        }
        try {
            manifest = Manifest.decode(stored, salt);
        } catch (MalformedException e) {
            throw StoreException.damaged(disk.location(), "the manifest has " + e.getMessage());
        }
        Set<Long> present = new LinkedHashSet<>(Segment.FILES.list(disk));
        for (Segment segment : manifest.segments()) {
            if (!present.contains(segment.file)) {
                if (replicated == null) {
                    throw StoreException.damaged(disk.location(), segment.fileName() + " is missing");
                }
                log.error(
                        "{} in {} is missing. Its entries will be copied from other nodes.",
                        segment.fileName(),
                        disk.location());
                ownUp(segment, 0);
                new BlankFiles(disk, () -> false).create(segment.file, sizes.leastReserve(), sizes.leastReserve());
            }
            try (DiskFile file = disk.open(segment.fileName())) {
                segment.capacity = (int) Math.min(file.size(), SegmentSizes.MAX_BYTES);
            }
        }
    }

    public Manifest manifest() {
        return manifest;
    }

    /** Visits a segment that was wholly synced. Damage that cannot be repaired is a {@link MalformedException}. */
    public void recoverFinished(Segment segment, SegmentScanner.Visitor visitor) throws IOException {
        try (DiskFile file = disk.open(segment.fileName())) {
            int end = new SegmentScanner(file, segment).scan(segment.end, visitor);
            if (end < segment.end) {
                int oldEnd = (int) Math.min(segment.end, file.size());
                ownUp(segment, end);
                setAside(file, segment, end, oldEnd, true);
            }
        }
    }

    private void ownUp(Segment segment, int intactBytes) throws IOException {
        if (replicated == null) {
            throw SegmentScanner.badFrame(intactBytes);
        }
        replicated.beforeLoss(segment);
        segment.end = intactBytes;
        distrust(Trust.DAMAGED);
    }

    private void distrust(Trust atMost) {
        manifest = manifest.trusted(atMost);
        cell.write(manifest.encode());
    }

    /** Visits the segment that was being written and sets its end. Damage is a {@link MalformedException}. */
    public void recoverActive(SegmentScanner.Visitor visitor) throws IOException {
        Segment segment = manifest.active();
        try (DiskFile file = disk.open(segment.fileName())) {
            SegmentScanner scanner = new SegmentScanner(file, segment);
            int end = scanner.scan(Integer.MAX_VALUE, visitor);
            SegmentScanner.Debris debris = scanner.searchFrom(end);
            boolean damaged = end < Math.max(segment.end, debris.syncedBytes());
            if (damaged) {
                ownUp(segment, end);
            } else if (debris.end() > end && replicated != null) {
                distrust(Trust.TORN);
            }
            if (debris.end() > end) {
                setAside(file, segment, end, debris.end(), damaged);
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

    private void setAside(DiskFile file, Segment segment, int from, int to, boolean damaged) throws IOException {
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
        String where = segment.fileName() + " in " + disk.location();
        if (damaged) {
            log.error(
                    "{} is damaged: bytes {} to {} will be copied from other nodes. {}. Check the disk.",
                    where,
                    from,
                    to,
                    fate);
        } else {
            log.warn("Cutting a torn tail from {}: bytes {} to {} are an unfinished write. {}.", where, from, to, fate);
        }
    }

    private static void copy(DiskFile source, int from, int to, DiskFile target, int targetFrom) throws IOException {
        for (long at = from; at < to; at += COPY_BYTES) {
            target.write(targetFrom + at - from, source.read(at, (int) Math.min(COPY_BYTES, to - at)));
        }
    }
}

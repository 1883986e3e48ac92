package dev.plait.logunit.internal.journal;

import dev.plait.logunit.internal.disk.AtomicFiles;
import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.logunit.internal.disk.DiskFullException;
import dev.plait.logunit.internal.store.Chores;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import lombok.extern.slf4j.Slf4j;

/**
 * Segment files that are ready to be written. It belongs to the loop, and makes and deletes files in the background.
 *
 * <p>It keeps the two largest, and one that is too small to count as room for ordinary entries. On a full disk the
 * journal moves on to that one, so that the segment it was writing can be recycled too. It keeps more
 * if that is what it takes to have the ballast beside the largest.
 */
@Slf4j
final class SpareSegments {
    private static final int LARGE_KEPT = 2;

    /** A sync of the whole file at once would hold up the journal's own syncs. */
    private static final int FILL_STEP_BYTES = 4 << 20;

    record Spare(long file, int capacity) {}

    private final Disk disk;
    private final Chores chores;
    private final int smallBytes;
    private final LongSupplier ballast;

    /** Largest first. */
    private final List<Spare> spares = new ArrayList<>();

    private long lastFile;

    /** Finds the files that the manifest does not use. It blocks. */
    SpareSegments(Disk disk, Chores chores, SegmentSizes sizes, Manifest manifest, LongSupplier ballast)
            throws IOException {
        this.disk = disk;
        this.chores = chores;
        this.ballast = ballast;
        this.smallBytes = sizes.leastReserve();
        Set<Long> used = manifest.segments().stream().map(s -> s.file).collect(Collectors.toCollection(TreeSet::new));
        for (long number : Segment.FILES.list(disk)) {
            lastFile = number;
            if (!used.contains(number)) {
                adopt(number);
            }
        }
        if (!hasSmall()) {
            try {
                insert(createFile(disk, ++lastFile, smallBytes, smallBytes, () -> false));
            } catch (DiskFullException e) {
                log.debug("No space for a small spare segment in {}", disk.location(), e);
            }
        }
    }

    private void adopt(long number) throws IOException {
        long size;
        try (DiskFile file = disk.open(Segment.FILES.of(number))) {
            size = file.size();
        }
        if (size < smallBytes) {
            disk.delete(Segment.FILES.of(number));
        } else {
            insert(new Spare(number, (int) Math.min(size, SegmentSizes.MAX_BYTES)));
        }
    }

    /** Makes a zero-filled file of the preferred size or, if the disk is short, a smaller one. It blocks. */
    static Spare createFile(Disk disk, long number, int preferredBytes, int leastBytes, BooleanSupplier cancelled)
            throws IOException {
        try {
            AtomicFiles.write(disk, Segment.FILES.of(number), file -> fill(file, preferredBytes, cancelled));
            return new Spare(number, preferredBytes);
        } catch (DiskFullException e) {
            if (preferredBytes <= leastBytes) {
                throw e;
            }
            return createFile(disk, number, Math.max(leastBytes, preferredBytes / 4), leastBytes, cancelled);
        }
    }

    private static void fill(DiskFile file, int size, BooleanSupplier cancelled) throws IOException {
        for (int filled = FILL_STEP_BYTES; filled < size; filled += FILL_STEP_BYTES) {
            if (cancelled.getAsBoolean()) {
                throw new InterruptedIOException("the store is closing");
            }
            file.extend(filled);
            file.sync();
        }
        file.extend(size);
    }

    /** Adds a new file in the background. */
    void create(int preferredBytes, int leastBytes, Runnable onCreated, Consumer<IOException> onTrouble) {
        if (!hasSmall()) {
            createOne(smallBytes, smallBytes, () -> {}, e -> log.debug("No small spare segment", e));
        }
        createOne(preferredBytes, leastBytes, onCreated, onTrouble);
    }

    private void createOne(int preferredBytes, int leastBytes, Runnable onCreated, Consumer<IOException> onTrouble) {
        long number = ++lastFile;
        chores.run(
                () -> createFile(disk, number, preferredBytes, leastBytes, chores::stopped),
                spare -> {
                    add(spare);
                    onCreated.run();
                },
                e -> {
                    // A disk may stay full for days, and each try would use up a number.
                    lastFile = lastFile == number ? number - 1 : lastFile;
                    onTrouble.accept(e);
                });
    }

    void add(Spare spare) {
        insert(spare);
        keepLargest(LARGE_KEPT);
    }

    private void insert(Spare spare) {
        spares.add(spare);
        spares.sort(Comparator.comparingInt(Spare::capacity).reversed());
    }

    /** Deletes all but the small spare, the ballast and so many of the largest, and says whether any went. */
    boolean keepLargest(int count) {
        int kept = count + (hasSmall() ? 1 : 0);
        int before = spares.size();
        while (spares.size() > kept && diskBytes() - largest() - spares.get(count).capacity >= ballast()) {
            String name = Segment.FILES.of(spares.remove(count).file);
            chores.delete(disk, name, () -> {});
        }
        return spares.size() < before;
    }

    long ballast() {
        return ballast.getAsLong();
    }

    private boolean hasSmall() {
        return !spares.isEmpty() && spares.get(spares.size() - 1).capacity <= smallBytes;
    }

    /** The capacity of the largest, or 0. */
    int largest() {
        return spares.isEmpty() ? 0 : spares.get(0).capacity;
    }

    Spare takeLargest() {
        return spares.remove(0);
    }

    long diskBytes() {
        long bytes = 0;
        for (Spare spare : spares) {
            bytes += spare.capacity;
        }
        return bytes;
    }
}

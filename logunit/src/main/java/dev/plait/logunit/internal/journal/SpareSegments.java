package dev.plait.logunit.internal.journal;

import dev.plait.logunit.internal.disk.ColdTier;
import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.logunit.internal.disk.DiskFullException;
import dev.plait.logunit.internal.store.Chores;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * Segment files that are ready to be written. It belongs to the loop, and makes and deletes files in the background.
 *
 * <p>It keeps the two largest, and one that is too small to count as room for ordinary entries. On a full disk the
 * journal moves on to that one, so that the segment it was writing can be recycled too. It keeps more
 * if that is what it takes to have the ballast beside the largest. One more, the workspace, is never room: compaction
 * writes there when no file can be made.
 */
@Slf4j
final class SpareSegments {
    private static final int LARGE_KEPT = 2;

    record Spare(long file, int capacity) {}

    private final Disk disk;
    private final Chores chores;
    private final BlankFiles blanks;
    private final SegmentSizes sizes;
    private final int smallBytes;
    private final LongSupplier ballast;

    /** Largest first. */
    private final List<Spare> spares = new ArrayList<>();

    private @Nullable Spare workspace;
    private boolean makingWorkspace;
    private long lastFile;

    /** Finds the files that the manifest does not use. It blocks. */
    SpareSegments(Disk disk, Chores chores, SegmentSizes sizes, Manifest manifest, LongSupplier ballast)
            throws IOException {
        this.disk = disk;
        this.chores = chores;
        this.blanks = new BlankFiles(disk, chores::stopped);
        this.ballast = ballast;
        this.sizes = sizes;
        this.smallBytes = sizes.leastReserve();
        Set<Long> used = manifest.segments().stream().map(s -> s.file).collect(Collectors.toCollection(TreeSet::new));
        for (long number : Segment.FILES.list(disk)) {
            lastFile = number;
            if (!used.contains(number)) {
                adopt(number, number == manifest.workspace());
            }
        }
        if (!hasSmall()) {
            try {
                insert(createFile(newFile(), smallBytes, smallBytes));
            } catch (DiskFullException e) {
                log.debug("No space for a small spare segment in {}", disk.location(), e);
            }
        }
    }

    private void adopt(long number, boolean isWorkspace) throws IOException {
        long size;
        try (DiskFile file = disk.open(Segment.FILES.of(number))) {
            size = file.size();
        }
        Spare spare = new Spare(number, (int) Math.min(size, SegmentSizes.MAX_BYTES));
        ColdTier cold = disk.coldTier();
        if (size < smallBytes || (cold != null && cold.holds(Segment.FILES.of(number)))) {
            disk.delete(Segment.FILES.of(number));
        } else if (isWorkspace) {
            workspace = spare;
        } else {
            insert(spare);
        }
    }

    private Spare createFile(long number, int preferredBytes, int leastBytes) throws IOException {
        return new Spare(number, blanks.create(number, preferredBytes, leastBytes));
    }

    /** Whether new files are needed so soon that making them may hold up the journal's syncs. */
    void hurry(boolean hurried) {
        blanks.hurry(hurried);
    }

    /** Adds a new file in the background. */
    void create(int preferredBytes, int leastBytes, Runnable onCreated, Consumer<IOException> onTrouble) {
        if (!hasSmall()) {
            createOne(smallBytes, smallBytes, this::add, e -> log.debug("No small spare segment", e));
        }
        createOne(
                preferredBytes,
                leastBytes,
                spare -> {
                    add(spare);
                    onCreated.run();
                },
                onTrouble);
    }

    /** Starts on a larger workspace, if the journal has outgrown the one it has. */
    void provideWorkspace(long journalBytes) {
        int wanted = sizes.workspace(journalBytes);
        if (wanted > workspaceBytes() && !makingWorkspace) {
            makingWorkspace = true;
            createOne(
                    wanted,
                    wanted,
                    spare -> {
                        makingWorkspace = false;
                        replaceWorkspace(spare);
                    },
                    e -> makingWorkspace = false);
        }
    }

    private void replaceWorkspace(@Nullable Spare next) {
        Spare old = workspace;
        workspace = next;
        if (old != null) {
            add(old);
        }
    }

    long workspaceFile() {
        return workspace == null ? 0 : workspace.file;
    }

    int workspaceBytes() {
        return workspace == null ? 0 : workspace.capacity;
    }

    /** Those without which the largest free stretch stays what it is. */
    List<Spare> lendable(int activeFreeBytes) {
        List<Spare> lendable = new ArrayList<>(spares.subList(largest() > activeFreeBytes ? 1 : 0, spares.size()));
        if (workspace != null) {
            lendable.add(0, workspace);
        }
        return lendable;
    }

    /** Gives up a lendable spare of this size, and returns its number. */
    long lend(int capacity, int activeFreeBytes) {
        Spare lent = lendable(activeFreeBytes).stream()
                .filter(spare -> spare.capacity == capacity)
                .findFirst()
                .orElseThrow();
        if (!spares.remove(lent)) {
            workspace = null;
        }
        return lent.file;
    }

    long newFile() {
        return ++lastFile;
    }

    /** Takes back a file that has been a segment. One that the room can do without replaces a workspace that was used. */
    void recycle(Spare spare, long journalBytes) {
        if (spare.capacity < smallBytes) {
            chores.delete(disk, Segment.FILES.of(spare.file), () -> {});
            return;
        }
        insert(spare);
        int wanted = sizes.workspace(journalBytes);
        if (wanted == 0) {
            replaceWorkspace(null);
        } else if (wanted > workspaceBytes() && spares.size() > 1 && spares.get(1).capacity >= wanted && isSurplus(1)) {
            replaceWorkspace(spares.remove(1));
        }
        keepLargest(LARGE_KEPT);
    }

    private boolean isSurplus(int index) {
        return diskBytes() - largest() - spares.get(index).capacity >= ballast();
    }

    private void createOne(
            int preferredBytes, int leastBytes, Consumer<Spare> onCreated, Consumer<IOException> onTrouble) {
        long number = newFile();
        chores.run(() -> createFile(number, preferredBytes, leastBytes), onCreated, e -> {
            // A disk may stay full for days, and each try would use up a number.
            lastFile = lastFile == number ? number - 1 : lastFile;
            onTrouble.accept(e);
        });
    }

    private void add(Spare spare) {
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
        while (spares.size() > kept && isSurplus(count)) {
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

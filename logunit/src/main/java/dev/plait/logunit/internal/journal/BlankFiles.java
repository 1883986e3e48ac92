package dev.plait.logunit.internal.journal;

import dev.plait.logunit.internal.disk.AtomicFiles;
import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.logunit.internal.disk.DiskFullException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.function.BooleanSupplier;
import lombok.RequiredArgsConstructor;

/** Makes zero-filled segment files. Making one blocks; any thread may hurry it. */
@RequiredArgsConstructor
final class BlankFiles {
    /** The journal's own syncs wait behind a step's, which for 4 MiB takes several milliseconds. Smaller steps gain no more. */
    private static final int STEP_BYTES = 512 << 10;

    /** Where syncs are slow, small steps would not keep up with the journal. */
    private static final int HURRIED_STEP_BYTES = 4 << 20;

    private final Disk disk;
    private final BooleanSupplier cancelled;
    private volatile boolean hurried;

    void hurry(boolean hurried) {
        this.hurried = hurried;
    }

    /** Makes a file of the preferred size or, if the disk is short, a smaller one. Returns its size. */
    int create(long number, int preferredBytes, int leastBytes) throws IOException {
        try {
            AtomicFiles.write(disk, Segment.FILES.of(number), file -> fill(file, preferredBytes));
            return preferredBytes;
        } catch (DiskFullException e) {
            if (preferredBytes <= leastBytes) {
                throw e;
            }
            return create(number, Math.max(leastBytes, preferredBytes / 4), leastBytes);
        }
    }

    private void fill(DiskFile file, int size) throws IOException {
        for (int filled = step(); filled < size; filled += step()) {
            if (cancelled.getAsBoolean()) {
                throw new InterruptedIOException("the store is closing");
            }
            file.extend(filled);
            file.sync();
        }
        file.extend(size);
    }

    private int step() {
        return hurried ? HURRIED_STEP_BYTES : STEP_BYTES;
    }
}

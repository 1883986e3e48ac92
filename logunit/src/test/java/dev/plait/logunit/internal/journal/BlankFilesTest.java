package dev.plait.logunit.internal.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.logunit.internal.disk.SimulatedDisk;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class BlankFilesTest {
    private static final int FILE_BYTES = 8 << 20;

    private static long syncsToCreate(boolean hurried) throws IOException {
        SimulatedDisk disk = new SimulatedDisk(1);
        BlankFiles files = new BlankFiles(disk, () -> false);
        files.hurry(hurried);

        assertThat(files.create(1, FILE_BYTES, FILE_BYTES)).isEqualTo(FILE_BYTES);
        long syncs = disk.syncs();
        disk.crash();
        try (DiskFile file = disk.open(Segment.FILES.of(1))) {
            assertThat(file.size()).isEqualTo(FILE_BYTES);
        }
        return syncs;
    }

    @Test
    void aFileIsSyncedInSmallStepsUnlessItIsNeededSoon() throws IOException {
        assertThat(syncsToCreate(false)).isGreaterThanOrEqualTo(16);
        assertThat(syncsToCreate(true)).isBetween(2L, 3L);
    }
}

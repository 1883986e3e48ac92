package dev.plait.logunit.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.logunit.internal.disk.FileDisk;
import dev.plait.logunit.internal.disk.SimulatedDisk;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.local.Slices;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SlicesTest {
    private static byte[] bytes(long seed, int length) {
        byte[] bytes = new byte[length];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    @Test
    void findsEachPartWhetherItsIndexIsOnTheHeapOrInAFileAndKeepsFewFilesOpen() {
        SimulatedDisk disk = new SimulatedDisk(1);
        Rig rig = new Rig(disk, Rig.TINY);
        String wide = "é".repeat(100);
        for (int i = 1; i <= 400; i++) {
            rig.write(
                    Part.data("a", bytes(i, 1800)),
                    Part.trim("t", 0),
                    Part.data(wide, bytes(-i, i)),
                    Part.data("z", new byte[0]));
            assertThat(rig.store.slices().read("a", i, 0, 1800)).isEqualTo(bytes(i, 1800));
        }
        rig.close();
        rig = new Rig(disk, Rig.TINY);
        Slices slices = rig.store.slices();
        for (int i = 1; i <= 400; i++) {
            assertThat(slices.read("a", i, i, 100)).isEqualTo(Arrays.copyOfRange(bytes(i, 1800), i, i + 100));
            assertThat(slices.read(wide, i, 0, i)).isEqualTo(bytes(-i, i));
            assertThat(slices.read(wide, i, 1, i)).isNull();
            assertThat(slices.read("t", i, 0, 1)).isNull();
        }
        assertThat(disk.openFiles()).isLessThan(disk.filesToSpare() + 20);
        assertThat(slices.read("a", 401, 0, 1)).isNull();
        assertThat(slices.read("a", 1, -1, 1)).isNull();
        assertThat(slices.read("a", 1, Integer.MAX_VALUE, Integer.MAX_VALUE)).isNull();
        rig.close();
        assertThat(slices.read("a", 1, 0, 1)).isNull();
    }

    @Test
    void sliceOfALargeEntryReadsOneBlockBesideItself() {
        SimulatedDisk disk = new SimulatedDisk(1);
        Rig rig = new Rig(disk, Rig.TINY);
        Part[] parts = IntStream.range(0, 500)
                .mapToObj(i -> Part.data("s" + i, bytes(i, 2000)))
                .toArray(Part[]::new);
        IntStream.range(0, 3).forEach(i -> rig.write(parts));
        rig.idle();
        assertThat(rig.store.slices().read("s0", 1, 0, 1)).isNotNull();

        long before = disk.bytesRead();
        assertThat(rig.store.slices().read("s400", 1, 0, 1000)).isEqualTo(bytes(400, 1000));
        assertThat(disk.bytesRead() - before).isEqualTo(4096 + 1000);
    }

    @Test
    void interruptsHarmNeitherTheStoreNorLaterSlices(@TempDir Path directory) throws InterruptedException {
        try (FileDisk disk = FileDisk.open(directory)) {
            Rig rig = new Rig(disk, Rig.TINY);
            IntStream.rangeClosed(1, 10).forEach(i -> rig.write(Part.data("s", bytes(i, 1000))));
            rig.idle();
            Slices slices = rig.store.slices();
            Thread reader =
                    new Thread(() -> IntStream.range(0, 20_000).forEach(i -> slices.read("s", 1 + i % 10, 0, 1000)));
            List<Throwable> thrown = new ArrayList<>();
            reader.setUncaughtExceptionHandler((thread, e) -> thrown.add(e));
            reader.start();
            while (reader.isAlive()) {
                reader.interrupt();
                reader.join(1);
            }
            assertThat(thrown).isEmpty();
            rig.write(Part.data("s", bytes(11, 1000)));
            assertThat(rig.entries("s")).hasSize(11);
            IntStream.rangeClosed(1, 11)
                    .forEach(i -> assertThat(slices.read("s", i, 0, 1000)).isEqualTo(bytes(i, 1000)));
            rig.close();
        }
    }

    @Test
    void streamsOfAWideEntryReadItWholeOnlyOnceAndStillNoticeDamage() {
        SimulatedDisk disk = new SimulatedDisk(1);
        Rig written = new Rig(disk, Rig.TINY);
        written.write(IntStream.range(0, 100)
                .mapToObj(i -> Part.data("s" + i, bytes(i, 8000)))
                .toArray(Part[]::new));
        written.write(Part.data("later", new byte[1]));
        written.close();

        Rig rig = new Rig(disk, Rig.TINY);
        long before = disk.bytesRead();
        for (int i = 0; i < 100; i++) {
            assertThat(rig.entries("s" + i))
                    .singleElement()
                    .extracting(StreamEntry::payload)
                    .isEqualTo(bytes(i, 8000));
        }
        assertThat(disk.bytesRead() - before).isLessThan(4 * 100 * 8000);

        assertThat(disk.flipBitIn(bytes(7, 8000))).isPositive();
        assertThatThrownBy(() -> rig.entries("s7")).hasMessageContaining("damaged");
    }
}

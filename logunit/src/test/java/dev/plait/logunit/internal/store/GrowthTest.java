package dev.plait.logunit.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.logunit.internal.disk.SimulatedDisk;
import dev.plait.protocol.internal.entry.Part;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A new segment is filled in small steps, each with a sync, unless writes would have to wait for it. */
class GrowthTest {
    private static final int MIB = 1 << 20;

    private final SimulatedDisk disk = new SimulatedDisk(1);
    private final Rig rig = new Rig(disk, StoreOptions.builder().build());

    private double syncsPerNewMebibyte(Runnable work) {
        long syncs = disk.syncs();
        long bytes = disk.usedBytes();
        work.run();
        rig.idle();
        assertThat(disk.usedBytes() - bytes).isGreaterThan(8 * MIB);
        return (double) (disk.syncs() - syncs) * MIB / (disk.usedBytes() - bytes);
    }

    @Test
    void aSegmentThatAWriteWaitsForIsFilledInLargeSteps() {
        var entries = List.of(rig.entry(1, Part.data("s", new byte[9 * MIB])));

        assertThat(syncsPerNewMebibyte(() -> assertThat(rig.makeRoom(entries)).isTrue()))
                .isLessThan(1.5);
    }

    @Test
    void aSegmentThatIsMadeInGoodTimeIsFilledInSmallSteps() {
        assertThat(rig.makeRoom(List.of(rig.entry(1, Part.data("s", new byte[9 * MIB])))))
                .isTrue();

        assertThat(syncsPerNewMebibyte(() -> rig.write(Part.data("s", new byte[2 * MIB]))))
                .isGreaterThan(2);
    }
}

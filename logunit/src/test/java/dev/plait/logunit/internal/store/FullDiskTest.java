package dev.plait.logunit.internal.store;

import static dev.plait.logunit.internal.store.Rig.data;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.logunit.internal.disk.MemoryDisk;
import dev.plait.logunit.internal.disk.SimulatedDisk;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamBounds;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FullDiskTest {
    private static final StoreOptions OPTIONS =
            StoreOptions.builder().segmentBytes(64 << 10).cacheBytes(0).build();
    private static final Part KILOBYTE = Part.data("s", new byte[1000]);

    private final SimulatedDisk disk = new SimulatedDisk(1);
    private Rig rig = new Rig(disk, OPTIONS);

    @Test
    void readsSealsClosesAndRestartsGoOnWithoutLimit() {
        disk.setCapacity(600 << 10);
        int written = rig.fill(KILOBYTE);
        disk.setFull(true);
        assertThat(written).isGreaterThan(300);
        assertThat(rig.store.fullReason()).contains("full", "Free some space");
        long room = rig.store.roomBytes(true);
        for (int start = 0; start < 50; start++) {
            rig.sync();
            rig.close();
            disk.crash();
            rig = new Rig(disk, OPTIONS);
        }
        assertThat(rig.entries("s")).hasSize(written);
        assertThat(rig.store.roomBytes(true)).isGreaterThan(room - 100);
        assertThat(rig.failure).isNull();
    }

    @Test
    void roomComesBackByItselfOnceThereIsSpace() {
        disk.setFull(true);
        rig.fill(KILOBYTE);
        rig.idle();
        int changes = rig.roomChanges;
        disk.setFull(false);
        rig.idle();
        assertThat(rig.roomChanges).isGreaterThan(changes);
        assertThat(rig.store.fullReason()).isNull();
        assertThat(rig.store.roomBytes(false)).isGreaterThan(32 << 10);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 50, 500})
    void trimmingMakesRoomAgainAndAgainThoughNoFileCanGrow(int entriesBeforeFull) {
        for (int i = 0; i < entriesBeforeFull; i++) {
            rig.write(KILOBYTE);
        }
        disk.setFull(true);
        rig.fill(KILOBYTE);
        for (int round = 0; round < 20; round++) {
            rig.write(Part.trim("s", rig.store.mark()));
            int written = rig.fill(KILOBYTE);
            assertThat(written).as("round %d", round).isGreaterThan(30);
            assertThat(rig.entries("s")).hasSize(written);
        }
    }

    @Test
    void reserveIsEnoughToTrimEveryOneOfManySmallStreams() {
        rig = new Rig(new MemoryDisk(6 << 20), StoreOptions.builder().build());
        int streams = 0;
        for (; rig.makeRoom(List.of(rig.entry(1, Part.data("stream-" + streams, new byte[200])))); streams++) {
            rig.write(Part.data("stream-" + streams, new byte[200]));
        }
        assertThat(streams).isGreaterThan(4000);
        for (int i = 0; i < streams; i++) {
            rig.write(Part.trim("stream-" + i, i + 1));
        }
        assertThat(rig.fill(KILOBYTE)).isGreaterThan(500);
        assertThat(rig.bounds("stream-0")).isEqualTo(new StreamBounds(1, 1));
    }

    @Test
    void entryThatCannotFitDoesNotStopSmallerOnes() {
        disk.setCapacity(1 << 20);
        assertThat(rig.makeRoom(List.of(rig.entry(1, Part.data("s", new byte[2 << 20])))))
                .isFalse();
        rig.write(data("s", "small"));
        rig.idle();
        assertThat(rig.fill(KILOBYTE)).isGreaterThan(600);
    }

    @Test
    void entryThatFitsIsNotRefusedForALargerOneThatKeepsBeingTried() {
        disk.setCapacity(2 << 20);
        for (int i = 0; i < 5; i++) {
            assertThat(rig.makeRoom(List.of(rig.entry(1, Part.data("s", new byte[4 << 20])))))
                    .isFalse();
            rig.write(Part.data("s", new byte[200 << 10]));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2000, 2100, 2200, 3000})
    void streamsThatFillTheDiskCanAllBeTrimmedOldestFirst(int capacityKiB) {
        disk.setCapacity(capacityKiB << 10);
        int streams = 0;
        for (; rig.makeRoom(List.of(rig.entry(1, Part.data("stream-" + streams, new byte[100])))); streams++) {
            rig.write(Part.data("stream-" + streams, new byte[100]));
        }
        assertThat(streams).isGreaterThan(4000);

        for (int i = 0; i < streams; i++) {
            rig.write(Part.trim("stream-" + i, i + 1));
        }

        assertThat(rig.fill(KILOBYTE)).isGreaterThan(100);
    }

    @Test
    void streamsThatShareEverySegmentCanAllBeTrimmed() {
        disk.setCapacity(2 << 20);
        int written = 0;
        for (; rig.makeRoom(List.of(rig.entry(1, Part.data("stream-" + written % 500, new byte[10])))); written++) {
            rig.write(Part.data("stream-" + written % 500, new byte[10]));
        }
        disk.setFull(true);

        for (int i = 0; i < 500; i++) {
            rig.write(Part.trim("stream-" + i, written));
        }

        assertThat(rig.fill(KILOBYTE)).isGreaterThan(30);
    }

    @Test
    void memoryDiskSaysThatItIsTheHeapThatIsFull() {
        rig = new Rig(new MemoryDisk(4 << 20), StoreOptions.builder().build());
        int written = rig.fill(KILOBYTE);
        assertThat(written).isGreaterThan(2500);
        assertThat(rig.store.fullReason()).contains("in-memory", "4194304", "file:");
        rig.write(Part.trim("s", written));
        assertThat(rig.fill(KILOBYTE)).isGreaterThan(written / 2);
    }

    @ParameterizedTest
    @CsvSource({"128,16", "256,64", "512,256", "4096,2048"})
    void streamsLeaveASmallHeapEnoughForTheRest(long heapMiB, long tableMiB) {
        assertThat(StoreOptions.streamTableBytesOf(heapMiB << 20)).isEqualTo(tableMiB << 20);
    }

    @Test
    void tooManyStreamsForTheHeapIsARefusalAndNotACrash() {
        rig = new Rig(
                new SimulatedDisk(1), OPTIONS.toBuilder().streamTableBytes(1000).build());
        for (int i = 0; i < 20 && rig.store.fullReason() == null; i++) {
            rig.write(data("stream-" + i, "x"));
        }
        assertThat(rig.store.roomBytes(false)).isZero();
        assertThat(rig.store.fullReason()).contains("streams", "-Xmx");
        assertThat(rig.texts("stream-0")).containsExactly("x");
    }
}

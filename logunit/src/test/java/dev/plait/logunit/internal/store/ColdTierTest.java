package dev.plait.logunit.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.logunit.internal.Scrub;
import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.logunit.internal.disk.SimulatedDisk;
import dev.plait.logunit.internal.disk.TieredDisk;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.seam.SimulatedLoop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ColdTierTest {
    private static final StoreOptions OPTIONS = StoreOptions.builder()
            .segmentBytes(128 << 10)
            .cacheBytes(0)
            .coldAfter(Duration.ofSeconds(10))
            .build();

    private final SimulatedDisk hot = new SimulatedDisk(1);
    private final SimulatedDisk cold = new SimulatedDisk(2);
    private final List<String> written = new ArrayList<>();
    private Rig rig;

    private void open() throws IOException {
        rig = new Rig(new TieredDisk(hot.mount(), cold.mount()), OPTIONS).commitHeld();
    }

    private void write(int entries) {
        for (int i = 0; i < entries; i++) {
            written.add(("entry " + written.size() + " ").repeat(100));
            rig.write(Rig.data("s", written.get(written.size() - 1)));
        }
    }

    private List<String> coldSegments() throws IOException {
        return cold.list().stream().filter(name -> name.startsWith("segment-")).toList();
    }

    private void fillAndCool() throws IOException {
        open();
        write(1000);
        rig.loop.advance(Duration.ofSeconds(20));
    }

    @Test
    void unusedSegmentsMoveCompressedAndStayReadable() throws IOException {
        open();
        write(1000);
        rig.loop.advance(Duration.ofSeconds(5));
        long before = rig.store.diskBytes();
        assertThat(coldSegments()).isEmpty();

        rig.loop.advance(Duration.ofSeconds(15));
        assertThat(coldSegments()).hasSizeGreaterThan(5).doesNotContainAnyElementsOf(hot.list());
        assertThat(rig.store.coldBytes()).isPositive().isLessThan((before - rig.store.diskBytes()) / 4);
        assertThat(rig.texts("s")).isEqualTo(written);
        assertThat(rig.store.slices().read("s", 2, 0, 7)).asString().isEqualTo("entry 1");

        rig.close();
        for (String name : hot.list()) {
            if (name.startsWith("index-")) {
                hot.delete(name);
            }
        }
        open();
        assertThat(rig.texts("s")).isEqualTo(written);
    }

    @Test
    void segmentsThatAreReadStay() throws IOException {
        open();
        write(1000);
        for (int i = 0; i < 10; i++) {
            rig.loop.advance(Duration.ofSeconds(4));
            assertThat(rig.texts("s")).hasSize(1000);
        }
        assertThat(coldSegments()).isEmpty();
    }

    @Test
    void trimmedSegmentsAreDeletedAndNeverWrittenAgain() throws IOException {
        fillAndCool();
        rig.write(Part.trim("s", rig.store.mark()));
        rig.idle();
        assertThat(coldSegments()).isEmpty();
        assertThat(rig.store.coldBytes()).isZero();
        written.clear();
        write(1000);
        assertThat(rig.texts("s")).isEqualTo(written);
    }

    private void coolTwoStreams(StoreOptions options) throws IOException {
        rig = new Rig(new TieredDisk(hot.mount(), cold.mount()), options).commitHeld();
        for (int i = 0; i < 1000; i++) {
            write(1);
            rig.write(Rig.data("t", "x".repeat(1000)));
        }
        rig.loop.advance(Duration.ofSeconds(20));
    }

    @Test
    void aStoreAtItsQuotaLeavesColdSegmentsWhereTheyAre() throws IOException {
        coolTwoStreams(StoreOptions.builder()
                .segmentBytes(128 << 10)
                .coldAfter(Duration.ofSeconds(10))
                .quotaBytes(512 << 10)
                .build());
        List<String> before = coldSegments();
        write(1000);
        assertThat(rig.store.isOverQuota()).isTrue();
        rig.write(Part.trim("t", rig.store.mark()));
        rig.loop.advance(Duration.ofSeconds(2));
        assertThat(coldSegments()).isNotEmpty().isEqualTo(before);
    }

    @Test
    void theCopyOfColdSegmentsReturnsWithoutWaiting() throws IOException {
        coolTwoStreams(OPTIONS);
        List<String> before = coldSegments();
        rig.write(Part.trim("t", rig.store.mark()));
        rig.loop.advance(Duration.ofSeconds(8));
        assertThat(coldSegments()).anyMatch(name -> !before.contains(name));
        assertThat(rig.texts("s")).isEqualTo(written);
    }

    @Test
    void aFullColdDiskCostsNothingAndIsTriedAgain() throws IOException {
        cold.setFull(true);
        fillAndCool();
        assertThat(coldSegments()).isEmpty();
        write(10);
        cold.setFull(false);
        rig.loop.advance(Duration.ofMinutes(2));
        assertThat(coldSegments()).isNotEmpty();
        assertThat(rig.texts("s")).isEqualTo(written);
    }

    @Test
    void nothingMovesToWhatHasTakenThePlaceOfTheColdDirectory() throws IOException {
        cold.openOrCreate(TieredDisk.PAIRING).close();
        open();
        write(1000);
        cold.delete(TieredDisk.PAIRING);
        rig.loop.advance(Duration.ofSeconds(20));
        assertThat(rig.store.coldBytes()).isZero();
        assertThat(hot.list()).containsAll(coldSegments());

        cold.openOrCreate(TieredDisk.PAIRING).close();
        rig.loop.advance(Duration.ofMinutes(2));
        assertThat(rig.store.coldBytes()).isPositive();
        assertThat(rig.texts("s")).isEqualTo(written);
    }

    @Test
    void powerCutsAndTrimsAtEveryStepOfAMoveLoseNothing() throws IOException {
        open();
        Random random = new Random(1);
        int moved = 0;
        for (int round = 0; round < 150; round++) {
            write(140);
            int[] steps = {random.nextInt(25)};
            SimulatedLoop loop = rig.loop;
            loop.advance(Duration.ofSeconds(9));
            loop.runUntil(() -> has(cold, "plait.draft") && steps[0]-- <= 0, Duration.ofSeconds(5));
            if (random.nextBoolean()) {
                rig.write(Part.trim(
                        "s", rig.entries("s").get(written.size() - 100).address()));
                written.subList(0, written.size() - 99).clear();
                write(random.nextInt(200));
            }
            moved += coldSegments().size();
            hot.crash();
            cold.crash();
            open();
            assertThat(rig.texts("s")).as("round %d", round).isEqualTo(written);
        }
        assertThat(moved).isGreaterThan(20);
    }

    private static boolean has(Disk disk, String name) {
        try {
            return disk.list().contains(name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    void aDamagedTableHasACopyAndADamagedBlockIsFoundByTheScrub() throws IOException {
        fillAndCool();
        rig.close();
        String name = coldSegments().get(2);
        flip(name, 9);
        open();
        Scrub scrub = new Scrub(rig.loop, rig.store, null, Duration.ofSeconds(1));
        scrub.start();
        rig.await(() -> scrub.passes() == 1);
        assertThat(scrub.damagedEntries()).isZero();
        assertThat(rig.texts("s")).isEqualTo(written);

        flip(name, 200);
        rig.await(() -> scrub.passes() == 3);
        assertThat(scrub.damagedEntries()).as("the entries of one block").isBetween(20L, 50L);
    }

    private void flip(String name, int position) throws IOException {
        try (DiskFile file = cold.open(name)) {
            file.write(position, new byte[] {(byte) ~file.read(position, 1)[0]});
            file.sync();
        }
    }
}

package dev.plait.logunit.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.logunit.internal.disk.SimulatedDisk;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.layout.Shards;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompactionTest {
    private static final int SEGMENT = 256 << 10;
    private static final StoreOptions OPTIONS =
            StoreOptions.builder().segmentBytes(SEGMENT).cacheBytes(0).build();

    private SimulatedDisk disk = new SimulatedDisk(1);
    private Rig rig = new Rig(disk, OPTIONS);
    private final List<String> kept = new ArrayList<>();

    private Part keep(int bytes) {
        String text = "<kept " + kept.size() + ">";
        kept.add(text + ".".repeat(Math.max(0, bytes - text.length())));
        return Rig.data("kept", kept.get(kept.size() - 1));
    }

    /** Entries whose small part stays when "bulk" is trimmed. */
    private void writeMixed(int count, int bulkBytes) {
        for (int i = 0; i < count; i++) {
            rig.write(Part.data("bulk", new byte[bulkBytes]), keep(0));
        }
    }

    private void trim(String stream) {
        rig.write(Part.trim(stream, rig.store.mark()));
    }

    private void restartWithoutIndexes(StoreOptions options) {
        rig.close();
        disk.list().stream().filter(name -> name.startsWith("index-")).forEach(name -> disk.setContents(name, null));
        rig = new Rig(disk, options);
    }

    @Test
    void smallLivePartsDoNotKeepLargeTrimmedOnes() {
        writeMixed(1000, 10_000);
        trim("bulk");
        assertThat(rig.read(1).result.parts()).extracting(Part::stream).containsExactly("kept");
        rig.idle();

        assertThat(rig.store.diskBytes()).isLessThan(6 * SEGMENT);
        assertThat(rig.texts("kept")).isEqualTo(kept);
        assertThat(rig.read(1).result.parts()).extracting(Part::stream).containsExactly("kept");
        assertThat(rig.store.slices().read("kept", 8, 1, 6)).asString(UTF_8).isEqualTo("kept 7");
        Rig.Answer<Scan> scan = rig.ask(answer -> rig.store.scan(Shards.ofStream("bulk"), 0, 1, answer));
        assertThat(scan.result.entries().get(0).parts().get(0).payload()).isEmpty();

        restartWithoutIndexes(OPTIONS);
        assertThat(rig.texts("kept")).isEqualTo(kept);
        assertThat(rig.bounds("bulk")).isEqualTo(new StreamBounds(1000, 1000));
    }

    @Test
    void overwritingAtRandomKeepsTheDiskNearTheLiveBytesAtABoundedCost() {
        int streams = 500;
        int size = 10_000;
        int writes = 20 * streams;
        Random random = new Random(1);
        long[] tails = new long[streams];
        long peak = 0;
        for (int i = 0; i < writes; i++) {
            int stream = i < streams ? i : random.nextInt(streams);
            long old = tails[stream];
            tails[stream] = rig.write(Part.data("s" + stream, new byte[size]));
            rig.write(Part.trim("s" + stream, old));
            rig.loop.advance(Duration.ofMillis(5));
            peak = Math.max(peak, disk.usedBytes());
        }

        assertThat(peak).isLessThan(3L * streams * size / 2 + 7 * SEGMENT);
        assertThat(disk.bytesWritten()).isLessThan(3L * writes * size);
        for (int stream = 0; stream < streams; stream++) {
            assertThat(rig.entries("s" + stream))
                    .extracting(StreamEntry::address)
                    .containsExactly(tails[stream]);
        }
    }

    @Test
    void whatDiesInOrderIsNotCopiedAndWhatLivesOnIsNotCopiedForEver() {
        int writes = 8000;
        for (int i = 0; i < writes; i++) {
            long address = rig.write(Part.data("bulk", new byte[10_000]), keep(i < 1000 ? 2000 : 100));
            if (i % 10 == 0) {
                rig.write(Part.trim("bulk", Math.max(0, address - 200)));
                rig.loop.advance(Duration.ofMillis(50));
            }
        }

        assertThat(disk.bytesWritten()).isLessThan(writes * 12_500L);
        assertThat(disk.list().stream().filter(name -> name.startsWith("segment-")))
                .hasSizeLessThan(45);
        assertThat(rig.texts("kept")).isEqualTo(kept);
    }

    @ParameterizedTest
    @ValueSource(ints = {20, 1000, 6000})
    void trimmingFreesAFullDiskThoughNoSegmentDies(int keptBytes) {
        disk.setCapacity(24 * SEGMENT);
        Part bulk = Part.data("bulk", new byte[10_000]);
        while (rig.makeRoom(List.of(rig.entry(1, bulk, Part.data("kept", new byte[keptBytes]))))) {
            rig.write(bulk, keep(keptBytes));
        }
        disk.setFull(true);
        rig.close();
        rig = new Rig(disk, OPTIONS);
        rig.fill(Part.data("bulk", new byte[1000]));

        trim("bulk");

        assertThat(rig.fill(bulk) * 10_000L).isGreaterThan(SEGMENT);
        assertThat(rig.texts("kept")).isEqualTo(kept);
    }

    @ParameterizedTest
    @CsvSource({"true,false", "false,false", "true,true", "false,true"})
    void crashAtAnyStepLosesNothing(boolean powerCut, boolean full) {
        for (int steps = 0; ; steps++) {
            disk = new SimulatedDisk(steps);
            rig = new Rig(disk, Rig.TINY);
            kept.clear();
            writeMixed(40, 900);
            rig.idle();
            if (full) {
                disk.setFull(true);
                rig.fill(Part.data("bulk", new byte[300]));
            }
            long before = rig.store.diskBytes();
            trim("bulk");
            disk.stopAfter(steps);
            rig.idle();
            if (!disk.stopped()) {
                assertThat(rig.store.diskBytes()).isLessThan(before / 2);
                return;
            }
            if (powerCut) {
                disk.crash();
            } else {
                disk.kill();
            }
            disk.setFull(false);
            rig = new Rig(disk, Rig.TINY);
            // With the trim still held, its entries must all be whole.
            assertThat(rig.entries("bulk")).allMatch(entry -> entry.payload().length >= 300);
            rig.commitHeld();
            writeMixed(20, 900);
            disk.crash();
            rig = new Rig(disk, Rig.TINY).commitHeld();
            assertThat(rig.texts("kept")).as("after %d steps", steps).isEqualTo(kept);
            assertThat(rig.entries("bulk")).hasSize(20);
        }
    }

    @Test
    void damagedEntryIsNotCopiedAndHoldsBackOnlyItsSegmentUntilItIsRepaired() {
        writeMixed(500, 10_000);
        rig.idle();
        Entry intact = rig.read(8).result;
        assertThat(disk.flipBitIn("<kept 7>".getBytes(UTF_8))).isOne();
        trim("bulk");
        rig.idle();

        assertThat(rig.read(8).failure).hasMessageContaining("address 8");
        assertThat(rig.store.diskBytes()).isLessThan(7 * SEGMENT);

        rig.store.backfill(List.of(intact), List.of(), () -> {});
        rig.loop.advance(Duration.ofSeconds(61));
        writeMixed(100, 10_000);
        trim("bulk");
        rig.idle();
        assertThat(disk.list()).doesNotContain("index-0000000001");
        assertThat(rig.texts("kept")).isEqualTo(kept);
    }

    @Test
    void repairOfACopyWinsThoughItsSegmentHasAnEarlierGeneration() {
        writeMixed(500, 10_000);
        trim("bulk");
        rig.idle();
        Entry intact = rig.read(300).result;
        assertThat(disk.flipBitIn("<kept 299>".getBytes(UTF_8))).isPositive();
        assertThat(rig.read(300).failure).isNotNull();

        rig.store.backfill(List.of(intact), List.of(), () -> {});
        rig.idle();
        assertThat(rig.texts("kept")).isEqualTo(kept);
    }

    @Test
    void coldReadAsksFewOfManySegments() {
        disk = new SimulatedDisk(1);
        rig = new Rig(disk, Rig.TINY);
        for (int i = 0; i < 2000; i++) {
            rig.write(Part.data("s" + i, new byte[1000]));
        }
        rig.close();
        rig = new Rig(disk, Rig.TINY);
        rig.idle();

        long before = disk.bytesRead();
        assertThat(rig.entries("s1900")).hasSize(1);
        assertThat(disk.bytesRead() - before).isLessThan(5 * 4096);
    }
}

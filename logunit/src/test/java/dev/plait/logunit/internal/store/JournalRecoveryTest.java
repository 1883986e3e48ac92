package dev.plait.logunit.internal.store;

import static dev.plait.logunit.internal.store.Rig.TINY;
import static dev.plait.logunit.internal.store.Rig.data;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.logunit.internal.disk.SimulatedDisk;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Torn, damaged and missing segments, and failed syncs. */
class JournalRecoveryTest {
    private static final String FIRST = "segment-0000000001";

    private final SimulatedDisk disk = new SimulatedDisk(1);
    private Rig rig = new Rig(disk, TINY);

    private void restart() {
        disk.crash();
        rig = new Rig(disk, TINY).commitHeld();
    }

    private Map<String, byte[]> image() {
        return disk.list().stream().collect(Collectors.toMap(name -> name, disk::contents));
    }

    private void restore(Map<String, byte[]> image) {
        disk.crash();
        disk.list().forEach(name -> disk.setContents(name, null));
        image.forEach(disk::setContents);
    }

    /** The journal's frames end where the zeros begin, given a last payload that is text. */
    private int endOfFrames() {
        byte[] bytes = disk.contents(FIRST);
        int end = bytes.length;
        while (bytes[end - 1] == 0) {
            end--;
        }
        return end;
    }

    @Test
    void lastWriteCutAtEachByteIsDroppedAndTheStoreGoesOn() {
        rig.write(data("s", "acknowledged"));
        int start = endOfFrames();
        rig.append(rig.entry(2, data("s", "torn")), rig.entry(3, data("s", "torn too")));
        int end = endOfFrames();
        Map<String, byte[]> image = image();
        for (int cut = start; cut < end; cut++) {
            for (boolean truncated : List.of(false, true)) {
                restore(image);
                byte[] kept = Arrays.copyOf(image.get(FIRST), cut);
                disk.setContents(FIRST, truncated ? kept : Arrays.copyOf(kept, image.get(FIRST).length));
                restart();
                rig.write(data("s", "next"));
                restart();
                assertThat(rig.texts("s")).as("cut at %d", cut).containsExactly("acknowledged", "next");
            }
        }
    }

    @Test
    void tornTailIsSetAsideOnce() {
        rig.write(data("s", "half written"));
        disk.flipBit(FIRST, endOfFrames() - 1, 0);
        restart();
        restart();
        assertThat(rig.texts("s")).isEmpty();
        assertThat(disk.list()).filteredOn(name -> name.startsWith("torn-")).containsExactly("torn-0000000001");
        assertThat(disk.indexOf("torn-0000000001", "half writte".getBytes(UTF_8)))
                .isPositive();
    }

    @Test
    void tornTailIsCutOnAFullDisk() {
        rig.write(data("s", "kept"));
        rig.write(data("s", "torn"));
        disk.flipBit(FIRST, endOfFrames() - 1, 0);
        disk.setFull(true);
        restart();
        assertThat(rig.texts("s")).containsExactly("kept");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a later write", "going idle", "closing", "a restart"})
    void anyFlippedBitInAcknowledgedDataRefusesTheStartAndCutsNothing(String proof) {
        rig.write(data("s", "acknowledged"));
        int end = endOfFrames();
        switch (proof) {
            case "a later write" -> rig.write(data("s", "later"));
            case "going idle" -> rig.loop.advance(Duration.ofMillis(20));
            case "closing" -> rig.close();
            default -> restart();
        }
        for (int at = 0; at < end; at++) {
            disk.crash();
            disk.flipBit(FIRST, at, at % 8);
            byte[] damaged = disk.contents(FIRST);
            assertThatThrownBy(this::restart)
                    .isInstanceOf(StoreException.class)
                    .hasMessageContainingAll("damaged", FIRST, "byte 0", "backup");
            assertThat(disk.contents(FIRST)).isEqualTo(damaged);
            disk.flipBit(FIRST, at, at % 8);
        }
        restart();
        assertThat(rig.texts("s")).startsWith("acknowledged");
    }

    @Test
    void flippedBitInAnOlderSegmentCostsThatEntryAlone() {
        for (int i = 1; i <= 200; i++) {
            rig.write(data("s", "<" + i + ">"));
        }
        rig.idle();
        assertThat(disk.flipBitIn("<7>".getBytes(UTF_8))).isOne();
        restart();
        StreamPage before = rig.read(StreamRange.forward("s", 0, 200)).result;
        assertThat(before.entries()).hasSize(6);
        assertThat(before.more()).isTrue();
        assertThat(rig.read(StreamRange.forward("s", 6, 200)).failure).hasMessageContainingAll("address 7", FIRST);
        assertThat(rig.read(7).failure).hasMessageContaining("damaged");
        assertThat(rig.read(StreamRange.forward("s", 7, 200)).result.entries()).hasSize(193);
        assertThat(rig.write(data("s", "more"))).isEqualTo(201);
    }

    @Test
    void frameBeyondATornOneNeverComesBack() {
        // Two appends share one sync, so the second proves nothing about the first.
        rig.store.append(List.of(rig.entry(1, data("s", "lost"))), () -> {});
        rig.append(rig.entry(2, data("s", "ghost")));
        disk.flipBitIn("lost".getBytes(UTF_8));
        restart();
        // This frame ends exactly where the leftover begins.
        rig.write(data("s", "anew"));
        restart();
        assertThat(rig.texts("s")).containsExactly("anew");
    }

    @Test
    void recordsOfACutFrameDoNotCompleteANewOne() {
        rig.append(rig.entry(1, data("s", "old one")), rig.entry(2, data("s", "old two")));
        byte[] old = disk.contents(FIRST);
        disk.flipBitIn("old one".getBytes(UTF_8));
        restart();
        rig.append(rig.entry(1, data("s", "new one")), rig.entry(2, data("s", "new two")));
        byte[] mixed = disk.contents(FIRST);
        int second = disk.indexOf(FIRST, "new one".getBytes(UTF_8)) + "new one".length();
        System.arraycopy(old, second, mixed, second, old.length - second);
        disk.setContents(FIRST, mixed);
        restart();
        assertThat(rig.texts("s")).isEmpty();
    }

    @Test
    void framesInsideAPayloadProveNothing() {
        rig.write(data("s", "first"));
        int start = endOfFrames();
        Map<String, byte[]> image = image();
        rig.write(data("s", "second"));
        rig.write(data("s", "third"));
        // These are real frames of this very segment, and one says that more than the first was synced.
        byte[] frames = Arrays.copyOf(disk.contents(FIRST), endOfFrames());
        restore(image);
        restart();
        rig.write(Part.data("s", frames));
        disk.flipBit(FIRST, start + 17, 3);
        restart();
        assertThat(rig.texts("s")).containsExactly("first");
    }

    @Test
    void staleFramesOfARecycledSegmentStayDead() {
        for (int i = 0; i < 400; i++) {
            long address = rig.write(data("s", "same size"));
            if (i % 20 == 0) {
                rig.write(Part.trim("s", address));
                rig.idle();
            }
            long mark = rig.store.mark();
            restart();
            assertThat(rig.store.mark()).isEqualTo(mark);
        }
        assertThat(rig.texts("s")).hasSize(19);
        assertThat(disk.list()).filteredOn(name -> name.startsWith("segment-")).hasSizeLessThan(6);
    }

    @Test
    void failedSyncIsFinalAndAcknowledgesNothing() {
        rig.write(data("s", "safe"));
        disk.failNextSync();
        List<String> acknowledged = new ArrayList<>();
        rig.store.append(List.of(rig.entry(2, data("s", "doomed"))), () -> acknowledged.add("append"));
        rig.await(() -> rig.failure != null);
        long syncs = disk.syncs();
        rig.store.append(List.of(rig.entry(3, data("s", "later"))), () -> acknowledged.add("later"));
        rig.store.sync(() -> acknowledged.add("seal"));
        rig.idle();
        assertThat(rig.read(1).failure).isSameAs(rig.failure);
        rig.close();
        assertThat(acknowledged).isEmpty();
        assertThat(disk.syncs()).isEqualTo(syncs);
        assertThat(rig.failure).hasMessageContainingAll("stopped", "Input/output error", "Check the disk");
        restart();
        assertThat(rig.texts("s")).containsExactly("safe");
    }

    @Test
    void whatARestartFindsInThePageCacheIsMadeDurable() {
        disk.failNextSync();
        rig.store.append(List.of(rig.entry(1, data("s", "cached only"))), () -> {});
        rig.await(() -> rig.failure != null);
        disk.kill();
        assertThat(new Rig(disk, TINY).commitHeld().texts("s")).containsExactly("cached only");
        restart();
        assertThat(rig.texts("s")).containsExactly("cached only");
    }

    @Test
    void emptyOrHeaderlessLastSegmentDoesNotBlockTheStart() {
        rig.write(data("s", "kept"));
        disk.setContents("segment-0000000097", new byte[0]);
        disk.setContents("segment-0000000098", new byte[4096]);
        disk.setContents("segment-0000000099.tmp", new byte[100]);
        restart();
        for (int i = 0; i < 200; i++) {
            rig.write(data("s", "more"));
        }
        restart();
        assertThat(rig.texts("s")).hasSize(201);
        assertThat(disk.list()).doesNotContain("segment-0000000097");
    }

    @Test
    void missingSegmentRefusesTheStartWhicheverItIs() {
        for (int i = 0; i < 200; i++) {
            rig.write(data("s", "payload"));
        }
        rig.close();
        Map<String, byte[]> image = image();
        List<String> used = disk.list().stream()
                .filter(name -> name.startsWith("segment-") && disk.indexOf(name, "payload".getBytes(UTF_8)) >= 0)
                .toList();
        assertThat(used).hasSizeGreaterThan(2);
        for (String name : used) {
            restore(image);
            disk.setContents(name, null);
            assertThatThrownBy(this::restart).hasMessageContainingAll(name + " is missing", "backup");
        }
    }

    @Test
    void droppedEntriesStayDroppedWhenTheirAddressesAreUsedAgain() {
        rig.append(rig.entry(1, data("s", "kept")), rig.entry(3, data("s", "void")), rig.entry(4, data("s", "void")));
        rig.store.endEpoch(1, 1);
        rig.epoch = 2;
        rig.append(rig.entry(2, data("s", "two")), rig.entry(3, data("s", "three")));
        rig.store.commit(4);
        restart();
        assertThat(rig.texts("s")).containsExactly("kept", "two", "three");
    }
}

package dev.plait.logunit.internal.store;

import static dev.plait.logunit.internal.store.Rig.TINY;
import static dev.plait.logunit.internal.store.Rig.data;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.logunit.internal.disk.FileDisk;
import dev.plait.logunit.internal.disk.SimulatedDisk;
import dev.plait.logunit.internal.index.NamePage;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.seam.SimulatedLoop;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JournalStoreTest {
    private static final StoreOptions DEFAULTS = StoreOptions.builder().build();

    private final SimulatedDisk disk = new SimulatedDisk(1);

    @Test
    void appendsThatWaitTogetherShareOneSyncAndTheMarkCostsNone() {
        Rig rig = new Rig(disk, DEFAULTS);
        long syncs = disk.syncs();
        List<Integer> synced = new ArrayList<>();
        IntStream.rangeClosed(1, 50)
                .forEach(i -> rig.store.append(List.of(rig.entry(i, data("s", "x"))), () -> synced.add(i)));
        assertThat(synced).isEmpty();
        rig.loop.settle();
        rig.store.commit(50);
        rig.append(rig.entry(51, data("s", "x")));
        assertThat(synced).hasSize(50).isSorted();
        assertThat(disk.syncs() - syncs).isEqualTo(2);
        disk.crash();
        assertThat(new Rig(disk, DEFAULTS).store.mark()).isEqualTo(50);
    }

    @Test
    void withoutSyncAppendsSkipItButASealDoesNot() {
        Rig rig = new Rig(disk, DEFAULTS.toBuilder().sync(false).build());
        long syncs = disk.syncs();
        rig.write(data("s", "x"));
        assertThat(disk.syncs()).isEqualTo(syncs);
        rig.sync();
        disk.crash();
        assertThat(new Rig(disk, DEFAULTS).texts("s")).containsExactly("x");
    }

    @Test
    void heldEntriesAreNotReadable() {
        Rig rig = new Rig(disk, DEFAULTS);
        rig.append(rig.entry(1, data("s", "x")));
        assertThat(rig.store.holdsAboveMark("s")).isTrue();
        assertThat(rig.store.holdsAboveMark("t")).isFalse();
        assertThat(rig.texts("s")).isEmpty();
        rig.store.commit(1);
        assertThat(rig.store.holdsAboveMark("s")).isFalse();
        assertThat(rig.texts("s")).containsExactly("x");
    }

    @Test
    void secondCopyOfAHeldEntryIsHarmlessAndADifferentOneIsRefused() {
        Rig rig = new Rig(disk, DEFAULTS);
        rig.append(rig.entry(1, data("s", "x")));
        rig.append(rig.entry(1, data("s", "x")));
        rig.epoch = 2;
        assertThatThrownBy(() -> rig.append(rig.entry(1, data("s", "y")))).hasMessageContaining("Address 1 is taken");
        disk.crash();
        assertThat(new Rig(disk, DEFAULTS).commitHeld().texts("s")).containsExactly("x");
    }

    @Test
    void recentEntriesAndNothingNewerAreAnsweredBeforeTheCallReturns() {
        Rig rig = new Rig(disk, DEFAULTS.toBuilder().cacheBytes(2000).build());
        rig.write(data("quiet", "x"));
        for (int i = 0; i < 100; i++) {
            rig.write(data("busy", "x"));
        }
        assertThat(atOnce(rig, "busy", 96).entries()).hasSize(5);
        assertThat(atOnce(rig, "quiet", 1).entries()).isEmpty();
        assertThat(atOnce(rig, "unknown", 0).entries()).isEmpty();
        assertThat(atOnce(rig, "busy", 0)).as("evicted").isNull();
    }

    private static StreamPage atOnce(Rig rig, String stream, long after) {
        Rig.Answer<StreamPage> answer = new Rig.Answer<>();
        rig.store.read(StreamRange.forward(stream, after, StreamRange.LATEST), answer);
        return answer.result;
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 32 << 20})
    void pagesStopAtTheirLimits(long cacheBytes) {
        Rig rig = new Rig(disk, DEFAULTS.toBuilder().cacheBytes(cacheBytes).build());
        for (int i = 0; i < Limits.PAGE_ENTRIES + 1; i++) {
            rig.write(data("many", ""), Part.data("large", new byte[i < 4 ? Limits.PAGE_BYTES / 2 : 0]));
        }
        StreamPage many = rig.read(new StreamRange("many", 0, StreamRange.LATEST, true, Integer.MAX_VALUE)).result;
        assertThat(many.entries()).hasSize(Limits.PAGE_ENTRIES);
        assertThat(many.more()).isTrue();
        StreamPage large = rig.read(StreamRange.forward("large", 0, 4)).result;
        assertThat(large.entries()).hasSize(2);
        assertThat(large.more()).isTrue();
    }

    @Test
    void trimmingFreesTheDiskAndDiskBytesFollows() {
        Rig rig = new Rig(disk, TINY);
        for (int i = 0; i < 300; i++) {
            rig.write(Part.data("s", new byte[1000]));
        }
        rig.idle();
        long otherFiles = disk.usedBytes() - rig.store.diskBytes();
        assertThat(rig.store.diskBytes()).isGreaterThan(300_000);
        rig.write(Part.trim("s", 300));
        rig.idle();
        assertThat(rig.store.diskBytes()).isLessThan(30_000).isEqualTo(disk.usedBytes() - otherFiles);
        assertThat(rig.read(1).trimmedThrough).isOne();
    }

    @Test
    void boundsOfRecycledStreamsSurviveTheLossOfEveryIndex() {
        Rig rig = new Rig(disk, TINY);
        long tail = rig.write(data("gone", "forgotten payload"));
        rig.write(Part.trim("gone", tail));
        for (int i = 0; i < 100; i++) {
            rig.write(Part.trim("churn", rig.write(Part.data("churn", new byte[1000]))));
            rig.idle();
        }
        for (int i = 0; i < 20; i++) {
            rig.write(Part.data("kept", new byte[1000]));
        }
        rig.close();
        assertThat(disk.flipBitIn("forgotten payload".getBytes(UTF_8))).isZero();
        disk.list().stream().filter(name -> name.startsWith("index-")).forEach(name -> disk.setContents(name, null));
        rig = new Rig(disk, TINY);
        assertThat(rig.bounds("gone")).isEqualTo(new StreamBounds(tail, tail));
        assertThat(rig.entries("kept")).hasSize(20);
    }

    @Test
    void segmentIsNotWrittenAgainUnderAReadThatIsStillQueued() {
        SimulatedLoop loop = new SimulatedLoop();
        Executor slowReader = task -> loop.schedule(Duration.ofSeconds(20).toNanos(), task);
        Rig rig = new Rig(disk, TINY, loop, new StoreThreads(loop, slowReader, loop));
        rig.write(data("s", "wanted"));
        Rig.Answer<StreamPage> answer = new Rig.Answer<>();
        rig.store.read(StreamRange.forward("s", 0, 1), answer);
        for (int i = 0; i < 30; i++) {
            rig.write(Part.trim("s", rig.write(Part.data("s", new byte[1000]))));
            loop.settle();
        }
        assertThat(answer.answers).isZero();
        rig.await(() -> answer.answers > 0);
        assertThat(answer.failure).isNull();
        assertThat(answer.result.entries().get(0).payload()).asString(UTF_8).isEqualTo("wanted");
    }

    @Test
    void boundsThatFillSegmentsAreNotCarriedRoundForEver() {
        Rig rig = new Rig(disk, TINY);
        for (int i = 0; i < 200; i++) {
            String name = "n".repeat(200) + i;
            rig.write(Part.trim(name, rig.write(Part.data(name, new byte[500]))));
        }
        rig.loop.advance(Duration.ofSeconds(30));
        long syncs = disk.syncs();
        rig.loop.advance(Duration.ofSeconds(30));
        assertThat(disk.syncs()).isEqualTo(syncs);
        assertThat(rig.read(1).trimmedThrough).isOne();
        assertThat(rig.bounds("n".repeat(200) + 0)).isEqualTo(new StreamBounds(1, 1));
    }

    @Test
    void indexThatADamagedBlockSpoilsIsRebuiltByTheReadThatFindsIt() {
        Rig rig = new Rig(disk, TINY);
        for (int i = 0; i < 20; i++) {
            rig.write(Part.data("s", new byte[1000]));
        }
        rig.idle();
        byte[] intact = disk.contents("index-0000000001");
        disk.flipBit("index-0000000001", 4096 + 12, 1);
        assertThat(rig.entries("s")).hasSize(20);
        rig.idle();
        assertThat(disk.contents("index-0000000001")).isEqualTo(intact);
    }

    @Test
    void startReadsLittleOfALongJournal() {
        StoreOptions options = StoreOptions.builder().segmentBytes(256 << 10).build();
        Rig rig = new Rig(disk, options);
        for (int i = 0; i < 2000; i++) {
            rig.write(Part.data("s" + i % 100, new byte[10_000]));
        }
        rig.idle();
        disk.crash();
        long before = disk.bytesRead();
        rig = new Rig(disk, options);
        assertThat(disk.bytesRead() - before).isLessThan(disk.usedBytes() / 20);
        assertThat(rig.entries("s7")).hasSize(20);
    }

    @Test
    void smallStoreIsSmallOnRealFilesAndStillTakesTheLargestEntry(@TempDir Path directory) {
        String name = "é".repeat(Limits.STREAM_NAME_BYTES / 2);
        byte[] payload = new byte[14 << 20];
        new Random(1).nextBytes(payload);
        try (FileDisk files = FileDisk.open(directory)) {
            Rig rig = new Rig(files, DEFAULTS);
            rig.write(data(name, "small"));
            rig.idle();
            assertThat(rig.store.diskBytes()).isLessThan(2 << 20);
            rig.write(Part.data(name, payload));
            rig.close();
        }
        try (FileDisk files = FileDisk.open(directory)) {
            List<StreamEntry> entries = new Rig(files, DEFAULTS).entries(name);
            assertThat(entries).hasSize(2);
            assertThat(Arrays.mismatch(entries.get(1).payload(), payload)).isEqualTo(-1);
        }
    }

    @Test
    void listsStreamsWithUntrimmedEntriesInOrderAndInPages() {
        SimulatedDisk own = new SimulatedDisk(1);
        Rig first = new Rig(own, Rig.TINY);
        for (String name : List.of("b/2", "a", "b/1", "b", "b/3", "c", "b/gone", "b/back")) {
            first.write(Rig.data(name, "x"));
        }
        first.write(Part.trim("b/gone", 8), Part.trim("b/back", 8), Part.trim("b/never", 8));
        first.write(Rig.data("b/back", "x"));
        assertThat(list(first, "b/", "", 9)).isEqualTo(new NamePage(List.of("b/1", "b/2", "b/3", "b/back"), false));
        first.close();

        Rig second = new Rig(own, Rig.TINY).commitHeld();
        assertThat(list(second, "b", "", 2)).isEqualTo(new NamePage(List.of("b", "b/1"), true));
        assertThat(list(second, "b", "b/2", 2)).isEqualTo(new NamePage(List.of("b/3", "b/back"), false));
        assertThat(list(second, "b", "b/back", 2).names()).isEmpty();
        assertThat(list(second, "", "b/back", 2).names()).containsExactly("c");
    }

    @Test
    void emptiedStreamsAreListedApart() {
        Rig rig = new Rig(disk, DEFAULTS);
        long gone = rig.write(Part.data("gone", new byte[1]), Part.data("back", new byte[1]));
        rig.write(
                Part.trim("gone", gone),
                Part.trim("back", gone),
                Part.trim("unwritten", gone),
                Part.trim("untouched", 0));
        rig.write(Part.data("back", new byte[1]));

        NamePage emptied = rig.<NamePage>ask(answer -> rig.store.list("", "", 10, true, answer)).result;
        assertThat(emptied.names()).containsExactly("gone", "unwritten");
    }

    private static NamePage list(Rig rig, String prefix, String after, int limit) {
        return rig.<NamePage>ask(answer -> rig.store.list(prefix, after, limit, false, answer)).result;
    }

    @Test
    void memoryDoesNotAnswerForWhatIsTrimmed() {
        Rig rig = new Rig(new SimulatedDisk(1), StoreOptions.builder().build());
        long first = rig.write(Rig.data("s", "a"));
        long second = rig.write(Rig.data("s", "b"));
        assertThat(rig.store.recent(StreamRange.forward("s", 0, second)).entries())
                .hasSize(2);

        rig.write(Part.trim("s", first));

        assertThat(rig.store.recent(StreamRange.forward("s", 0, second))).isNull();
        assertThat(rig.store.recent(StreamRange.forward("s", first, second)).entries())
                .hasSize(1);
    }
}

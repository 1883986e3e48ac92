package dev.plait.blob;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.blob.internal.Row;
import dev.plait.objects.SharedSortedMap;
import dev.plait.runtime.Plait;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class CollectionTest extends WithBlobs {
    private final byte[] large = noise(1, 2 * CHUNK + 10);

    @Test
    void deletedBlobsGiveTheirDiskSpaceBack() throws Exception {
        for (int i = 0; i < 10; i++) {
            put("b" + i, noise(i, 3 * CHUNK));
        }
        assertThat(diskBytes()).isGreaterThan(120L << 20);
        for (int i = 1; i < 10; i++) {
            blobs.delete("b" + i);
        }
        assertThat(blobs.collect()).as("within the retention").isZero();
        collectAnHourLater();

        for (int i = 0; diskBytes() > 96L << 20; i++) {
            assertThat(i).as("tenths of a second with %d bytes", diskBytes()).isLessThan(600);
            Thread.sleep(100);
        }
        assertHolds("b0", noise(0, 3 * CHUNK));
    }

    private long diskBytes() {
        return Arrays.stream(directory.toFile().listFiles())
                .mapToLong(File::length)
                .sum();
    }

    @Test
    void aBodyOfManyPiecesIsReadAndRemovedInSteps() throws Exception {
        try (Upload upload = blobs.upload(zeros(70L * CHUNK))) {
            upload.publish("a");
        }
        assertThat(blobs.get("a").transferTo(OutputStream.nullOutputStream())).isEqualTo(70L * CHUNK);
        blobs.delete("a");
        pass(Duration.ofHours(1));
        blobs.collectDue();

        assertThat(chunks()).isEmpty();
        assertThat(index().keySet()).containsExactly("settings", "swept");
    }

    private SharedSortedMap<String, Row> index() {
        return SharedSortedMap.open(plait, BlobStore.OBJECT, String.class, Row.class);
    }

    private static InputStream zeros(long count) {
        return new SequenceInputStream(
                Collections.enumeration(Collections.nCopies((int) (count / CHUNK), new byte[CHUNK]).stream()
                        .map(WithBlobs::in)
                        .toList()));
    }

    @Test
    void anUploadThatFailsOrIsNotPublishedLeavesNothing() throws Exception {
        assertThatThrownBy(() -> blobs.put("a", pausing(large, CHUNK + 5, () -> {
                    assertThat(chunks()).hasSize(1);
                    assertThat(blobs.list("")).isEmpty();
                    throw new IOException("cable");
                })))
                .hasMessage("cable");
        assertThat(chunks()).isEmpty();

        blobs.upload(in(large)).close();
        assertThat(chunks()).isEmpty();
        assertThat(index().keySet()).containsExactly("settings");
    }

    @Test
    void anInterruptedUploadLeavesNothing() {
        assertThatThrownBy(() -> blobs.put("a", pausing(large, CHUNK + 5, Thread.currentThread()::interrupt)))
                .hasMessageContaining("interrupted");
        assertThat(Thread.interrupted()).isTrue();
        assertThat(chunks()).isEmpty();
        assertThat(leases()).isEmpty();
    }

    @Test
    void anUploadThatIsNeverClosedHoldsNothingForEver() throws Exception {
        blobs.upload(in(new byte[1])).publish("a");
        assertThat(leases()).isEmpty();

        Upload forgotten = blobs.upload(in(new byte[2]));
        pass(Duration.ofHours(23));
        collectAnHourLater();
        assertThat(chunks()).hasSize(2);
        collectAnHourLater();
        assertThat(leases()).hasSize(1);
        assertThat(chunks()).hasSize(1);
        assertThatThrownBy(() -> forgotten.publish("b")).hasMessageContaining("Upload it again");
    }

    @Test
    void anUploadLastsAsLongAsItsClient() throws Exception {
        try (Plait other = connect()) {
            BlobStore.open(other).upload(pausing(large, CHUNK + 5, this::collectAnHourLater));
            collectAnHourLater();
            assertThat(chunks()).hasSize(3);
        }
        collectAnHourLater();
        assertThat(chunks()).isEmpty();
    }

    /** As if every client had been paused for longer than its leases. */
    private void endLeases() {
        leases().clear();
    }

    private Map<Long, Long> leases() {
        return SharedSortedMap.open(plait, "plait.leases", Long.class, Long.class)
                .headMap(0L);
    }

    @Test
    void aPausedUploaderGoesOnWithinTheRetentionAndFailsAfterIt() throws Exception {
        blobs.put("a", pausing(large, CHUNK + 5, () -> {
            endLeases();
            blobs.collect();
        }));
        assertHolds("a", large);

        assertThatThrownBy(() -> blobs.put("b", pausing(noise(2, 2 * CHUNK), CHUNK + 5, () -> {
                    endLeases();
                    collectAnHourLater();
                })))
                .hasMessageContaining("Upload it again");
        assertThat(blobs.info("b")).isEmpty();
        assertThat(chunks()).hasSize(3);
    }

    @Test
    void aLateWriteIsSweptUpAndOtherStreamsAreLeftAlone() throws Exception {
        put("a", new byte[1]);
        String stream = chunks().get(0);
        blobs.delete("a");
        collectAnHourLater();
        put("a", new byte[1]);
        plait.log().append(stream, new byte[1]);
        plait.log().append("plait.blobs:mine", new byte[1]);

        blobs.collectDue();
        assertThat(chunks()).hasSize(2).doesNotContain(stream);
        assertHolds("a", new byte[1]);
    }

    @Test
    void anUploadKeepsTheChunksThatItSharesWithADeletedBlob() throws Exception {
        put("old", large);
        blobs.put("new", pausing(large, CHUNK + 5, () -> {
            blobs.delete("old");
            collectAnHourLater();
            assertThat(chunks()).hasSize(1);
        }));
        assertHolds("new", large);
    }

    @Test
    void aReaderKeepsItsVersionWhileItReadsAndThenFailsClearly() throws Exception {
        blobs.setRetention(Duration.ofSeconds(1));
        put("a", large);
        BlobStream reader = blobs.get("a");
        put("a", new byte[1]);
        for (int chunk = 0; chunk < 2; chunk++) {
            pass(Duration.ofMillis(600));
            blobs.collect();
            // The reader paces itself by the real clock.
            Thread.sleep(300);
            assertThat(reader.readNBytes(CHUNK))
                    .isEqualTo(Arrays.copyOfRange(large, chunk * CHUNK, (chunk + 1) * CHUNK));
        }
        collectAnHourLater();
        assertThatThrownBy(reader::read).hasMessageContaining("have been collected");
    }

    @Test
    void aNamedSnapshotKeepsItsBlobsAndNoOthers() throws Exception {
        put("kept", large);
        long address = plait.snapshots().create("s").address();
        assertThat(plait.log().tail("object.snapshots:"))
                .as("what the collector watches")
                .isEqualTo(address);
        put("later", noise(2, 10));
        blobs.delete("kept");
        blobs.delete("later");
        collectAnHourLater();
        assertThat(chunks()).hasSize(3);
        assertThat(plait.snapshotAt(address, () -> get("kept"))).isEqualTo(large);

        put("again", large);
        plait.snapshots().rollBack("s", List.of(BlobStore.OBJECT));
        plait.snapshots().delete("s");
        collectAnHourLater();
        assertThat(blobs.list("").map(BlobInfo::name)).containsExactly("kept");
        assertThat(chunks()).hasSize(3);
        assertHolds("kept", large);
    }

    @Test
    void aStreamOutlivesTheCallThatOpenedItInANamedSnapshot() throws Exception {
        plait.snapshots().create("before");
        put("a", large);
        long address = plait.snapshots().create("s").address();
        blobs.delete("a");
        collectAnHourLater();

        BlobStream reader = plait.snapshotAt(address, () -> blobs.get("a"));
        reader.skip(2 * CHUNK - 1);
        assertThat(reader.read()).isEqualTo(large[2 * CHUNK - 1] & 0xff);
        plait.snapshots().delete("s");
        blobs.collect();
        assertThatThrownBy(reader::read).hasMessageContaining("have been collected");
    }

    @Test
    void whatARollbackTookCanBeReadInTheHistoryUntilItIsCollected() throws Exception {
        plait.snapshots().create("s");
        put("a", new byte[5]);
        long address = plait.address();
        plait.snapshots().rollBack("s", List.of(BlobStore.OBJECT));

        assertThat(plait.snapshotAt(address, () -> get("a"))).hasSize(5);
        blobs.collect();
        assertThatThrownBy(() -> plait.snapshotAt(address, () -> get("a"))).hasMessageContaining("have been collected");
    }

    @Test
    void aRollbackFailsTheUploadThatItCuts() throws Exception {
        byte[] content = noise(3, 3 * CHUNK);
        InputStream first = pausing(
                Arrays.copyOf(content, 2 * CHUNK + 5),
                CHUNK + 5,
                () -> plait.snapshots().create("s"));
        InputStream rest = pausing(
                Arrays.copyOfRange(content, 2 * CHUNK + 5, content.length),
                0,
                () -> plait.snapshots().rollBack("s", List.of(BlobStore.OBJECT)));

        assertThatThrownBy(() -> blobs.put("a", new SequenceInputStream(first, rest)))
                .hasMessageContaining("rolled back");
        plait.snapshots().delete("s");
        blobs.collect();
        assertThat(chunks()).isEmpty();
    }

    @Test
    void anUploadThatARollbackCutsLeavesTheChunksOfLaterSnapshotsAlone() throws Exception {
        plait.snapshots().create("early");
        assertThatThrownBy(() -> blobs.put("a", pausing(new byte[2 * CHUNK], CHUNK + 5, () -> {
                    put("sharer", new byte[CHUNK]);
                    plait.snapshots().create("late");
                    plait.snapshots().rollBack("early", List.of(BlobStore.OBJECT));
                })))
                .hasMessageContaining("rolled back");

        plait.snapshots().rollBack("late", List.of(BlobStore.OBJECT));
        assertHolds("sharer", new byte[CHUNK]);
    }

    @Test
    void deletingTheIndexFreesAllButWhatASnapshotHas() throws Exception {
        put("a", large);
        long address = plait.snapshots().create("with a").address();
        put("b", new byte[1]);
        plait.delete(BlobStore.OBJECT);
        plait.snapshots().create("without blobs");
        assertThat(BlobStore.exists(plait)).isTrue();

        assertThat(plait.snapshotAt(address, () -> get("a"))).isEqualTo(large);

        blobs.collectDue();
        assertThat(chunks()).hasSize(3);
        plait.snapshots().rollBack("with a", List.of(BlobStore.OBJECT));
        assertHolds("a", large);
    }

    @Test
    void racingClientsNeverLoseAChunkOrLeakOne() throws Exception {
        blobs.setRetention(Duration.ZERO);
        List<byte[]> contents = List.of(noise(1, 300_000), noise(2, 10));
        ExecutorService pool = Executors.newCachedThreadPool();
        List<Future<?>> writers = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            String name = "writer" + i;
            Random random = new Random(i);
            writers.add(pool.submit(() -> {
                try (Plait own = connect()) {
                    BlobStore store = BlobStore.open(own);
                    for (int round = 0; round < 40; round++) {
                        byte[] content = contents.get(random.nextInt(2));
                        store.put(name, in(content));
                        assertHolds(name, content);
                        store.delete(name);
                        store.collect();
                    }
                }
                return null;
            }));
        }
        while (!writers.stream().allMatch(Future::isDone)) {
            long address = plait.snapshots().create("s").address();
            List<BlobInfo> seen = plait.snapshotAt(address, () -> blobs.list("").toList());
            blobs.collect();
            for (BlobInfo info : seen) {
                assertThat(plait.snapshotAt(address, () -> get(info.name()))).hasSize((int) info.size());
            }
            plait.snapshots().delete("s");
        }
        for (Future<?> writer : writers) {
            writer.get();
        }
        pool.shutdown();
        blobs.collect();
        assertThat(chunks()).isEmpty();
    }
}

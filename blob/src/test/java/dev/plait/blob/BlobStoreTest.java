package dev.plait.blob;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.plait.codec.JpegCodec;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.StorageException;
import dev.plait.runtime.TooLargeException;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;

class BlobStoreTest extends WithBlobs {
    @Test
    void everySizeComesBackWithItsFacts() throws Exception {
        for (int size : new int[] {0, 1, CHUNK, 2 * CHUNK + 1}) {
            byte[] content = noise(size, size);
            BlobInfo info = blobs.put("a", in(content), Map.of("type", "noise"));

            assertHolds("a", content);
            assertThat(blobs.info("a")).contains(info);
            assertThat(info.size()).isEqualTo(size);
            assertThat(info.metadata()).isEqualTo(Map.of("type", "noise"));
            assertThat(info.sha256())
                    .isEqualTo(HexFormat.of()
                            .formatHex(MessageDigest.getInstance("SHA-256").digest(content)));
        }
    }

    @Test
    void aRangeFetchesOnlyItsChunks() throws Exception {
        byte[] content = noise(1, 2 * CHUNK + 100);
        put("head", Arrays.copyOf(content, CHUNK));
        String first = chunks().get(0);
        put("a", content);

        for (int[] range : new int[][] {{0, 0}, {5, 9}, {CHUNK - 1, CHUNK + 2}, {2 * CHUNK + 100, 7}}) {
            assertThat(blobs.get("a", range[0], range[1]).readAllBytes())
                    .isEqualTo(Arrays.copyOfRange(content, range[0], Math.min(content.length, range[0] + range[1])));
        }
        assertThatThrownBy(() -> blobs.get("a", content.length + 1, 1)).hasMessageContaining("past its end");
        assertThatThrownBy(() -> blobs.get("a", -1, 1)).hasMessageContaining("negative");

        plait.log().trim(first, plait.address());
        BlobStream skipping = blobs.get("a");
        assertThat(skipping.skip(CHUNK)).isEqualTo(CHUNK);
        assertThat(skipping.read()).isEqualTo(content[CHUNK] & 0xff);
        assertThat(skipping.skip(Long.MAX_VALUE)).isEqualTo(CHUNK + 99);
        assertThat(skipping.read()).isEqualTo(-1);
        assertThatThrownBy(() -> get("a")).hasMessageContaining("has been trimmed, though blob 'a' needs it");
    }

    @Test
    void equalChunksAreStoredOnceAndGoWithTheirLastBlob() throws Exception {
        byte[] zeros = new byte[3 * CHUNK + 1];
        put("a", zeros);
        put("b", new byte[CHUNK]);
        assertThat(chunks()).hasSize(2);

        assertThat(blobs.delete("a")).isTrue();
        assertThat(blobs.delete("a")).isFalse();
        collectAnHourLater();
        assertThat(chunks()).hasSize(1);
        assertHolds("b", new byte[CHUNK]);

        blobs.delete("b");
        collectAnHourLater();
        assertThat(chunks()).isEmpty();
        put("a", zeros);
        assertHolds("a", zeros);
    }

    @Test
    void aJpegIsRecompressed() throws Exception {
        assumeTrue(
                JpegCodec.missingLibrary().isEmpty() || System.getenv("CI") != null, "the native library is missing");
        BufferedImage image = new BufferedImage(640, 480, BufferedImage.TYPE_3BYTE_BGR);
        Random random = new Random(1);
        for (int i = 0; i < 640 * 480; i++) {
            image.setRGB(i % 640, i / 640, 0x010101 * (i % 640 / 4 + random.nextInt(40)));
        }
        ByteArrayOutputStream jpeg = new ByteArrayOutputStream();
        ImageIO.write(image, "jpeg", jpeg);

        assertThat(put("photo", jpeg.toByteArray()).compressedSize()).isLessThan(jpeg.size() * 92L / 100);
        assertHolds("photo", jpeg.toByteArray());
    }

    @Test
    void listsByPrefixAndFromAName() throws Exception {
        List<String> names = List.of("a", "a/1", "a/2", "a0", "a\uffff", "a\uffffz", "b", "\ud7ff", "\ud83d\ude00");
        for (String name : names) {
            put(name, new byte[0]);
        }
        blobs.setMetadata("a/2", Map.of("k", "v"));

        assertThat(blobs.list("").map(BlobInfo::name)).containsExactlyElementsOf(names);
        assertThat(blobs.list("a").map(BlobInfo::name)).containsExactlyElementsOf(names.subList(0, 6));
        assertThat(blobs.list("a\uffff").map(BlobInfo::name)).containsExactly("a\uffff", "a\uffffz");
        assertThat(blobs.list("\ud7ff").map(BlobInfo::name)).containsExactly("\ud7ff");
        assertThat(blobs.list("a/", "a/1").map(BlobInfo::metadata)).containsExactly(Map.of("k", "v"));
        assertThat(blobs.list("a/", "z")).isEmpty();
    }

    @Test
    void publishingIsPartOfATransaction() throws Exception {
        SharedMap<String, String> owners = SharedMap.open(plait, "owners", String.class, String.class);
        byte[] content = noise(1, 1000);
        try (Upload upload = blobs.upload(in(content))) {
            assertThatThrownBy(() -> plait.transact(() -> {
                        upload.publish("a");
                        throw new IOException("changed my mind");
                    }))
                    .hasMessage("changed my mind");
            assertThat(blobs.info("a")).isEmpty();

            AtomicInteger runs = new AtomicInteger();
            plait.transact(() -> {
                owners.set("a", owners.getOrDefault("b", "nobody"));
                upload.publish("a");
                assertHolds("a", content);
                assertThat(CompletableFuture.supplyAsync(() -> blobs.info("a")).join())
                        .isEmpty();
                if (runs.incrementAndGet() == 1) {
                    CompletableFuture.runAsync(() -> owners.set("b", "ada")).join();
                }
            });
            assertThat(runs).hasValue(2);
            assertThatThrownBy(() -> upload.publish("b")).hasMessageContaining("has been published");
        }
        collectAnHourLater();
        assertThat(owners.get("a")).isEqualTo("ada");
        assertHolds("a", content);
    }

    @Test
    void anUploadThatIsClosedBeforeTheCommitIsNotPublished() throws Exception {
        Upload upload = blobs.upload(in(noise(1, 1000)));
        assertThatThrownBy(() -> plait.transact(() -> {
                    upload.publish("a");
                    upload.close();
                }))
                .hasMessageContaining("published or closed");
        assertThat(blobs.info("a")).isEmpty();
    }

    @Test
    void puttingAFileAgainMendsEveryBlobThatHasItsDamagedChunks() throws Exception {
        byte[] content = noise(1, CHUNK + 1000);
        put("a", content);
        put("b", content);
        List<String> damaged = chunks();
        plait.log().trim(damaged.get(0), plait.address());
        plait.log().append(damaged.get(1), new byte[1]);

        put("a", content);
        assertHolds("a", content);
        assertHolds("b", content);
        assertThat(chunks()).hasSize(2).doesNotContainAnyElementsOf(damaged);

        blobs.delete("a");
        collectAnHourLater();
        assertHolds("b", content);
        blobs.delete("b");
        collectAnHourLater();
        assertThat(chunks()).isEmpty();
    }

    @Test
    void anUploadThatFindsItsOwnChunkDamagedFails() {
        assertThatThrownBy(() -> blobs.put(
                        "a",
                        pausing(
                                new byte[2 * CHUNK],
                                CHUNK + 5,
                                () -> plait.log().trim(chunks().get(0), plait.address()))))
                .hasMessageContaining("lost during this upload");
        assertThat(blobs.info("a")).isEmpty();
    }

    @Test
    void mistakesAreRefusedBeforeAnythingIsWritten() {
        long before = plait.address();
        assertThatThrownBy(() -> put("", new byte[1])).hasMessageContaining("1 to 1024 bytes");
        assertThatThrownBy(() -> put("é".repeat(513), new byte[1])).hasMessageContaining("has 1026");
        assertThatThrownBy(() -> put("\ud83d", new byte[1])).hasMessageContaining("surrogate");
        assertThatThrownBy(() -> blobs.put("a", in(new byte[1]), Map.of("k", "\ud83d")))
                .hasMessageContaining("metadata cannot hold half");
        assertThatThrownBy(() -> blobs.put("a", in(new byte[1]), Map.of("k", "v".repeat(1 << 14))))
                .isInstanceOf(TooLargeException.class);
        assertThatThrownBy(() -> plait.transact(() -> put("a", new byte[1])))
                .hasMessageContaining("Call upload before");
        assertThatThrownBy(() -> blobs.get("a")).isInstanceOf(NoSuchBlobException.class);
        assertThat(plait.address()).isEqualTo(before);
    }

    @Test
    void anUploadGoesInSmallEntriesAndAChangedChunkIsNeverServed() throws Exception {
        put("a", noise(1, CHUNK));
        String stream = chunks().get(0);
        assertThat(plait.log().readBackward(stream, Long.MAX_VALUE, 100))
                .isNotEmpty()
                .allMatch(part -> part.data().length <= 256 << 10);

        plait.log().append(stream, new byte[1]);
        assertThatThrownBy(() -> get("a")).isInstanceOf(StorageException.class);
    }
}

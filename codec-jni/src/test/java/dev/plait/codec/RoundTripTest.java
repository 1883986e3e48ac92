package dev.plait.codec;

import static dev.plait.codec.Photos.bytes;
import static dev.plait.codec.Photos.find;
import static dev.plait.codec.Photos.splice;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.plait.codec.JpegCodec.Level;
import dev.plait.codec.JpegCodec.Summary;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class RoundTripTest {
    private static final JpegCodec CODEC = JpegCodec.create();

    @BeforeAll
    static void requireLibrary() {
        Photos.requireLibrary();
    }

    @TestFactory
    Stream<DynamicTest> everyHabitIsModelled() {
        return Samples.all(403, 301).entrySet().stream()
                .map(sample -> dynamicTest(sample.getKey(), () -> {
                    for (Level level : Level.values()) {
                        Summary summary = roundTrip(CODEC.withLevel(level), sample.getValue());
                        assertThat(summary.originalBytes() - summary.modelledBytes())
                                .isLessThan(1400);
                    }
                }));
    }

    @Test
    void aPhotoShrinksAndBestShrinksItMore() throws IOException {
        byte[] photo = Photos.baseline(1200, 900);
        long usual = roundTrip(CODEC, photo).compressedBytes();

        assertThat(usual).isLessThan(photo.length * 76L / 100);
        assertThat(roundTrip(CODEC.withLevel(Level.BEST), photo).compressedBytes())
                .isLessThan(usual);
    }

    @Test
    void everyShapeIsModelled() throws IOException {
        for (int[] size : new int[][] {{1, 1}, {8, 8}, {9, 17}, {1, 2000}, {2000, 1}, {129, 257}, {30000, 200}}) {
            assertThat(roundTrip(CODEC, Photos.baseline(size[0], size[1])).modelledBytes())
                    .isPositive();
            assertThat(roundTrip(CODEC, Photos.progressive(size[0], size[1])).modelledBytes())
                    .isPositive();
        }
    }

    @Test
    void threadsDoNotChangeTheBytes() throws IOException {
        OddEncoder restarts = new OddEncoder();
        restarts.width = 2000;
        restarts.height = 1500;
        restarts.restartInterval = 7;
        restarts.padding = -1;
        for (byte[] photo : List.of(Photos.baseline(2000, 1500), Photos.progressive(2000, 1500), restarts.encode())) {
            assertThat(roundTrip(CODEC.withThreads(3), photo).modelledBytes()).isGreaterThan(photo.length - 1000);
            assertThat(CODEC.withThreads(3).compress(photo))
                    .isEqualTo(CODEC.withThreads(1).compress(photo));
        }
    }

    @Test
    void whatIsNotModelledGoesThroughZstd() throws IOException {
        byte[] photo = Photos.baseline(64, 64);
        int frame = find(photo, 0xc0, 0);
        byte[] arithmetic = splice(photo, frame + 1, 1, bytes(0xc9));
        byte[] twelveBit = splice(photo, frame + 4, 1, bytes(12));
        for (byte[] file : List.of(bytes(), bytes(0xff, 0xd8, 0xff), Photos.noise(9 << 20), arithmetic, twelveBit)) {
            Summary summary = roundTrip(CODEC, file);
            assertThat(summary.modelledBytes()).isZero();
            assertThat(summary.compressedBytes()).isLessThan(file.length + 500);
        }
        assertThat(roundTrip(CODEC, "words ".repeat(9999).getBytes(UTF_8)).compressedBytes())
                .isLessThan(100);
    }

    @Test
    void aTinyFileMayClaimAnySize() throws IOException {
        for (byte[] photo : List.of(Photos.baseline(16, 16), Photos.progressive(16, 16))) {
            int frame = Math.max(find(photo, 0xc0, 0), find(photo, 0xc2, 0));
            byte[] boastful = splice(photo, frame + 5, 4, bytes(0xff, 0xff, 0xff, 0xff));
            assertThat(roundTrip(CODEC, boastful).compressedBytes()).isLessThan(2000);
        }
    }

    @Test
    void aDamagedJpegComesBackAsDamagedAsItWas() throws IOException {
        Random random = new Random(1);
        for (byte[] sample : Samples.all(48, 40).values()) {
            for (int i = 0; i < 12; i++) {
                byte[] damaged = Arrays.copyOf(sample, i < 3 ? random.nextInt(sample.length) + 1 : sample.length);
                damaged[random.nextInt(damaged.length)] = (byte) (i % 4 == 0 ? 0xff : random.nextInt());
                roundTrip(CODEC.withThreads(1), damaged);
            }
        }
    }

    @Test
    void theCorpusRoundTripsIfThereIsOne() throws IOException {
        String corpus = System.getenv("PLAIT_JPEG_CORPUS");
        assumeTrue(corpus != null, "set PLAIT_JPEG_CORPUS to a directory of JPEGs");
        try (Stream<Path> all = Files.walk(Path.of(corpus))) {
            List<Path> files = all.filter(Files::isRegularFile).toList();
            assertThat(files).isNotEmpty();
            for (Path file : files) {
                roundTrip(CODEC, Files.readAllBytes(file));
            }
        }
    }

    private static Summary roundTrip(JpegCodec codec, byte[] original) throws IOException {
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        Summary written = codec.compress(new ByteArrayInputStream(original), compressed);
        ByteArrayOutputStream restored = new ByteArrayOutputStream();
        Summary read = codec.decompress(new ByteArrayInputStream(compressed.toByteArray()), restored);

        assertThat(Arrays.mismatch(restored.toByteArray(), original)).isEqualTo(-1);
        assertThat(written)
                .isEqualTo(read)
                .isEqualTo(new Summary(original.length, compressed.size(), read.modelledBytes()));
        return written;
    }
}

package dev.plait.codec.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.codec.DamagedDataException;
import dev.plait.codec.JpegCodec;
import dev.plait.codec.Photos;
import dev.plait.codec.Samples;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormatTest {
    private static final Path GOLDEN = Path.of("src/test/resources/golden");
    private static final Settings USUAL = new Settings(false, false, 1);

    @BeforeAll
    static void requireLibrary() {
        Photos.requireLibrary();
    }

    /** If this fails, stored files have become unreadable: the change needs a new record kind or version. */
    @ParameterizedTest
    @CsvSource({"default, false", "default, true", "best, false", "best, true"})
    void goldenFilesStayAsTheyAre(String level, boolean portable) throws IOException {
        byte[] original = Files.readAllBytes(GOLDEN.resolve("samples.jpg"));
        byte[] golden = Files.readAllBytes(GOLDEN.resolve(level + ".plj"));
        Settings settings = new Settings(level.equals("best"), portable, 2);
        ByteArrayOutputStream restored = new ByteArrayOutputStream();

        Decompressor.decompress(new ByteArrayInputStream(golden), settings, restored);

        assertThat(restored.toByteArray()).isEqualTo(original);
        assertThat(payloads(records(original, settings))).isEqualTo(payloads(read(golden)));
    }

    @Test
    void thePortablePathWritesTheSameBytes() throws IOException {
        for (Map.Entry<String, byte[]> sample : Samples.all(150, 140).entrySet()) {
            for (boolean best : new boolean[] {false, true}) {
                assertThat(container(records(sample.getValue(), new Settings(best, true, 1))))
                        .as(sample.getKey())
                        .isEqualTo(container(records(sample.getValue(), new Settings(best, false, 1))));
            }
        }
    }

    @Test
    void everyChangedOrMissingByteIsAnErrorBeforeAnyWrongByte() {
        byte[] original = Photos.join(Photos.baseline(24, 24), Photos.progressive(24, 24));
        byte[] compressed = JpegCodec.create().compress(original);
        for (int at = 0; at < compressed.length; at++) {
            byte[] changed = compressed.clone();
            changed[at] ^= (byte) (1 << at % 8);
            assertRefused(changed, original);
            assertRefused(Arrays.copyOf(compressed, at), original);
        }
        assertRefused(Photos.join(compressed, new byte[1]), original);
    }

    @Test
    void aMissingRecordIsNoticed() throws IOException {
        byte[] original = Photos.join(Photos.baseline(24, 24), Photos.progressive(24, 24));
        List<StoredRecord> records = records(original, USUAL);
        int firstRecordBytes = container(records.subList(0, 1)).length - container(List.of()).length;

        assertRefused(Photos.splice(container(records), 4, firstRecordBytes, new byte[0]), original);
    }

    @Test
    void aRecordThatDecodesToOtherBytesIsAnError() throws IOException {
        StoredRecord good = records(Photos.baseline(24, 24), USUAL).get(0);
        StoredRecord bad = new StoredRecord(
                good.kind(),
                good.literalLength(),
                good.descriptionLength(),
                good.pieceLength(),
                good.checksum() + 1,
                good.packed(),
                good.payload());

        assertThatThrownBy(() -> JpegCodec.create().decompress(container(List.of(bad)), 9999))
                .isInstanceOf(DamagedDataException.class)
                .hasMessageContaining("other bytes");
    }

    @Test
    void anEncodeThatDoesNotVerifyGivesWayToZstd() throws IOException {
        byte[] photo = Photos.baseline(64, 64);
        try (Window window = new Window(new ByteArrayInputStream(photo))) {
            window.advance();
            int[] bounds = window.search(1 << 20);
            byte[] original = window.read(0, bounds[1]);
            byte[] payload = window.encode(0, USUAL);
            List<StoredRecord> made = new ArrayList<>();

            new RecordMaker(USUAL).piece(original, bounds[0], window.describe(0), payload, made::add);
            original[original.length - 9]++;
            new RecordMaker(USUAL).piece(original, bounds[0], window.describe(0), payload, made::add);

            assertThat(made)
                    .extracting(StoredRecord::kind)
                    .containsExactly(StoredRecord.Kind.DEFAULT, StoredRecord.Kind.LITERAL);
        }
    }

    @Test
    void aFewBytesCannotClaimALargeProgressiveImage() throws IOException {
        byte[] blank = Photos.write(Photos.scene(1, 1, 1).createCompatibleWritableRaster(6400, 3200), 0.9f, true);
        try (Window window = new Window(new ByteArrayInputStream(blank))) {
            window.advance();
            int[] bounds = window.search(1 << 20);
            int length = bounds[1] - bounds[0];
            byte[] description = window.describe(0);
            byte[] payload = window.encode(0, USUAL);
            ByteArrayOutputStream out = new ByteArrayOutputStream();

            NativeJpeg.decode(description, payload, length, false, false, 1, out::write);

            assertThat(out.toByteArray()).isEqualTo(window.read(bounds[0], bounds[1]));
            assertThatThrownBy(() -> NativeJpeg.decode(
                            description, Arrays.copyOf(payload, 800), length, false, false, 1, out::write))
                    .hasMessageContaining("too short for its image");
        }
    }

    @Test
    void otherFilesAndNewerVersionsAreNamedAsSuch() {
        JpegCodec codec = JpegCodec.create();

        assertThatThrownBy(() -> codec.decompress(Photos.baseline(8, 8), 99))
                .hasMessageContaining("does not start with PLJ");
        assertThatThrownBy(() -> codec.decompress(Photos.bytes('P', 'L', 'J', 2), 99))
                .hasMessageContaining("Use a newer Plait");
    }

    private static void assertRefused(byte[] compressed, byte[] original) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        assertThatThrownBy(() -> Decompressor.decompress(new ByteArrayInputStream(compressed), USUAL, out))
                .isInstanceOf(IOException.class);
        assertThat(out.toByteArray()).isEqualTo(Arrays.copyOf(original, out.size()));
    }

    /** zstd is free to change its output, so only the rest is pinned. */
    private static byte[] payloads(List<StoredRecord> records) {
        return Photos.join(records.stream().map(StoredRecord::payload).toArray(byte[][]::new));
    }

    private static List<StoredRecord> records(byte[] original, Settings settings) throws IOException {
        List<StoredRecord> records = new ArrayList<>();
        Compressor.compress(new ByteArrayInputStream(original), settings, false, records::add);
        return records;
    }

    private static List<StoredRecord> read(byte[] container) throws IOException {
        RecordReader reader = new RecordReader(new ByteArrayInputStream(container));
        List<StoredRecord> records = new ArrayList<>();
        for (StoredRecord record = reader.next(); record != null; record = reader.next()) {
            records.add(record);
        }
        return records;
    }

    private static byte[] container(List<StoredRecord> records) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        RecordWriter writer = new RecordWriter(out);
        for (StoredRecord record : records) {
            writer.write(record);
        }
        writer.finish();
        return out.toByteArray();
    }
}

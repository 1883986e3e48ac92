package dev.plait.codec;

import static dev.plait.codec.JpegCodec.MAX_CHUNK_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.codec.JpegCodec.Chunk;
import dev.plait.codec.JpegCodec.Summary;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamsTest {
    private static final JpegCodec CODEC = JpegCodec.create();

    @BeforeAll
    static void requireLibrary() {
        Photos.requireLibrary();
    }

    @Test
    void aLargePhotoBecomesChunksThatDecodeAlone() throws IOException {
        OddEncoder encoder = new OddEncoder();
        encoder.width = 6000;
        encoder.height = 4400;
        byte[] photo = encoder.encode();

        assertThat(photo.length).isGreaterThan(2 * MAX_CHUNK_BYTES);
        assertThat(chunked(photo).modelledBytes()).isGreaterThan(photo.length - 1000);
    }

    @Test
    void aLargeProgressivePhotoIsModelledAsFarAsAChunkReaches() throws IOException {
        byte[] photo = Photos.write(Photos.scene(4000, 2400, 1), 1f, true);

        assertThat(photo.length).isGreaterThan(MAX_CHUNK_BYTES + 10_000);
        assertThat(chunked(photo).modelledBytes()).isBetween(MAX_CHUNK_BYTES - 100_000L, (long) MAX_CHUNK_BYTES);
    }

    @Test
    void photosInAnArchiveAreFoundWhereverAReadEnds() throws IOException {
        byte[] photo = Photos.baseline(400, 300);
        long alone = chunked(photo).modelledBytes();
        for (int before : new int[] {0, 1, 2, 3, 4, 30, 300, 620, 9000}) {
            byte[] archive = Photos.join(new byte[MAX_CHUNK_BYTES - before], photo, new byte[9 << 20], photo);
            assertThat(chunked(archive).modelledBytes())
                    .as("%d bytes before", before)
                    .isEqualTo(2 * alone);
        }
    }

    @Test
    void anEmptyInputHasNoChunks() throws IOException {
        assertThat(chunked(new byte[0])).isEqualTo(new Summary(0, 0, 0));
    }

    @Test
    void buffersAreConsumedAndTheOriginalIsLimited() throws IOException {
        byte[] photo = Photos.baseline(100, 100);
        ByteBuffer direct = ByteBuffer.allocateDirect(photo.length + 5)
                .position(5)
                .put(photo)
                .position(5);

        ByteBuffer compressed = CODEC.compress(direct);

        assertThat(direct.hasRemaining()).isFalse();
        assertThat(CODEC.decompress(compressed.duplicate(), photo.length)).isEqualTo(ByteBuffer.wrap(photo));
        assertThatThrownBy(() -> CODEC.decompress(compressed, photo.length - 1)).hasMessageContaining("maxBytes");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void rowsArriveOneBandAtATimeAndAFailedWriteStopsThem(int threads) {
        byte[] photo = Photos.baseline(800, 3000);
        byte[] compressed = CODEC.compress(photo);
        IOException full = new IOException("The disk is full.");
        List<Integer> writes = new ArrayList<>();
        OutputStream out = new OutputStream() {
            @Override
            public void write(int value) {
                throw new AssertionError();
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                writes.add(length);
                if (writes.size() == 3) {
                    throw full;
                }
            }
        };

        assertThatThrownBy(() -> CODEC.withThreads(threads).decompress(new ByteArrayInputStream(compressed), out))
                .isSameAs(full);
        assertThat(writes).hasSize(3).allMatch(length -> length < photo.length / 8);
    }

    @Test
    void anInterruptEndsACall() {
        Thread.currentThread().interrupt();

        assertThatThrownBy(() -> CODEC.compress(new ByteArrayInputStream(new byte[9]), OutputStream.nullOutputStream()))
                .isInstanceOf(InterruptedIOException.class);
        assertThat(Thread.interrupted()).isTrue();
    }

    private static Summary chunked(byte[] original) throws IOException {
        List<Chunk> chunks = new ArrayList<>();
        Summary summary = CODEC.compressToChunks(new ByteArrayInputStream(original), chunks::add);
        int offset = 0;
        for (Chunk chunk : chunks) {
            assertThat(chunk.offset()).isEqualTo(offset);
            byte[] expected = Arrays.copyOfRange(original, offset, offset + chunk.length());
            assertThat(Arrays.mismatch(CODEC.decompress(chunk.compressed(), MAX_CHUNK_BYTES), expected))
                    .isEqualTo(-1);
            offset += chunk.length();
        }
        assertThat(summary.originalBytes()).isEqualTo(original.length).isEqualTo(offset);
        return summary;
    }
}

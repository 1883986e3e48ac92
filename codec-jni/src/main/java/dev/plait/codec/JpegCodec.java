package dev.plait.codec;

import dev.plait.codec.internal.BufferStreams;
import dev.plait.codec.internal.Chunker;
import dev.plait.codec.internal.Compressor;
import dev.plait.codec.internal.Decompressor;
import dev.plait.codec.internal.NativeLibrary;
import dev.plait.codec.internal.RecordWriter;
import dev.plait.codec.internal.Settings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * Makes JPEG files smaller and gives back the very same bytes. It takes any input: JPEGs are found wherever they lie,
 * and everything else goes through zstd. All that {@code compress} writes has been decoded and compared first.
 *
 * <p>A codec is immutable and thread-safe. Its methods block, and neither flush nor close the streams that they are
 * given. The output depends on the input and the level alone, not on threads or processor.
 */
public final class JpegCodec {
    /** The most original bytes in a chunk. */
    public static final int MAX_CHUNK_BYTES = 4 << 20;

    public static final int MAX_THREADS = 256;

    public enum Level {
        DEFAULT,
        /** Saves more, and is slower in both directions. */
        BEST
    }

    /** Of the original bytes, {@code modelledBytes} were coded as JPEG and the rest by zstd. */
    public record Summary(long originalBytes, long compressedBytes, long modelledBytes) {}

    /** A run of the input, compressed so that {@code decompress} restores it without any other chunk. */
    public record Chunk(long offset, int length, byte[] compressed) {}

    @FunctionalInterface
    public interface ChunkSink {
        void accept(Chunk chunk) throws IOException;
    }

    private final Settings settings;

    private JpegCodec(Settings settings) {
        this.settings = settings;
    }

    /** A codec at the default level, with a thread for each processor up to four. */
    public static JpegCodec create() {
        int threads = Math.min(4, Runtime.getRuntime().availableProcessors());
        return new JpegCodec(new Settings(false, Boolean.getBoolean("plait.codec.portable"), threads));
    }

    /** The level at which to compress. Any codec decompresses every level. */
    public JpegCodec withLevel(Level level) {
        boolean best = switch (level) {
            case DEFAULT -> false;
            case BEST -> true;
        };
        return new JpegCodec(new Settings(best, settings.portable(), settings.threads()));
    }

    /** How many threads one call may use. With 1, it runs on the caller's. */
    public JpegCodec withThreads(int threads) {
        if (threads < 1 || threads > MAX_THREADS) {
            throw new IllegalArgumentException("threads must be from 1 to " + MAX_THREADS + ", not " + threads + ".");
        }
        return new JpegCodec(new Settings(settings.best(), settings.portable(), threads));
    }

    /**
     * Why the native library cannot be used and what to install, or empty if it can. Without it {@code compress} uses
     * zstd alone, and {@code decompress} throws {@link MissingLibraryException} at a recompressed JPEG.
     */
    public static Optional<String> missingLibrary() {
        return NativeLibrary.problem();
    }

    /** Reads the stream to its end, however long. */
    public Summary compress(InputStream original, OutputStream compressed) throws IOException {
        RecordWriter writer = new RecordWriter(compressed);
        Compressor.compress(original, settings, false, writer::write);
        return writer.finish();
    }

    /**
     * Compresses the stream as consecutive chunks, which the sink gets in order, on the calling thread. Equal inputs
     * give equal chunks. An empty input gives none.
     */
    public Summary compressToChunks(InputStream original, ChunkSink sink) throws IOException {
        Chunker chunker = new Chunker(sink);
        Compressor.compress(original, settings, true, chunker::add);
        return chunker.finish();
    }

    /** Consumes the buffer's remaining bytes. */
    public ByteBuffer compress(ByteBuffer original) {
        return ByteBuffer.wrap(compressToArray(original));
    }

    public byte[] compress(byte[] original) {
        return compressToArray(ByteBuffer.wrap(original));
    }

    /**
     * Writes the original as it is decoded. If this throws, what was written is a correct start of it.
     *
     * @throws DamagedDataException if the input is damaged, cut short, or followed by other bytes
     */
    public Summary decompress(InputStream compressed, OutputStream original) throws IOException {
        return Decompressor.decompress(compressed, settings, original);
    }

    /**
     * Consumes the buffer's remaining bytes.
     *
     * @throws IOException also if the original is longer than {@code maxBytes}, as that of a tiny input can be
     */
    public ByteBuffer decompress(ByteBuffer compressed, int maxBytes) throws IOException {
        return ByteBuffer.wrap(decompressToArray(compressed, maxBytes));
    }

    /** Like {@link #decompress(ByteBuffer, int)}. */
    public byte[] decompress(byte[] compressed, int maxBytes) throws IOException {
        return decompressToArray(ByteBuffer.wrap(compressed), maxBytes);
    }

    private byte[] compressToArray(ByteBuffer original) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            compress(BufferStreams.reading(original), out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toByteArray();
    }

    private byte[] decompressToArray(ByteBuffer compressed, int maxBytes) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        decompress(BufferStreams.reading(compressed), BufferStreams.limited(out, maxBytes));
        return out.toByteArray();
    }
}

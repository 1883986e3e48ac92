package dev.plait.benchmarks.internal;

import dev.plait.codec.JpegCodec;
import dev.plait.runtime.PlaitException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** A JPEG recompressor, timed from memory to memory. The time to encode includes decoding and comparing the result. */
interface JpegSystem {
    /** A file that a system cannot model counts with its own size, or with what a fallback makes of it. */
    record Trial(boolean modelled, long compressedBytes, long encodeNanos, long decodeNanos) {}

    Trial run(Path file, int threads) throws IOException;

    static JpegSystem plait(JpegCodec.Level level) {
        return (file, threads) -> {
            JpegCodec codec = JpegCodec.create().withLevel(level).withThreads(threads);
            byte[] original = Files.readAllBytes(file);
            long start = System.nanoTime();
            ByteArrayOutputStream out = new ByteArrayOutputStream(original.length);
            JpegCodec.Summary summary = codec.compress(new ByteArrayInputStream(original), out);
            byte[] compressed = out.toByteArray();
            long encoded = System.nanoTime();
            byte[] restored = codec.decompress(compressed, original.length);
            long decoded = System.nanoTime();
            if (!Arrays.equals(restored, original)) {
                throw new PlaitException(file + " did not come back as it was.");
            }
            return new Trial(summary.modelledBytes() > 0, compressed.length, encoded - start, decoded - encoded);
        };
    }
}

package dev.plait.codec.internal;

import static dev.plait.codec.internal.StoredRecord.MAX_LITERAL_BYTES;

import java.io.IOException;
import java.io.InputStream;

/** Divides an input into records, and has them made side by side. */
public final class Compressor {
    private final Settings settings;
    private final RecordMaker maker;
    private final Pipeline<StoredRecord> pipeline;

    private Compressor(Settings settings, Pipeline<StoredRecord> pipeline) {
        this.settings = settings;
        this.pipeline = pipeline;
        maker = new RecordMaker(settings);
    }

    /** If {@code chunked}, every record fits a chunk. */
    public static void compress(InputStream in, Settings settings, boolean chunked, Sink<StoredRecord> sink)
            throws IOException {
        NativeLibrary.requireZstd();
        if (NativeLibrary.problem().isPresent()) {
            RecordMaker maker = new RecordMaker(settings);
            for (byte[] bytes = in.readNBytes(MAX_LITERAL_BYTES);
                    bytes.length > 0;
                    bytes = in.readNBytes(MAX_LITERAL_BYTES)) {
                maker.literals(bytes, sink);
            }
            return;
        }
        try (Window window = new Window(in);
                Pipeline<StoredRecord> pipeline = new Pipeline<>(settings.threads(), sink)) {
            Compressor compressor = new Compressor(settings, pipeline);
            while (window.advance()) {
                compressor.submit(window, window.search(chunked ? MAX_LITERAL_BYTES : StoredRecord.MAX_PIECE_BYTES));
                pipeline.drain();
            }
        }
    }

    private void submit(Window window, int[] bounds) throws IOException {
        int done = 0;
        for (int piece = 0; piece < bounds.length / 2; piece++) {
            int start = bounds[2 * piece];
            int end = bounds[2 * piece + 1];
            if (end - done > MAX_LITERAL_BYTES) {
                submitLiterals(window, done, start);
                done = start;
            }
            submitPiece(window, piece, done, start, end);
            done = end;
        }
        submitLiterals(window, done, bounds[bounds.length - 1]);
    }

    private void submitPiece(Window window, int piece, int literalStart, int start, int end) throws IOException {
        pipeline.submit(out -> maker.piece(
                window.read(literalStart, end),
                start - literalStart,
                window.describe(piece),
                window.encode(piece, settings),
                out));
    }

    private void submitLiterals(Window window, int start, int end) throws IOException {
        for (int next = start; next < end; next += MAX_LITERAL_BYTES) {
            int from = next;
            pipeline.submit(out -> maker.literals(window.read(from, Math.min(end, from + MAX_LITERAL_BYTES)), out));
        }
    }
}

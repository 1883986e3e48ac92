package dev.plait.codec.internal;

import dev.plait.codec.JpegCodec.Summary;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Decodes a container's records side by side. */
public final class Decompressor {
    private Decompressor() {}

    public static Summary decompress(InputStream in, Settings settings, OutputStream out) throws IOException {
        NativeLibrary.requireZstd();
        RecordReader reader = new RecordReader(in);
        try (Pipeline<byte[]> pipeline = new Pipeline<>(settings.threads(), out::write)) {
            for (StoredRecord next = reader.next(); next != null; next = reader.next()) {
                StoredRecord record = next;
                pipeline.submit(sink -> record.decode(settings, sink));
            }
            pipeline.drain();
        }
        return reader.summary();
    }
}

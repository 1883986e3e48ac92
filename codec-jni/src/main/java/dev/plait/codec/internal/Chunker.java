package dev.plait.codec.internal;

import dev.plait.codec.JpegCodec;
import dev.plait.codec.JpegCodec.Chunk;
import dev.plait.codec.JpegCodec.ChunkSink;
import dev.plait.codec.JpegCodec.Summary;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Gathers as many records as fit into each chunk, which is a whole container of its own. */
public final class Chunker {
    private final ChunkSink sink;
    private final List<StoredRecord> waiting = new ArrayList<>();
    private int waitingBytes;
    private Summary total = new Summary(0, 0, 0);

    public Chunker(ChunkSink sink) {
        this.sink = sink;
    }

    public void add(StoredRecord record) throws IOException {
        if (waitingBytes + record.length() > JpegCodec.MAX_CHUNK_BYTES) {
            endChunk();
        }
        waiting.add(record);
        waitingBytes += record.length();
        if (waitingBytes == JpegCodec.MAX_CHUNK_BYTES) {
            endChunk();
        }
    }

    public Summary finish() throws IOException {
        if (!waiting.isEmpty()) {
            endChunk();
        }
        return total;
    }

    private void endChunk() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        RecordWriter writer = new RecordWriter(out);
        for (StoredRecord record : waiting) {
            writer.write(record);
        }
        Summary added = writer.finish();
        waiting.clear();
        sink.accept(new Chunk(total.originalBytes(), waitingBytes, out.toByteArray()));
        waitingBytes = 0;
        total = new Summary(
                total.originalBytes() + added.originalBytes(),
                total.compressedBytes() + added.compressedBytes(),
                total.modelledBytes() + added.modelledBytes());
    }
}

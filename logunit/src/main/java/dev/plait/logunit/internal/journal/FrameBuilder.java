package dev.plait.logunit.internal.journal;

import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.EntryCodec;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.Trim;
import java.util.List;

/** Collects the records of one frame. The writer's thread stamps it, so the loop computes no checksums. */
public final class FrameBuilder {
    private static final int STREAM_BOUNDS_BYTES = Frames.RECORD_HEADER_BYTES + 2 + 2 * 9;

    private final ByteWriter out;

    public FrameBuilder(long expectedRecordBytes) {
        out = new ByteWriter(Math.toIntExact(Frames.HEADER_BYTES + expectedRecordBytes));
        clear();
    }

    /** Leaves only the space for the header. */
    void clear() {
        out.clear();
        out.i64(0).i64(0).i64(0).i64(0);
    }

    /** An upper bound on the size of these records. */
    public static long recordBytes(List<Entry> entries, List<Trim> trims) {
        long bytes = 0;
        for (Entry entry : entries) {
            bytes += Frames.RECORD_HEADER_BYTES + EntryCodec.maxBytes(entry.parts());
        }
        for (Trim trim : trims) {
            bytes += recordBytes(trim.stream());
        }
        return bytes;
    }

    /** An upper bound on the size of the record of a stream's bounds. */
    public static long recordBytes(String stream) {
        return (long) STREAM_BOUNDS_BYTES + ByteWriter.utf8Length(stream);
    }

    /** The size so far, which is where the next record begins. */
    public int size() {
        return out.size();
    }

    public void add(Entry entry) {
        int start = begin(Frames.ENTRY);
        EntryCodec.write(out, entry);
        end(start);
    }

    public void add(String stream, StreamBounds bounds) {
        int start = begin(Frames.STREAM_BOUNDS);
        out.string(stream).varLong(bounds.trimmedThrough()).varLong(bounds.tail());
        end(start);
    }

    private int begin(int kind) {
        int start = out.size();
        out.i64(0).u8(kind);
        return start;
    }

    private void end(int start) {
        out.setI32(start + 4, out.size() - start);
    }

    byte[] array() {
        return out.array();
    }
}

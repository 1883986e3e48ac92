package dev.plait.logunit.internal.index;

import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.entry.Limits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Every stream that was ever written, by name. It is the only part of the index that stays on the heap, and is what
 * lets the loop say "nothing is newer" by itself. The loop adds to it; any thread may read it. It is hashed:
 * with a million names, each step of a sorted search misses the processor's cache, which would slow every commit.
 *
 * <p>Its snapshot spares a start from reading every segment's index. It is taken while the table changes, which is
 * safe because states only grow and are merged by maximum.
 *
 * <pre>
 * header = generation                                  segments before this one are covered; numbers are varints
 * block  = (name trimmedThrough tail generationBits)*
 * </pre>
 */
public final class StreamTable {
    /** A state, its name's string and array, and its share of the map, the list and {@link LiveNames}. */
    private static final int STREAM_HEAP_BYTES = 184;

    private static final int MAX_NUMBER_BYTES = 2 + 3 * 10;

    private final Map<String, StreamState> byName = new LinkedHashMap<>();
    private final List<StreamState> byAge = new ArrayList<>();
    private long heapBytes;

    public synchronized @Nullable StreamState find(String name) {
        return byName.get(name);
    }

    public synchronized StreamState findOrAdd(String name) {
        StreamState stream = byName.get(name);
        if (stream == null) {
            stream = new StreamState(name);
            byName.put(name, stream);
            byAge.add(stream);
            boolean compact = ByteWriter.utf8Length(name) == name.length();
            heapBytes += STREAM_HEAP_BYTES + (compact ? 1L : 2L) * name.length();
        }
        return stream;
    }

    /** The streams so far, oldest first. Copying the references is quick, and the caller may then take its time. */
    public synchronized List<StreamState> all() {
        return new ArrayList<>(byAge);
    }

    public long heapBytes() {
        return heapBytes;
    }

    /** Writes a snapshot, which covers the segments before {@code generation}. It gives up early if cancelled. */
    public void write(DiskFile to, long tag, long generation, BooleanSupplier cancelled) throws IOException {
        BlockFile.Writer out = new BlockFile.Writer(to, tag);
        for (StreamState stream : all()) {
            if (!out.fits((long) ByteWriter.utf8Length(stream.name()) + MAX_NUMBER_BYTES)) {
                if (cancelled.getAsBoolean()) {
                    throw new IOException("the store is closing");
                }
                out.endBlock();
            }
            out.block.string(stream.name()).varLong(stream.trimmedThrough()).varLong(stream.tail());
            out.block.varLong(stream.generationBits());
        }
        out.finish(header -> header.varLong(generation));
    }

    /**
     * Merges a snapshot and returns the first generation that it does not cover. A damaged one throws {@link
     * MalformedException}; what was merged until then is true all the same.
     */
    public long read(DiskFile from, long tag) throws IOException {
        BlockFile file = new BlockFile(from, tag);
        for (int block = 1; block <= file.blocks(); block++) {
            ByteReader in = file.read(block);
            while (in.remaining() > 0) {
                findOrAdd(in.string(Limits.STREAM_NAME_BYTES)).raise(in.varLong(), in.varLong(), in.varLong());
            }
        }
        return file.header().varLong();
    }
}

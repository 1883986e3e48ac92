package dev.plait.txn.internal.engine;

import dev.plait.txn.internal.codec.Output;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one worker has produced in one epoch. The epoch thread takes it over once the epoch has closed. */
final class Harvest {
    private static final int FIRST_CHUNK_BYTES = 512;
    private static final int CHUNK_BYTES = 128 << 10;

    final List<Output> chunks = new ArrayList<>();
    final List<Garbage> garbage = new ArrayList<>();

    /** What the chunks count for in the backlog. */
    long bytes;

    private @Nullable Output chunk;

    /** A chunk with that much room. Only a new chunk touches the shared backlog. */
    Output roomFor(int needed, Admission admission) {
        if (chunk == null || chunk.room() < needed) {
            int capacity = Math.max(needed, (int) Math.min(CHUNK_BYTES, FIRST_CHUNK_BYTES + bytes));
            chunk = new Output(capacity);
            chunks.add(chunk);
            bytes += capacity;
            admission.charge(capacity);
        }
        return chunk;
    }
}

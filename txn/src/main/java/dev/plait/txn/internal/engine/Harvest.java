package dev.plait.txn.internal.engine;

import dev.plait.txn.internal.codec.Output;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one worker has produced in one epoch. The epoch thread takes it over once the epoch has closed. */
final class Harvest {
    // Many threads with one small transaction each must not fill the backlog.
    private static final int SMALL_CHUNKS = 4;
    private static final int SMALL_CHUNK_BYTES = 1024;

    final List<Output> chunks = new ArrayList<>();
    final List<Garbage> garbage = new ArrayList<>();

    private @Nullable Output chunk;

    /** A chunk with that much room. Only a new chunk touches what workers share. */
    Output roomFor(int needed, Admission admission) {
        if (chunk == null || chunk.room() < needed) {
            chunk = admission.lend(
                    Math.max(needed, chunks.size() < SMALL_CHUNKS ? SMALL_CHUNK_BYTES : Admission.CHUNK_BYTES));
            chunks.add(chunk);
        }
        return chunk;
    }
}

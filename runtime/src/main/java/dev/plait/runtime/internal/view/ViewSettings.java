package dev.plait.runtime.internal.view;

import dev.plait.protocol.internal.local.Slices;
import java.time.Clock;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How one client, or one server, keeps its views.
 *
 * @param memoryBytes the heap that they may take together
 * @param checkpointBytes the least log between two checkpoints of an object, and a quarter of a checkpoint's part
 * @param background where checkpoints are written, one at a time
 * @param writesCheckpoints by stream; the others are only compared with
 * @param slices where the log is in this process, so that views can leave large bytes in it
 */
public record ViewSettings(
        Clock clock,
        long memoryBytes,
        int checkpointBytes,
        Executor background,
        Predicate<String> writesCheckpoints,
        @Nullable Slices slices) {
    public static final int CHECKPOINT_BYTES = 256 << 10;
}

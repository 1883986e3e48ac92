package dev.plait.runtime.internal.view;

import dev.plait.protocol.internal.local.Slices;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How one client, or one server, keeps its views.
 *
 * @param memoryBytes the heap that they may take together
 * @param checkpointBytes the least log between two checkpoints of an object, and a quarter of a checkpoint's part
 * @param busyTime for how long after one checkpoint of an object the next may be put off
 * @param background where checkpoints are written, one at a time
 * @param writesCheckpoints by stream; the others are only compared with
 * @param slices where the log is in this process, so that views can leave large bytes in it
 */
public record ViewSettings(
        Clock clock,
        long memoryBytes,
        int checkpointBytes,
        Duration busyTime,
        Executor background,
        Predicate<String> writesCheckpoints,
        @Nullable Slices slices) {
    public static final int CHECKPOINT_BYTES = 256 << 10;

    private static final Duration MAX_BUSY_TIME = Duration.ofMinutes(1);

    /** Settings under which every point is used. */
    public ViewSettings(
            Clock clock,
            long memoryBytes,
            int checkpointBytes,
            Executor background,
            Predicate<String> writesCheckpoints,
            @Nullable Slices slices) {
        this(clock, memoryBytes, checkpointBytes, Duration.ZERO, background, writesCheckpoints, slices);
    }

    /** For a server. A checkpoint frees nothing for a whole history window, so one that comes a tenth of that later costs little space. */
    public ViewSettings keepingHistoryFor(Duration window) {
        Duration tenth = window.dividedBy(10);
        Duration busy = tenth.compareTo(MAX_BUSY_TIME) < 0 ? tenth : MAX_BUSY_TIME;
        return new ViewSettings(clock, memoryBytes, checkpointBytes, busy, background, writesCheckpoints, slices);
    }
}

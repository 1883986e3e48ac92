package dev.plait.cli.internal;

import dev.plait.server.internal.backup.Progress;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;

/** Says every two seconds how far a task has come, so a quick one says nothing. */
@RequiredArgsConstructor
final class ProgressLines implements Consumer<Progress> {
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Output out;
    private long shownNanos = System.nanoTime();
    private long shownBytes;

    @Override
    public void accept(Progress progress) {
        long nanos = System.nanoTime() - shownNanos;
        if (nanos >= PERIOD_NANOS) {
            long bytes = progress.bytes() - (progress.bytes() < shownBytes ? 0 : shownBytes);
            out.note(String.format(
                    Locale.ROOT,
                    "%s: %.0f%%, %.1f MB, %.1f MB/s",
                    progress.task(),
                    Math.floor(100.0 * progress.done() / Math.max(1, progress.total())),
                    progress.bytes() / 1e6,
                    bytes * 1e3 / nanos));
            restart(progress.bytes());
        }
    }

    /** Keeps quiet for another period. */
    void restart(long bytes) {
        shownNanos = System.nanoTime();
        shownBytes = bytes;
    }
}

package dev.plait.logunit.internal.store;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.disk.ColdTier;
import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.journal.Segment;
import dev.plait.protocol.internal.seam.Loop;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import lombok.extern.slf4j.Slf4j;

/**
 * Moves segments that have been neither written nor read for a time to the cold tier, in small steps. It belongs to the loop.
 * A segment may be retired, and its file used again, at any point before the last step; the move is then dropped.
 */
@Slf4j
final class Cooler {
    private static final int STEP_BYTES = 1 << 20;
    private static final long RETRY_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final ColdTier tier;
    private final Catalog catalog;
    private final Chores chores;
    private final Loop loop;
    private final Pace pace;
    private final long afterMillis;
    private final Consumer<IndexedSegment> onMoved;

    /** It blocks. */
    Cooler(
            Disk disk,
            Catalog catalog,
            Chores chores,
            Loop loop,
            Pace pace,
            Duration after,
            Consumer<IndexedSegment> onMoved)
            throws IOException {
        this.tier = requireNonNull(disk.coldTier());
        this.catalog = catalog;
        this.chores = chores;
        this.loop = loop;
        this.pace = pace;
        this.afterMillis = after.toMillis();
        this.onMoved = onMoved;
        for (IndexedSegment segment : catalog.all()) {
            segment.mayBeCold = tier.holds(segment.segment.fileName());
            segment.usedMillis = segment.mayBeCold ? 0 : disk.modifiedMillis(segment.segment.fileName());
        }
    }

    /** Moves what is due, and goes on doing so. */
    void run() {
        long now = loop.wallMillis();
        IndexedSegment due = null;
        for (IndexedSegment segment : catalog.all()) {
            if (segment.wasRead || segment.usedMillis == 0 || !catalog.isSettled(segment)) {
                segment.wasRead = false;
                segment.usedMillis = now;
            } else if (due == null
                    && segment.memory == null
                    && now - segment.usedMillis >= afterMillis
                    && !tier.holds(segment.segment.fileName())) {
                due = segment;
            }
        }
        if (due == null) {
            chores.later(TimeUnit.MILLISECONDS.toNanos(Math.max(100, Math.min(afterMillis / 4, 60_000))), this::run);
        } else {
            begin(due);
        }
    }

    private void begin(IndexedSegment segment) {
        Segment file = segment.segment;
        chores.run(
                () -> tier.move(file.fileName(), file.end()),
                move -> advance(segment, move),
                e -> onTrouble(segment, e));
    }

    private void advance(IndexedSegment segment, ColdTier.Move move) {
        long start = loop.nanos();
        Consumer<IOException> giveUp = e -> {
            move.close();
            onTrouble(segment, e);
        };
        chores.run(
                () -> move.advance(STEP_BYTES),
                whole -> chores.later(pace.restAfter(Pace.Task.COOLING, start), () -> {
                    if (segment.retired) {
                        move.close();
                        run();
                    } else if (whole) {
                        finish(segment, move, giveUp);
                    } else {
                        advance(segment, move);
                    }
                }),
                giveUp);
    }

    private void finish(IndexedSegment segment, ColdTier.Move move, Consumer<IOException> giveUp) {
        segment.mayBeCold = true;
        chores.run(
                () -> {
                    move.finish();
                    return segment;
                },
                moved -> {
                    onMoved.accept(moved);
                    run();
                },
                giveUp);
    }

    private void onTrouble(IndexedSegment segment, IOException e) {
        if (!segment.retired) {
            log.warn("Cannot move {} to the cold directory for now: {}", segment.segment.fileName(), e.getMessage());
        }
        // To the back of the line, in case the fault is its own.
        segment.usedMillis = loop.wallMillis();
        chores.later(segment.retired ? 0 : RETRY_NANOS, this::run);
    }
}

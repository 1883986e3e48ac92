package dev.plait.logunit.internal.store;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.DiskFullException;
import dev.plait.logunit.internal.index.StreamTable;
import dev.plait.logunit.internal.journal.Journal;
import dev.plait.logunit.internal.journal.Segment;
import dev.plait.logunit.internal.store.CompactionPolicy.Source;
import dev.plait.logunit.internal.store.CompactionWork.Plan;
import dev.plait.logunit.internal.store.CompactionWork.UnreadableSource;
import dev.plait.protocol.internal.seam.Loop;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;

/**
 * Replaces sparse segments by one that holds only what is still needed of them. It belongs to the loop, and runs when the
 * {@link Recycler} gives it a turn.
 *
 * <p>The copy is written in the background, to a file of its own, and one write of the manifest then swaps it for its
 * sources, together with the mark (R11). So a crash leaves either the sources or the copy. Appending the copies to the
 * journal instead would take room and syncs from commits, and would mix cold entries with hot ones, to be copied again
 * each time that those die.
 */
@Slf4j
@RequiredArgsConstructor
final class Compactor {
    private static final long REST_NANOS = 100_000_000;
    private static final long RETRY_NANOS = 60_000_000_000L;

    /** What the compactor needs of the recycler. A turn ends with one call of {@link #retire} or {@link #next}. */
    interface Turns {
        void retire(List<IndexedSegment> sources);

        void next();

        /** A turn may be due. */
        void poke();
    }

    private final Disk disk;
    private final Journal journal;
    private final Catalog catalog;
    private final StreamTable streams;
    private final Chores chores;
    private final SegmentFiles.Listener onBadIndex;
    private final CompactionPolicy policy;
    private final Loop loop;
    private final Pace pace;
    private final BooleanSupplier overQuota;

    /** A store that never trims has next to nothing to gain, and is spared the censuses. */
    private boolean everTrimmed;

    private boolean changed = true;
    private boolean triedWhileFull;
    private boolean resting;

    void onTrim() {
        everTrimmed = true;
        changed = true;
    }

    void onSettled() {
        changed = true;
    }

    boolean isDue() {
        if (!everTrimmed) {
            return false;
        }
        return isFull() ? changed || !triedWhileFull : changed && !resting;
    }

    private boolean isFull() {
        return journal.room().fullReason() != null || overQuota.getAsBoolean();
    }

    void run(Turns turns) {
        boolean full = isFull();
        changed = false;
        triedWhileFull = full;
        survey(turns, all -> new Plan(segmentsOf(policy.choose(all, full)), 0));
    }

    /** No file could be made, so it tries the spares. */
    private void runCramped(Turns turns) {
        List<Integer> lendable = journal.lendableBytes();
        survey(
                turns,
                all -> lendable.stream()
                        .map(bytes -> new Plan(segmentsOf(policy.chooseFor(all, bytes)), bytes))
                        .filter(plan -> !plan.sources().isEmpty())
                        .findFirst()
                        .orElse(new Plan(List.of(), 0)));
    }

    private static List<IndexedSegment> segmentsOf(List<Source> sources) {
        return sources.stream().map(Source::segment).toList();
    }

    private void survey(Turns turns, Function<List<Source>, Plan> choose) {
        // The copy of a cold segment takes room in the data directory, and frees none there.
        boolean full = isFull();
        List<IndexedSegment> settled = catalog.all().stream()
                .filter(segment -> catalog.isSettled(segment) && !segment.unreadable && !(full && segment.mayBeCold))
                .toList();
        chores.run(
                () -> {
                    try (CompactionWork work = new CompactionWork(disk, streams, onBadIndex)) {
                        return work.survey(settled, choose);
                    }
                },
                plan -> plan.ifPresentOrElse(found -> onPlan(turns, found), () -> survey(turns, choose)),
                e -> onTrouble(turns, e));
    }

    private void onPlan(Turns turns, Plan plan) {
        if (plan.sources().isEmpty()) {
            rest(turns, REST_NANOS);
        } else if (plan.spareBytes() > 0 && !journal.lendableBytes().contains(plan.spareBytes())) {
            runCramped(turns);
        } else {
            Segment target = journal.beginCopy(plan.spareBytes());
            catalog.awaitedGeneration = target.generation();
            journal.checkpoint(() -> copy(turns, plan, target));
        }
    }

    private void copy(Turns turns, Plan plan, Segment target) {
        List<IndexedSegment> all = catalog.all();
        long mark = journal.mark();
        long start = loop.nanos();
        chores.run(
                () -> {
                    try (CompactionWork work = new CompactionWork(disk, streams, onBadIndex)) {
                        return work.copy(all, plan.sources(), target, mark);
                    }
                },
                copy -> {
                    copy.streams().forEach(stream -> stream.addEntry(0, target.generation()));
                    catalog.awaitedGeneration = Long.MAX_VALUE;
                    if (plan.sources().stream().anyMatch(source -> source.mayBeCold)) {
                        // Long ago, so that it returns to the cold tier at once.
                        copy.segment().usedMillis = Long.MIN_VALUE / 2;
                    }
                    catalog.addCopy(copy.segment());
                    journal.addCopy(target);
                    changed = true;
                    log.debug(
                            "Compacted {} segments of {} into {} bytes",
                            plan.sources().size(),
                            disk.location(),
                            target.end());
                    var unused = pace.restAfter(Pace.Task.COMPACTION, start);
                    turns.retire(plan.sources());
                },
                e -> {
                    catalog.awaitedGeneration = Long.MAX_VALUE;
                    if (plan.spareBytes() > 0) {
                        journal.recycle(List.of(target));
                    }
                    if (e instanceof DiskFullException && plan.spareBytes() == 0) {
                        runCramped(turns);
                    } else {
                        onTrouble(turns, e);
                    }
                });
    }

    private void onTrouble(Turns turns, IOException e) {
        if (!(e instanceof UnreadableSource source)) {
            log.warn("Cannot compact {} for now: {}", disk.location(), e.getMessage());
            triedWhileFull = true;
            chores.later(RETRY_NANOS / 10, () -> {
                changed = true;
                turns.poke();
            });
            rest(turns, RETRY_NANOS / 10);
            return;
        }
        // By the next try the entry may have been repaired or trimmed.
        log.error("Cannot compact {}, which stays as it is: {}", source.segment.segment.fileName(), e.getMessage());
        source.segment.unreadable = true;
        chores.later(RETRY_NANOS, () -> {
            source.segment.unreadable = false;
            changed = true;
            turns.poke();
        });
        changed = true;
        turns.next();
    }

    private void rest(Turns turns, long nanos) {
        if (!resting) {
            resting = true;
            chores.later(nanos, () -> {
                resting = false;
                turns.poke();
            });
        }
        turns.next();
    }
}

package dev.plait.logunit.internal.store;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.index.SegmentIndex;
import dev.plait.logunit.internal.index.StreamState;
import dev.plait.logunit.internal.index.StreamTable;
import dev.plait.logunit.internal.journal.FrameBuilder;
import dev.plait.logunit.internal.journal.Journal;
import dev.plait.logunit.internal.journal.Segment;
import dev.plait.logunit.internal.store.IndexedSegment.Keeper;
import dev.plait.protocol.internal.entry.StreamBounds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * Recycles segments whose entries are all trimmed, and gives the {@link Compactor} its turns. It belongs to the loop and
 * does one thing at a time.
 *
 * <p>Each segment remembers one entry that keeps it alive, and its index is searched again only when that entry is
 * trimmed. A dead segment may hold the only record of a stream's trim or tail; those are written to the journal again
 * before it goes, so the journal alone always rebuilds every index.
 */
@Slf4j
@RequiredArgsConstructor
final class Recycler implements Compactor.Turns {
    /** Recycling copies nothing, so it goes first, but not for ever. */
    private static final int EXAMINATIONS_PER_COMPACTION = 32;

    private static final long POSTPONE_NANOS = 5_000_000_000L;

    /** Either an entry keeps the segment, or these streams' bounds must be carried forward. */
    private record Verdict(@Nullable Keeper keeper, List<StreamState> carried) {}

    private final Disk disk;
    private final Journal journal;
    private final Catalog catalog;
    private final StreamTable streams;
    private final Chores chores;
    private final Executor reader;
    private final Consumer<IndexedSegment> closeFiles;
    private final SegmentFiles.Listener onBadIndex;
    private final Compactor compactor;
    private final Runnable onStep;
    private int examinations;

    private boolean busy;
    private boolean trimmedSincePostponing;
    private boolean reviewScheduled;

    /** Whether room may be on its way. */
    boolean isBusy() {
        return busy;
    }

    void onTrim() {
        compactor.onTrim();
        trimmedSincePostponing = true;
        poke();
    }

    /** Looks at the next segment that may have died. */
    @Override
    public void poke() {
        if (busy || chores.stopped() || (examinations >= EXAMINATIONS_PER_COMPACTION && compact())) {
            return;
        }
        for (IndexedSegment segment : catalog.all()) {
            boolean eligible = catalog.isSettled(segment) || isWorthAbandoning(segment);
            if (eligible && !segment.postponed && (segment.keeper == null || !segment.keeper.holds())) {
                examine(segment);
                return;
            }
        }
        if (!reviewScheduled && catalog.all().stream().anyMatch(segment -> segment.postponed)) {
            reviewScheduled = true;
            chores.later(POSTPONE_NANOS, this::review);
        }
        compact();
    }

    private boolean compact() {
        examinations = 0;
        if (!compactor.isDue()) {
            return false;
        }
        busy = true;
        compactor.run(this);
        return true;
    }

    private boolean isWorthAbandoning(IndexedSegment active) {
        return journal.room().fullReason() != null
                && active.heldEntries == 0
                && active.segment.end() > active.segment.capacity() / 4
                && journal.room().survivesRoll(1);
    }

    /** Later trims make a postponed segment's records obsolete, and so cheaper to carry. */
    private void review() {
        reviewScheduled = false;
        if (trimmedSincePostponing) {
            trimmedSincePostponing = false;
            catalog.all().forEach(segment -> segment.postponed = false);
            poke();
        }
    }

    private void examine(IndexedSegment segment) {
        busy = true;
        examinations++;
        boolean settled = catalog.isSettled(segment);
        String from = segment.keeper == null ? "" : segment.keeper.stream().name();
        chores.run(
                () -> {
                    try (SegmentFiles files = new SegmentFiles(disk, onBadIndex)) {
                        return files.query(segment, index -> judge(index, from));
                    } catch (StoreException e) {
                        throw new IOException(e.getMessage(), e);
                    }
                },
                verdict -> onVerdict(segment, settled, verdict),
                e -> {
                    log.warn("Cannot recycle {}: {}", segment.segment.fileName(), e.getMessage());
                    postpone(segment);
                });
    }

    private Verdict judge(SegmentIndex index, String from) throws IOException {
        // The streams before the last keeper were dead when it was found, so another is likelier after it.
        Verdict verdict = judgeFrom(index, from);
        return verdict.keeper != null || from.isEmpty() ? verdict : judgeFrom(index, "");
    }

    private Verdict judgeFrom(SegmentIndex index, String from) throws IOException {
        List<Keeper> keepers = new ArrayList<>();
        List<StreamState> carried = new ArrayList<>();
        index.summaries(from, summary -> {
            StreamState stream = requireNonNull(streams.find(summary.stream()));
            StreamBounds now = stream.bounds();
            if (summary.lastEntry() > now.trimmedThrough()) {
                keepers.add(new Keeper(stream, summary.lastEntry()));
                return false;
            }
            StreamBounds here = summary.bounds();
            boolean current = (here.tail() > 0 && here.tail() >= now.tail())
                    || (here.trimmedThrough() > 0 && here.trimmedThrough() >= now.trimmedThrough());
            if (current && (carried.isEmpty() || carried.get(carried.size() - 1) != stream)) {
                carried.add(stream);
            }
            return true;
        });
        return new Verdict(keepers.isEmpty() ? null : keepers.get(0), carried);
    }

    private void onVerdict(IndexedSegment segment, boolean settled, Verdict verdict) {
        segment.keeper = verdict.keeper;
        if (verdict.keeper != null || (!settled && segment != catalog.active())) {
            next();
            return;
        }
        long carriedBytes = verdict.carried.stream()
                .mapToLong(stream -> FrameBuilder.recordBytes(stream.name()))
                .sum();
        long cost = verdict.carried.isEmpty() ? 0 : Journal.costOf(carriedBytes);
        if (!settled) {
            abandonActive(segment, cost);
        } else if (cost > segment.segment.capacity() / 2) {
            // It would free little, and a segment of carried bounds alone would be carried round for ever.
            postpone(segment);
        } else if (cost > journal.room().largestStretch()) {
            journal.room().want(cost);
            trimmedSincePostponing = true;
            postpone(segment);
        } else {
            carry(verdict.carried, carriedBytes);
            retire(List.of(segment));
        }
    }

    /** On a full disk the segment being written is finished early once it is dead, and then examined like any other. */
    private void abandonActive(IndexedSegment segment, long cost) {
        if (segment.segment.end() > 2 * cost && journal.room().survivesRoll(cost + 1)) {
            journal.roll();
            next();
        } else {
            postpone(segment);
        }
    }

    private void carry(List<StreamState> carried, long bytes) {
        if (carried.isEmpty()) {
            return;
        }
        FrameBuilder frame = new FrameBuilder(bytes);
        carried.forEach(stream -> frame.add(stream.name(), stream.bounds()));
        journal.append(frame, () -> {});
        carried.forEach(stream -> catalog.active().growingIndex().addBounds(stream.name(), stream.bounds()));
    }

    @Override
    public void retire(List<IndexedSegment> unneeded) {
        catalog.remove(unneeded);
        List<Segment> segments =
                unneeded.stream().map(indexed -> indexed.segment).toList();
        List<Segment> spares = new ArrayList<>();
        List<String> leftovers = new ArrayList<>();
        for (IndexedSegment one : unneeded) {
            leftovers.add(one.indexName());
            if (one.mayBeCold) {
                leftovers.add(one.segment.fileName());
            } else {
                spares.add(one.segment);
            }
        }
        journal.retire(
                segments,
                // Reads that were queued while the segments were in the catalog finish first.
                () -> reader.execute(() -> {
                    unneeded.forEach(closeFiles);
                    chores.post(() -> delete(leftovers.iterator(), () -> {
                        journal.recycle(spares);
                        next();
                    }));
                }));
    }

    private void delete(Iterator<String> files, Runnable then) {
        if (files.hasNext()) {
            chores.delete(disk, files.next(), () -> delete(files, then));
        } else {
            then.run();
        }
    }

    private void postpone(IndexedSegment segment) {
        segment.postponed = true;
        next();
    }

    @Override
    public void next() {
        busy = false;
        poke();
        onStep.run();
    }
}

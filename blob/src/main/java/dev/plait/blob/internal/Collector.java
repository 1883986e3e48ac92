package dev.plait.blob.internal;

import dev.plait.blob.internal.Row.Loose;
import dev.plait.blob.internal.Row.Piece;
import dev.plait.blob.internal.Row.Stage;
import dev.plait.objects.Lease;
import dev.plait.runtime.CallContext;
import dev.plait.runtime.NamedSnapshots;
import dev.plait.runtime.Plait;
import dev.plait.runtime.TrimmedException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.Predicate;
import lombok.RequiredArgsConstructor;

/**
 * Frees the chunks that nothing needs. Any number may run at once, and each may stop or die at any point.
 *
 * <p>Transactions take a loose body apart, and count its chunks down. They conflict with an upload that takes one of those
 * up, so each chunk either stays in the index or leaves it for good: its content would be written again, to a new stream.
 *
 * <p>A trim is no part of a transaction, and a rollback brings rows back. But every future state of the index comes from the
 * present one or from a named snapshot's. So a copy is trimmed only if none of those needs it, and that verdict never goes
 * stale. Clocks and leases decide only when a loose body goes, and never endanger a blob that has a name.
 *
 * <p>What is missed, as by a crash before the trim, a snapshot since deleted or the late write of a paused uploader, is
 * found by a <em>sweep</em> over the log's list of streams.
 */
@RequiredArgsConstructor
public final class Collector {
    /** It moves with each creation and deletion of a named snapshot. */
    static final String SNAPSHOTS_STREAM = "object.snapshots:";

    private static final Duration SWEEP_PERIOD = Duration.ofHours(1);
    /** Leases stand still on a full disk, and in a directory that only short commands open. */
    private static final Duration LONGEST_SILENCE = Duration.ofDays(1);

    private static final int PIECES_PER_TRANSACTION = 32;
    private static final int PAGE = 256;

    private final Plait plait;
    private final Index index;
    private final Chunks chunks;

    /** Returns how many chunks were freed. It sweeps if told to, or if nobody has for a while. */
    public long collect(boolean sweep) {
        if (plait.describe(Index.NAME).isEmpty()) {
            // It has been deleted, and its chunks have not.
            if (chunks.streamsAfter("", 1).isEmpty()) {
                return 0;
            }
            var unused = Index.open(plait);
        }
        long freed = 0;
        Duration retention = index.retention();
        for (NavigableMap<String, Loose> page = index.looseAfter("", PAGE);
                !page.isEmpty();
                page = index.looseAfter(page.lastKey(), PAGE)) {
            // The client's own clock is to be had only in a transaction.
            Instant cutoff = plait.transact(() -> CallContext.now().minus(retention));
            for (Map.Entry<String, Loose> body : page.entrySet()) {
                if (isDue(body.getValue(), cutoff)) {
                    freed += dismantle(body.getKey(), body.getValue()::equals);
                }
            }
        }
        return sweep || index.claimSweep(SWEEP_PERIOD) ? freed + sweep() : freed;
    }

    private boolean isDue(Loose loose, Instant cutoff) {
        if (loose.stage() == Stage.DOOMED || loose.used().isBefore(cutoff.minus(LONGEST_SILENCE))) {
            return true;
        }
        return !loose.used().isAfter(cutoff) && (loose.lease() == 0 || !Lease.isAlive(plait, loose.lease()));
    }

    /** Removes a loose body, if that has begun or its row still passes the test. */
    long dismantle(String body, Predicate<Loose> test) {
        long freed = 0;
        Step step;
        do {
            step = index.freeing(() -> removeSomePieces(body, test));
            freed += release(step.unused());
        } while (step.more());
        return freed;
    }

    private record Step(List<ChunkId> unused, boolean more) {}

    private Step removeSomePieces(String body, Predicate<Loose> test) {
        Loose loose = index.loose(body);
        if (loose == null || (loose.stage() != Stage.DOOMED && !test.test(loose))) {
            return new Step(List.of(), false);
        }
        NavigableMap<Long, Piece> pieces = index.piecesAfter(body, 0, PIECES_PER_TRANSACTION);
        List<ChunkId> unused = index.removePieces(body, pieces);
        boolean more = pieces.size() == PIECES_PER_TRANSACTION;
        if (more) {
            index.setLoose(body, new Loose(Stage.DOOMED, 0, 0, loose.used()));
        } else {
            index.removeLoose(body);
        }
        return new Step(unused, more);
    }

    private long sweep() {
        long freed = 0;
        for (List<String> page = chunks.streamsAfter("", PAGE);
                !page.isEmpty();
                page = chunks.streamsAfter(page.get(page.size() - 1), PAGE)) {
            freed += release(page.stream()
                    .flatMap(stream -> ChunkId.ofStream(stream).stream())
                    .toList());
        }
        return freed;
    }

    /** Trims those of the copies that no state can need, and returns their number. Their uploads began before this call. */
    long release(List<ChunkId> copies) {
        List<ChunkId> unneeded = copies.isEmpty() ? copies : unneeded(copies);
        unneeded.forEach(chunks::trim);
        return unneeded.size();
    }

    private List<ChunkId> unneeded(List<ChunkId> copies) {
        while (true) {
            long version = plait.log().tail(SNAPSHOTS_STREAM);
            List<NamedSnapshots.Snapshot> snapshots = plait.snapshots().list();
            List<ChunkId> left = plait.snapshot(() -> index.unneeded(copies));
            try {
                for (int i = 0; i < snapshots.size() && !left.isEmpty(); i++) {
                    left = unneededAt(snapshots.get(i).address(), left);
                }
            } catch (TrimmedException e) {
                if (plait.log().tail(SNAPSHOTS_STREAM) == version) {
                    throw e;
                }
            }
            // Only then were these all the snapshots at the moment when the present was read.
            if (plait.log().tail(SNAPSHOTS_STREAM) == version) {
                return left;
            }
        }
    }

    private List<ChunkId> unneededAt(long address, List<ChunkId> copies) {
        return index.at(address, then -> Optional.of(then.unneeded(copies))).orElse(copies);
    }
}

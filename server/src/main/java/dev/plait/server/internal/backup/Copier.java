package dev.plait.server.internal.backup;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.EntryCodec;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.entry.Subjects;
import dev.plait.protocol.internal.entry.Trim;
import dev.plait.runtime.DeniedException;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import dev.plait.runtime.internal.life.TrimHolds;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Copies a running store's log until the copy is a true state of that store. It writes nothing and needs nobody to hold still.
 *
 * <p>Any owner may trim its stream at any moment, and compaction then drops the entries, and the trim's own entry too. So the
 * log has <em>gaps</em>, and no gap says what was in it. Up to the first, the copy is the store as it was at that address.
 * After one it is not: it may lack entries that a checkpoint further on replaces. It is <em>settled</em> again once
 *
 * <ol>
 *   <li>a {@link Sweep} that began after the last gap has asked for every stream's trim, so that each gap is accounted for, and
 *   <li>the log has been copied to a mark from after that sweep, so that whatever made those trims safe is there too.
 * </ol>
 *
 * The copy keeps up with the log between the sweep's pages. So it sees each entry moments after its commit, long before
 * compaction could, and a second gap, which starts the sweep again, is rare.
 */
final class Copier {
    private static final int MAX_RESTARTS = 100;
    private static final int MAX_LOSING_ROUNDS = 5;

    /** Hears of the copy, and of its ceasing to be settled. */
    interface Target extends Sink {
        /** What it has been given so far is settled, and what follows is not until {@link #copy} returns. */
        void onUnsettled();
    }

    private final ThreadedLogClient log;
    private final Pace pace;
    private final Consumer<Progress> progress;
    private final long start;
    private Position position;
    private @Nullable Sweep sweep;
    private long mark;
    private long markMillis;
    private long bytes;

    /** Goes on from a copy that ends at the position. */
    Copier(ThreadedLogClient log, Position from, boolean settled, Throttle throttle, Consumer<Progress> progress) {
        this.log = log;
        this.pace = new Pace(log, throttle);
        this.progress = progress;
        this.start = from.address();
        this.position = from;
        this.sweep = settled ? null : new Sweep(log);
    }

    /** Whether the store's log goes through that position, as far as can still be told. */
    static boolean continues(LogAccess log, Position copied) {
        if (log.snapshot(log.deadline()).await() < copied.address()) {
            return false;
        }
        try {
            return copied.commitMillis() == 0
                    || log.read(copied.address(), log.deadline()).await().commitMillis() == copied.commitMillis();
        } catch (TrimmedException e) {
            return true;
        }
    }

    /** Anybody else is shown the log less what they may not read, and a copy of that would look whole. */
    static void requireAllRights(LogAccess log) {
        try {
            var unused = log.bounds(TrimHolds.PREFIX, log.deadline()).await();
        } catch (DeniedException e) {
            throw new DeniedException("A copy of the store takes the rights of an administrator. " + e.getMessage());
        }
    }

    Position position() {
        return position;
    }

    /** When it last asked for the end of the log. That can be long before {@link #copy} returns. */
    Instant asOf() {
        return Instant.ofEpochMilli(markMillis);
    }

    /** Returns once the copy is settled and has all that was committed before the call. It can be called again, also after a failure. */
    void copy(Target target) {
        pace.resume();
        catchUp(target);
        int restarts = 0;
        for (Sweep current = sweep; current != null && !current.isDone(); current = sweep) {
            List<Trim> trims = current.next();
            if (!trims.isEmpty()) {
                target.onTrims(trims);
            }
            report();
            pace.after(0, this::report);
            catchUp(target);
            if (!current.equals(sweep) && ++restarts > MAX_RESTARTS) {
                throw new UnavailableException("The store has dropped new entries before they could be copied, "
                        + MAX_RESTARTS + " times over. Raise or leave out the rate, or try when it is less busy.");
            }
        }
        sweep = null;
    }

    private void catchUp(Target target) {
        long startNanos = log.nanos();
        markMillis = System.currentTimeMillis();
        mark = log.snapshot(log.deadline()).await();
        for (Call<Stretch> next = follow(position.address()); next != null; ) {
            Stretch stretch = next.await();
            // The store reads on while this stretch is being written.
            next = follow(stretch.through());
            // Credentials can be replaced while a client runs.
            requireAllRights(log);
            take(stretch, target);
            long size = stretch.entries().stream()
                    .mapToLong(entry -> EntryCodec.maxBytes(entry.parts()))
                    .sum();
            bytes += size;
            report();
            pace.after(size, this::report);
        }
        if (pace.onRound(log.nanos() - startNanos) >= MAX_LOSING_ROUNDS && sweep != null) {
            throw new UnavailableException("The store is written faster than it is copied, so the copy would never end."
                    + " Raise or leave out the rate, or copy from a machine that is closer to it.");
        }
    }

    private @Nullable Call<Stretch> follow(long after) {
        return after < mark ? log.follow(Subjects.WHOLE_LOG, after, log.deadline()) : null;
    }

    private void take(Stretch stretch, Target target) {
        List<Entry> entries = stretch.entries();
        long after = position.address();
        int whole = 0;
        while (whole < entries.size() && Gaps.follows(entries.get(whole), after + whole)) {
            whole++;
        }
        if (after + whole == stretch.through()) {
            give(entries, stretch.through(), target);
            return;
        }
        if (sweep == null) {
            give(entries.subList(0, whole), after + whole, target);
            target.onUnsettled();
            entries = entries.subList(whole, entries.size());
        }
        sweep = new Sweep(log);
        give(entries, stretch.through(), target);
    }

    private void give(List<Entry> entries, long through, Target target) {
        if (through > position.address()) {
            target.onEntries(entries, through);
            Entry last = entries.isEmpty() ? null : entries.get(entries.size() - 1);
            position = new Position(through, last != null && last.address() == through ? last.commitMillis() : 0);
        }
    }

    private void report() {
        long through = position.address();
        progress.accept(new Progress("copying", through - start, Math.max(mark, through) - start, bytes));
    }
}

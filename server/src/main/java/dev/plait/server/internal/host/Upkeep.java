package dev.plait.server.internal.host;

import dev.plait.runtime.ClosedException;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StoreFullException;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.life.Catalog;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.life.SnapshotTable;
import dev.plait.runtime.internal.life.Trimmer;
import java.time.Clock;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the disk use of a node's own objects in proportion to their state. It belongs to one thread, and blocks.
 *
 * <ul>
 *   <li>An object that has grown is played back, so that it is checkpointed even if nobody reads it.
 *   <li>One that has fallen quiet is checkpointed if it has shrunk. That is leisure work, and takes a tenth of the time.
 *   <li>One with a new base is trimmed once the history window has passed it.
 *   <li>A sweep treats every object as quiet: after a start or an epoch change, and once a day.
 * </ul>
 */
@Slf4j
@RequiredArgsConstructor
public final class Upkeep {
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final long SWEEP_NANOS = TimeUnit.DAYS.toNanos(1);
    private static final long PASS_NANOS = SECOND / 10;
    private static final int REST_PER_LEISURE = 9;
    private static final int MAX_WATCHED = 131_072;
    private static final long NEVER = Long.MAX_VALUE;

    private final LogAccess store;
    private final Growth growth;

    /** Takes an object and whether it is quiet; see {@link ViewHost#keepUp}. */
    private final BiConsumer<ObjectName, Boolean> keepUp;

    private final Clock clock;
    private final Duration window;
    private final int checkpointBytes;

    private final Map<String, Watch> watches = new LinkedHashMap<>();
    private final Backlog backlog = new Backlog();
    private @Nullable Long originNanos;

    // Times count from the first pass.
    private long restUntil;
    private long sweepAt;
    private long snapshotsAt = NEVER;
    private @Nullable String sweptThrough;
    private SnapshotTable.@Nullable Table snapshots;

    private static final class Watch {
        long grownBytes;
        long quietAt = NEVER;
        long trimAt = NEVER;
    }

    public Backlog backlog() {
        return backlog;
    }

    /** Does what is due, and returns how long to wait unless there is growth. */
    public long pass() {
        takeNews();
        snapshots = null;
        long leisureEnd = now() >= restUntil ? PASS_NANOS / 4 : 0;
        long leisure = 0;
        long next = NEVER;
        boolean quietLeft = false;
        for (Iterator<Map.Entry<String, Watch>> all = watches.entrySet().iterator(); all.hasNext(); ) {
            Map.Entry<String, Watch> one = all.next();
            Watch watch = one.getValue();
            long start = now();
            boolean quiet = watch.quietAt <= start && leisure < leisureEnd;
            if (quiet || watch.grownBytes >= checkpointBytes || watch.trimAt <= start) {
                tend(new ObjectName(one.getKey()), watch, quiet);
                leisure += quiet ? now() - start : 0;
            }
            quietLeft |= watch.quietAt <= start;
            next = Math.min(next, Math.min(watch.trimAt, Math.max(watch.quietAt, restUntil)));
            if (watch.quietAt == NEVER && watch.trimAt == NEVER) {
                all.remove();
            }
        }
        restUntil = Math.max(restUntil, now() + REST_PER_LEISURE * leisure);
        if (snapshotsAt <= now()) {
            new Trimmer(store).trimSnapshots(snapshots(), cutoffMillis());
            snapshotsAt = NEVER;
        }
        boolean maySweep = !quietLeft && watches.size() < MAX_WATCHED;
        if (maySweep && (sweptThrough != null || sweepAt <= now())) {
            sweep();
            return PASS_NANOS;
        }
        return Math.max(PASS_NANOS, Math.min(Math.min(next, snapshotsAt), maySweep ? sweepAt : NEVER) - now());
    }

    private void takeNews() {
        Growth.News news = growth.drain();
        long now = now();
        sweepAt = news.wantsSweep() ? now : sweepAt;
        for (String stream : news.byStream().keySet()) {
            if (stream.startsWith(ObjectName.LIFE_PREFIX)) {
                backlog.onBase(stream.substring(ObjectName.LIFE_PREFIX.length()));
            }
        }
        news.byStream().forEach((stream, grown) -> {
            ObjectName name = ObjectName.owning(stream);
            if (stream.equals(SnapshotTable.STREAM) && growth.isOwn(stream)) {
                snapshotsAt = now + window.toNanos() + SECOND;
            } else if (name != null && growth.isOwn(stream)) {
                note(name, stream, grown, now);
            }
        });
    }

    private void note(ObjectName name, String stream, Growth.Grown grown, long now) {
        if (watches.size() >= MAX_WATCHED && !watches.containsKey(name.full())) {
            sweepAt = now;
            return;
        }
        Watch watch = watches.computeIfAbsent(name.full(), full -> new Watch());
        if (stream.equals(name.stream())) {
            watch.grownBytes += grown.bytes;
            backlog.onGrown(name.full(), grown.bytes - grown.beforeEvent);
            watch.quietAt = now + Math.max(SECOND, Math.min(window.toNanos(), 60 * SECOND));
        } else if (stream.equals(name.lifeStream())) {
            watch.trimAt = Math.min(watch.trimAt, now + window.toNanos() + PASS_NANOS);
        }
    }

    private void tend(ObjectName name, Watch watch, boolean quiet) {
        if (!growth.isOwn(name.stream())) {
            watch.quietAt = NEVER;
            watch.trimAt = NEVER;
            return;
        }
        try {
            if (watch.trimAt <= now()) {
                watch.trimAt = NEVER;
                watch.trimAt = timeOf(new Trimmer(store).trim(name, cutoffMillis(), snapshots()));
            }
            if (quiet || watch.grownBytes >= checkpointBytes) {
                watch.grownBytes = 0;
                watch.quietAt = quiet ? NEVER : watch.quietAt;
                keepUp.accept(name, quiet);
            }
        } catch (ClosedException | InterruptedCallException e) {
            throw e;
        } catch (UnavailableException | OutcomeUnknownException | StoreFullException | TrimmedException e) {
            watch.trimAt = now() + SECOND;
            watch.quietAt = now() + 10 * SECOND;
        } catch (PlaitException e) {
            log.warn("'{}' keeps its history for now: {}", name, e.getMessage());
        }
    }

    /** Each visit reads all the events in the window, so there are only a few visits to a window. */
    private long timeOf(long baseMillis) {
        if (baseMillis == Trimmer.NEVER) {
            return NEVER;
        }
        long untilOld = TimeUnit.MILLISECONDS.toNanos(Math.min(baseMillis - cutoffMillis(), window.toMillis()));
        return now() + Math.max(untilOld, Math.max(SECOND / 2, Math.min(window.toNanos() / 4, 600 * SECOND)));
    }

    private void sweep() {
        if (sweptThrough == null) {
            sweepAt = now() + SWEEP_NANOS;
            snapshotsAt = growth.isOwn(SnapshotTable.STREAM) ? Math.min(snapshotsAt, now()) : NEVER;
            sweptThrough = "";
        }
        List<ObjectName> page = new Catalog(store).page("", sweptThrough);
        sweptThrough = page.isEmpty() ? null : page.get(page.size() - 1).full();
        for (ObjectName name : page) {
            if (growth.isOwn(name.stream())) {
                Watch watch = watches.computeIfAbsent(name.full(), full -> new Watch());
                watch.trimAt = now();
                watch.quietAt = watch.quietAt == NEVER ? now() : watch.quietAt;
            }
        }
    }

    private SnapshotTable.Table snapshots() {
        if (snapshots == null) {
            snapshots = new SnapshotTable(store).read();
        }
        return snapshots;
    }

    private long cutoffMillis() {
        return clock.millis() - window.toMillis();
    }

    private long now() {
        if (originNanos == null) {
            originNanos = store.nanos();
        }
        return store.nanos() - originNanos;
    }
}

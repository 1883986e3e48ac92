package dev.plait.txn.internal.engine;

import dev.plait.runtime.ConflictException;
import dev.plait.txn.Database;
import dev.plait.txn.Index;
import dev.plait.txn.internal.Settings;
import dev.plait.txn.internal.Threads;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs an owner's transactions on the calling threads, with Silo's commit protocol (section 4.4 of the paper).
 *
 * <p>A commit locks what it writes, reads the epoch, checks that nothing it read has changed, and installs its writes
 * under a TID that it works out alone. No counter is shared, and a reader writes only to its own worker.
 */
public final class Engine {
    /** An idle owner closes an epoch this often, which tells its standbys that it lives. */
    public static final long HEARTBEAT_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private static final int CONFLICTS_BEFORE_BACKOFF = 2;
    private static final int CONFLICTS_BEFORE_TURN = 8;

    /** Futures are charged to the backlog in groups, to keep away from its shared counter. */
    private static final int FUTURES_PER_CHARGE = 256;

    private static final int FUTURE_BYTES = 128;
    private static final int ROWS_PER_INDEX_STEP = 1000;

    private final Settings settings;
    private final Schema schema;
    private final Timeline timeline;
    private final Workers workers;
    private final Admission admission;
    private final EpochThread epochs;
    private final boolean durable;
    private final ThreadPoolExecutor results;

    /** Without a sink, nothing is logged and results are released at once. */
    public Engine(Settings settings, Schema schema, Timeline timeline, @Nullable Sink sink) {
        this.settings = settings;
        this.schema = schema;
        this.timeline = timeline;
        this.workers = new Workers(settings);
        this.admission = new Admission(settings, timeline);
        this.durable = sink != null;
        this.results = new ThreadPoolExecutor(
                1,
                1,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                work -> {
                    Thread thread = Threads.create("results", work);
                    admission.deliverer = thread;
                    return thread;
                },
                // Only a commit that races with the close comes late.
                (work, pool) -> work.run());
        this.epochs = new EpochThread(settings, timeline, workers, admission, sink);
        epochs.start();
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // The result and the exception are the body's own.
    public <R extends @Nullable Object, E extends Throwable> R transact(Database.Body<R, E> body) throws E {
        Worker worker = workers.take();
        Attempt attempt;
        try {
            attempt = run(body, worker);
        } finally {
            worker.giveBack();
        }
        if (durable) {
            attempt.epoch.await(attempt.wrote());
        }
        if (attempt.thrown != null) {
            throw (E) attempt.thrown;
        }
        return (R) attempt.result;
    }

    public <R extends @Nullable Object> CompletableFuture<R> transactAsync(Database.Body<R, ?> body) {
        Worker worker = workers.take();
        try {
            return futureOf(run(body, worker), worker);
        } finally {
            worker.giveBack();
        }
    }

    /** Fills a new index from its table, in many transactions. Nothing else may be running. */
    public <R extends Record> void build(Index<?, R> index) {
        Snapshot.run(timeline, schema, snapshot -> {
            Iterator<R> rows = snapshot.scan(index.table()).iterator();
            while (rows.hasNext()) {
                List<R> some = new ArrayList<>();
                while (some.size() < ROWS_PER_INDEX_STEP && rows.hasNext()) {
                    some.add(rows.next());
                }
                transact(tx -> {
                    some.forEach(row -> ((Attempt) tx).addToIndex(index, row));
                    return true;
                });
            }
            return true;
        });
    }

    /** Completes with the reason once no transaction can commit any more. */
    public CompletableFuture<Failure> stopped() {
        return epochs.stopped();
    }

    /** See {@link EpochThread#expire}. */
    public void expireWaits() {
        epochs.expire();
    }

    public long commits() {
        return Arrays.stream(workers.all()).mapToLong(worker -> worker.commits).sum();
    }

    public long conflicts() {
        return Arrays.stream(workers.all())
                .mapToLong(worker -> worker.conflicts)
                .sum();
    }

    public void close(Failure closed) {
        epochs.close(closed);
        results.shutdown();
        Thread deliverer = admission.deliverer;
        if (deliverer != null) {
            Threads.join(deliverer, settings.timeout());
        }
    }

    private Attempt run(Database.Body<?, ?> body, Worker worker) {
        Attempt attempt = runOnce(body, worker);
        return attempt.epoch != null ? attempt : retry(body, worker);
    }

    private Attempt retry(Database.Body<?, ?> body, Worker worker) {
        long deadline = settings.deadline();
        boolean hasTurn = false;
        try {
            for (int conflicts = 1; ; conflicts++) {
                worker.conflicts++;
                if (conflicts >= CONFLICTS_BEFORE_TURN && !hasTurn) {
                    hasTurn = admission.takeTurn(deadline - System.nanoTime());
                } else if (conflicts > CONFLICTS_BEFORE_BACKOFF) {
                    Threads.pause(ThreadLocalRandom.current().nextLong(1000L << Math.min(conflicts, 10)));
                }
                Attempt attempt = runOnce(body, worker);
                if (attempt.epoch != null) {
                    return attempt;
                } else if (System.nanoTime() - deadline > 0) {
                    worker.conflicts++;
                    throw new ConflictException(ConflictException.Reason.CHANGED, settings.name(), null);
                }
            }
        } finally {
            if (hasTurn) {
                admission.endTurn();
            }
        }
    }

    /** The attempt has an epoch afterwards unless it has to be repeated. */
    private Attempt runOnce(Database.Body<?, ?> body, Worker worker) {
        admission.admit();
        Attempt attempt = new Attempt(schema, worker, settings.name());
        try {
            attempt.result = body.call(attempt);
        } catch (Throwable e) {
            // An exception is a result like any other: it stands only if the reads behind it do.
            attempt.thrown = e;
        }
        attempt.finish();
        WriteSet writes = attempt.writes;
        try {
            if (writes != null && attempt.wrote()) {
                attempt.epoch = commit(attempt.reads, writes, worker);
            } else if (attempt.reads.isCurrent(null)) {
                Epoch epoch = timeline.current();
                epoch.checkNotFailed();
                attempt.epoch = epoch;
            }
        } finally {
            if (writes != null) {
                writes.discardPlaceholders();
            }
        }
        if (attempt.epoch != null && attempt.thrown == null) {
            worker.commits++;
        }
        return attempt;
    }

    /** Returns the epoch in which it committed, or null after a conflict. */
    private @Nullable Epoch commit(ReadSet reads, WriteSet writes, Worker worker) {
        long newestWritten = writes.lock();
        worker.beginCommit();
        try {
            // The serialization point.
            Epoch epoch = timeline.current();
            epoch.checkNotFailed();
            if (newestWritten < 0 || !reads.isCurrent(writes)) {
                return null;
            }
            long tid = Tids.STEP
                    + Math.max(
                            Math.max(newestWritten, reads.newestTid()),
                            Math.max(worker.lastTid, Tids.of(epoch.number, 0)));
            if (Tids.epoch(tid) != epoch.number) {
                // The epoch has run out of sequence numbers.
                epoch.want();
                return null;
            }
            worker.lastTid = tid;
            install(writes, tid, epoch, worker);
            return epoch;
        } finally {
            writes.unlock();
            worker.endCommit();
        }
    }

    private void install(WriteSet writes, long tid, Epoch epoch, Worker worker) {
        try {
            Harvest harvest = worker.harvest(epoch);
            writes.install(tid, epoch, harvest);
            if (durable) {
                writes.log(tid, harvest, admission);
            }
        } catch (RuntimeException | Error e) {
            // Half a transaction is in memory, where it must stay.
            epochs.breakDown(e);
            throw e;
        }
    }

    @SuppressWarnings({"unchecked", "NullAway", "FutureReturnValueIgnored"}) // The result is the body's own.
    private <R extends @Nullable Object> CompletableFuture<R> futureOf(Attempt attempt, Worker worker) {
        R value = (R) attempt.result;
        Throwable thrown = attempt.thrown;
        if (!durable) {
            return thrown == null ? CompletableFuture.completedFuture(value) : CompletableFuture.failedFuture(thrown);
        }
        boolean wrote = attempt.wrote();
        Result<R> future = new Result<>(attempt.epoch, admission);
        CompletableFuture<Epoch> delivery = worker.delivery(attempt.epoch, results);
        delivery.thenAccept(epoch -> {
            Throwable failure = epoch.problem(wrote);
            if (failure != null || thrown != null) {
                future.completeExceptionally(failure != null ? failure : thrown);
            } else {
                future.complete(value);
            }
        });
        if (++worker.futures % FUTURES_PER_CHARGE == 0) {
            admission.charge(FUTURES_PER_CHARGE * FUTURE_BYTES);
            delivery.thenRun(() -> admission.charge(-FUTURES_PER_CHARGE * FUTURE_BYTES));
        }
        return future;
    }
}

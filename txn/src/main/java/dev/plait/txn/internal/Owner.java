package dev.plait.txn.internal;

import dev.plait.runtime.ClosedException;
import dev.plait.txn.Database;
import dev.plait.txn.Index;
import dev.plait.txn.Keyspace;
import dev.plait.txn.NotOwnerException;
import dev.plait.txn.internal.engine.Engine;
import dev.plait.txn.internal.engine.Failure;
import dev.plait.txn.internal.engine.Schema;
import dev.plait.txn.internal.engine.Timeline;
import dev.plait.txn.internal.engine.Token;
import dev.plait.txn.internal.log.Catalog;
import dev.plait.txn.internal.log.Checkpointer;
import dev.plait.txn.internal.log.RedoWriter;
import dev.plait.txn.internal.log.Replica;
import dev.plait.txn.internal.log.Streams;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/** A database while this process owns it: the engine, its log, and the upkeep of both. */
@Slf4j
final class Owner {
    private static final long TICK_MILLIS = 100;
    private static final long CHECKPOINT_RETRY_NANOS = TimeUnit.SECONDS.toNanos(10);

    final Engine engine;

    private final Settings settings;
    private final Replica replica;
    private final @Nullable RedoWriter redo;
    private final @Nullable Checkpointer checkpointer;

    /** One thread may be writing a checkpoint while the other is the watchdog. */
    private final ScheduledExecutorService upkeep =
            Executors.newScheduledThreadPool(2, work -> Threads.create("upkeep", work));

    private long nextCheckpointNanos = System.nanoTime();

    /** Takes a replica that has replayed this process's own claim, or an empty one and no streams. */
    @SuppressWarnings("FutureReturnValueIgnored") // The tasks throw nothing.
    Owner(Settings settings, Replica replica, @Nullable Streams streams) {
        this.settings = settings;
        this.replica = replica;
        Catalog stored = replica.catalog();
        Schema schema = replica.prepareToOwn();
        Catalog planned = replica.catalog();
        if (streams == null) {
            redo = null;
            checkpointer = null;
        } else {
            redo = new RedoWriter(streams, replica.lineage().owner());
            checkpointer = new Checkpointer(streams, settings, replica, redo, planned.allReady());
        }
        announce(stored, planned);
        engine = new Engine(settings, schema, replica.timeline(), redo);
        try {
            if (redo != null) {
                upkeep.scheduleWithFixedDelay(engine::expireWaits, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
            }
            for (Keyspace<?, ?> keyspace : settings.declared()) {
                if (keyspace instanceof Index<?, ?> index && !planned.isReady(index)) {
                    engine.build(index);
                }
            }
            announce(planned, planned.allReady());
            replica.timeline().show(schema);
            replica.timeline().current().await(false);
            if (redo != null) {
                upkeep.scheduleWithFixedDelay(this::checkpointIfDue, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
            }
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    Timeline timeline() {
        return replica.timeline();
    }

    void checkpoint() {
        if (checkpointer != null) {
            checkpointer.write();
        }
    }

    boolean outcome(Token token) {
        if (redo == null
                || token.owner() != redo.owner()
                || token.epoch() > timeline().current().number()) {
            return replica.lineage().includes(token);
        }
        // An owner writes every epoch, in order, or stops.
        timeline().current().await(false);
        return true;
    }

    Database.Counts counts(long replayedBytes) {
        return new Database.Counts(
                engine.commits(),
                engine.conflicts(),
                redo == null ? 0 : redo.loggedBytes(),
                replayedBytes,
                checkpointer == null ? 0 : checkpointer.completed());
    }

    void close() {
        engine.close(Failure.certain(settings::closed));
        Threads.stop(upkeep, Threads.GRACE);
        if (redo != null) {
            redo.close();
        }
    }

    private void announce(Catalog before, Catalog after) {
        if (redo != null && !after.equals(before)) {
            redo.announce(after);
        }
    }

    private void checkpointIfDue() {
        if (checkpointer == null || !checkpointer.isDue() || System.nanoTime() - nextCheckpointNanos < 0) {
            return;
        }
        try {
            checkpointer.write();
        } catch (RuntimeException | OutOfMemoryError e) {
            if (!engine.stopped().isDone() && !(e instanceof ClosedException || e instanceof NotOwnerException)) {
                log.warn("A checkpoint of {} failed, and is tried again in 10 s: {}", settings.label(), e.toString());
            }
            nextCheckpointNanos = System.nanoTime() + CHECKPOINT_RETRY_NANOS;
        }
    }
}

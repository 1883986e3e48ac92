package dev.plait.txn.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.PlaitException;
import dev.plait.txn.Database;
import dev.plait.txn.NotOwnerException;
import dev.plait.txn.internal.engine.Schema;
import dev.plait.txn.internal.engine.Shelf;
import dev.plait.txn.internal.engine.Snapshot;
import dev.plait.txn.internal.engine.Token;
import dev.plait.txn.internal.log.Follower;
import dev.plait.txn.internal.log.Replica;
import dev.plait.txn.internal.log.Streams;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A database as applications see it: a standby, an owner, or first one and then the other. */
public final class OpenDatabase implements Database {
    private final Settings settings;
    private final @Nullable Follower follower;
    private final @Nullable Standby standby;
    private final CompletableFuture<Database> owned = new CompletableFuture<>();
    private volatile @Nullable Owner owner;
    private volatile boolean closed;

    @SuppressWarnings("FutureReturnValueIgnored") // The callback passes everything on.
    private OpenDatabase(
            Settings settings, @Nullable Follower follower, @Nullable Standby standby, @Nullable Owner owner) {
        this.settings = settings;
        this.follower = follower;
        this.standby = standby;
        this.owner = owner;
        if (standby == null) {
            owned.complete(this);
        } else {
            // Callbacks of whenOwner may close the database, which waits for the standby's thread.
            standby.outcome.whenCompleteAsync(
                    (promoted, failure) -> {
                        var unused = failure == null ? owned.complete(this) : owned.completeExceptionally(failure);
                    },
                    work -> Threads.create("promotion", work).start());
        }
    }

    public static Database inMemory(Settings settings) {
        return new OpenDatabase(settings, null, null, new Owner(settings, new Replica(settings), null));
    }

    public static Database asOwner(Settings settings) {
        Streams streams = streamsOf(settings);
        try (Follower follower = new Follower(settings, streams)) {
            if (!follower.claim(false)) {
                throw streams.lostRace();
            }
            return new OpenDatabase(settings, follower, null, new Owner(settings, follower.replica(), streams));
        }
    }

    public static Database asStandby(Settings settings, @Nullable Duration takeOverAfter) {
        Streams streams = streamsOf(settings);
        Follower follower = new Follower(settings, streams);
        try {
            follower.catchUp();
            if (takeOverAfter != null) {
                follower.checkCanOwn();
            }
        } catch (RuntimeException | Error e) {
            follower.close();
            throw e;
        }
        return new OpenDatabase(settings, follower, new Standby(settings, streams, follower, takeOverAfter), null);
    }

    private static Streams streamsOf(Settings settings) {
        // A column that cannot be stored is refused here, before the log is touched.
        var unused = new Schema(settings, keyspace -> new Shelf(0));
        return new Streams(settings.plait().log(), settings.name());
    }

    @Override
    public <R extends @Nullable Object, E extends Throwable> R transact(Body<R, E> body) throws E {
        return requireOwner().engine.transact(requireNonNull(body, "body"));
    }

    @Override
    public <R extends @Nullable Object> CompletableFuture<R> transactAsync(Body<R, ?> body) {
        requireNonNull(body, "body");
        try {
            return requireOwner().engine.transactAsync(body);
        } catch (PlaitException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    @Override
    public <R extends @Nullable Object, E extends Throwable> R snapshot(SnapshotBody<R, E> body) throws E {
        requireNonNull(body, "body");
        checkOpen();
        Owner known = owner();
        return Snapshot.run(
                known != null
                        ? known.timeline()
                        : requireNonNull(follower).replica().timeline(),
                null,
                body);
    }

    @Override
    public boolean isOwner() {
        Owner known = owner();
        return known != null && !known.engine.stopped().isDone();
    }

    @Override
    public CompletableFuture<Database> whenOwner() {
        return owned.copy();
    }

    @Override
    public void takeOver() {
        checkOpen();
        if (standby != null && owner() == null) {
            standby.takeOver();
        } else {
            requireOwner().timeline().current().await(false);
        }
    }

    @Override
    public void catchUp() {
        checkOpen();
        if (standby != null && owner() == null) {
            standby.catchUp();
        }
    }

    @Override
    public void checkpoint() {
        checkOpen();
        requireOwner().checkpoint();
    }

    @Override
    public boolean outcome(String token) {
        checkOpen();
        return requireOwner().outcome(Token.parse(token));
    }

    @Override
    public Counts counts() {
        long replayed = follower == null ? 0 : follower.replayedBytes();
        Owner known = owner();
        return known != null ? known.counts(replayed) : new Counts(0, 0, 0, replayed, 0);
    }

    @Override
    public void close() {
        closed = true;
        if (standby != null) {
            standby.close();
        }
        Owner known = owner();
        if (known != null) {
            known.close();
        }
    }

    private @Nullable Owner owner() {
        if (owner == null
                && standby != null
                && standby.outcome.isDone()
                && !standby.outcome.isCompletedExceptionally()) {
            owner = standby.outcome.join();
        }
        return owner;
    }

    private Owner requireOwner() {
        Owner known = owner();
        if (known == null) {
            checkOpen();
            throw new NotOwnerException("This process is a standby of " + settings.label()
                    + ". Read with snapshot(...)," + " send the work to the owner, or call takeOver().");
        }
        return known;
    }

    private void checkOpen() {
        if (closed) {
            throw settings.closed();
        } else if (standby != null) {
            standby.check();
        }
    }
}

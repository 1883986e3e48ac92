package dev.plait.txn;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.txn.internal.OpenDatabase;
import dev.plait.txn.internal.Settings;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Tables in the memory of this process. Transactions run on the calling threads and are strictly serializable, and their
 * results are released once they are durable in the log. It is thread-safe.
 *
 * <pre>{@code
 * try (Database db = Database.builder(plait, "bank").declare(ACCOUNTS).open()) {
 *   db.transact(tx -> tx.insert(ACCOUNTS, new Account(1, "Alice", 100)));
 * }
 * }</pre>
 *
 * <p>One process owns a database, and any number may follow it as standbys. Plait implements this interface;
 * applications should not, since it gains methods.
 */
@SuppressWarnings("overloads") // Body extends VoidBody, which settles the choice.
public interface Database extends AutoCloseable {
    /** Begins to open the database with this name in the client's store. Close the database before the client. */
    static Builder builder(Plait plait, String name) {
        return new Builder(plait, name);
    }

    /**
     * Runs the body as one transaction, and blocks until that is durable. After a conflict the body runs again, so it
     * should do nothing but use the transaction. A run that is going to be repeated may see an inconsistent state, and
     * what it throws is ignored. Any other exception discards the writes and reaches the caller unchanged.
     *
     * @throws NotOwnerException on a standby, or once another process has taken over
     * @throws dev.plait.runtime.ConflictException if it still conflicts when the timeout has passed
     * @throws dev.plait.runtime.OutcomeUnknownException if it committed, but the wait for the log ended first; see
     *     {@link #outcome}
     */
    <R extends @Nullable Object, E extends Throwable> R transact(Body<R, E> body) throws E;

    default <E extends Throwable> void transact(VoidBody<E> body) throws E {
        transact(withoutResult(body));
    }

    /**
     * Runs the transaction on this thread, as {@link #transact} does, but leaves the wait for the log to the future,
     * which also gets any exception. Futures complete on one thread of the database, in no fixed order. Cancelling one
     * does not undo its transaction.
     */
    <R extends @Nullable Object> CompletableFuture<R> transactAsync(Body<R, ?> body);

    default CompletableFuture<@Nullable Void> transactAsync(VoidBody<?> body) {
        return transactAsync(withoutResult(body));
    }

    /**
     * Runs the body once, on a consistent and durable state that never conflicts. On the owner it holds every
     * transaction that committed before the call; on a standby, those replayed so far.
     */
    <R extends @Nullable Object, E extends Throwable> R snapshot(SnapshotBody<R, E> body) throws E;

    default <E extends Throwable> void snapshot(VoidSnapshotBody<E> body) throws E {
        requireNonNull(body, "body");
        snapshot(tx -> {
            body.run(tx);
            return true;
        });
    }

    /** Whether this process owns the database, as far as it knows. */
    boolean isOwner();

    /** Completes when this process becomes the owner, and fails if the database closes or stops first. */
    CompletableFuture<Database> whenOwner();

    /**
     * Makes a standby the owner, and returns once it is. The old owner, dead or alive, commits nothing from then on.
     *
     * @throws NotOwnerException if another standby took over at the same moment; this one stays a standby
     */
    void takeOver();

    /** Blocks until a standby has replayed all that was released before this call. The owner returns at once. */
    void catchUp();

    /** Writes a checkpoint and trims the log now. The owner also does so by itself as the log grows. */
    void checkpoint();

    /**
     * Says whether a transaction that ended in an {@link dev.plait.runtime.OutcomeUnknownException} happened.
     * The answer is final. Ask the owner, be it the same or a later one.
     */
    boolean outcome(String token);

    Counts counts();

    /** Waits, up to the timeout, for what has committed to be durable, and releases the threads. */
    @Override
    void close();

    @SuppressWarnings("NullAway") // It does not follow the type argument into the lambda.
    private static <E extends Throwable> Body<@Nullable Void, E> withoutResult(VoidBody<E> body) {
        requireNonNull(body, "body");
        return tx -> {
            body.run(tx);
            return null;
        };
    }

    /** The body of a transaction without a result. Write it as a block, in braces. */
    @FunctionalInterface
    interface VoidBody<E extends Throwable> {
        void run(Tx tx) throws E;
    }

    /** The body of a transaction with a result. Being the subtype, it is what a lambda of one expression becomes. */
    @FunctionalInterface
    @SuppressWarnings("FunctionalInterfaceMethodChanged")
    interface Body<R extends @Nullable Object, E extends Throwable> extends VoidBody<E> {
        R call(Tx tx) throws E;

        @Override
        default void run(Tx tx) throws E {
            call(tx);
        }
    }

    /** The body of a snapshot without a result. Write it as a block, in braces. */
    @FunctionalInterface
    interface VoidSnapshotBody<E extends Throwable> {
        void run(ReadTx tx) throws E;
    }

    /** The body of a snapshot with a result. */
    @FunctionalInterface
    @SuppressWarnings("FunctionalInterfaceMethodChanged")
    interface SnapshotBody<R extends @Nullable Object, E extends Throwable> extends VoidSnapshotBody<E> {
        R call(ReadTx tx) throws E;

        @Override
        default void run(ReadTx tx) throws E {
            call(tx);
        }
    }

    /**
     * What this process has counted since it opened the database.
     *
     * @param commits transactions that committed, read-only ones too
     * @param conflicts runs that had to be repeated
     * @param loggedBytes redo that it has made durable
     * @param replayedBytes checkpoints and redo that it has read back
     * @param checkpoints those that it has completed
     */
    record Counts(long commits, long conflicts, long loggedBytes, long replayedBytes, long checkpoints) {}

    /** What a database holds, and how to open it. A wrong setting is refused at once. */
    final class Builder {
        private static final Duration MAX_WAIT = Duration.ofDays(365);

        private final Plait plait;
        private final String name;
        private final Set<Keyspace<?, ?>> declared = new LinkedHashSet<>();
        private final Set<String> dropped = new LinkedHashSet<>();
        private Duration timeout = Duration.ofSeconds(30);
        private long checkpointBytes = Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 16);

        private Builder(Plait plait, String name) {
            this.plait = requireNonNull(plait, "plait");
            if (!requireNonNull(name, "name").matches("\\P{C}{1,200}")) {
                throw new PlaitException("A database's name has 1 to 200 characters, and no control characters.");
            }
            this.name = name;
        }

        /**
         * Names the tables and indexes that this process uses; an index brings its table. The owner creates the tables
         * that are new. Stored tables that are not declared are kept as they are.
         */
        public Builder declare(Keyspace<?, ?>... keyspaces) {
            for (Keyspace<?, ?> keyspace : keyspaces) {
                if (requireNonNull(keyspace, "keyspace") instanceof Index<?, ?> index) {
                    declare(index.table());
                }
                if (declared.stream()
                        .anyMatch(other -> other != keyspace && other.name().equals(keyspace.name()))) {
                    throw new TableDefinitionException(
                            keyspace + " is declared with two definitions. Define it once, as a constant.");
                }
                declared.add(keyspace);
            }
            return this;
        }

        /**
         * Deletes a stored table with all its rows, or an index, by its {@link Keyspace#name}, when this process becomes
         * the owner. A name that is not stored is ignored.
         */
        public Builder drop(String name) {
            dropped.add(requireNonNull(name, "name"));
            return this;
        }

        /** How long a call waits for the log, and a transaction keeps retrying. The default is 30 seconds. */
        public Builder timeout(Duration timeout) {
            this.timeout = check("timeout", timeout, Duration.ofMillis(1));
            return this;
        }

        /**
         * The least redo between two automatic checkpoints. The default is 256 MiB, or a sixteenth of the heap if that
         * is less. The redo must also be three times the last checkpoint.
         */
        public Builder checkpointAfterBytes(long bytes) {
            if (bytes < 1) {
                throw new PlaitException("Checkpoints cannot come after " + bytes + " bytes. Give a positive number.");
            }
            this.checkpointBytes = bytes;
            return this;
        }

        /**
         * Recovers the database, or creates it, and makes this process its owner. Any other owner is fenced out.
         *
         * @throws TableDefinitionException if a declared table differs from the stored one; nothing is changed
         */
        public Database open() {
            return OpenDatabase.asOwner(settings());
        }

        /** Recovers the database and follows its owner, until {@link Database#takeOver} is called. */
        public Database openStandby() {
            return OpenDatabase.asStandby(settings(), null);
        }

        /** Like {@link #openStandby()}, but also takes over once the owner has been silent that long, at least 1 s. */
        public Database openStandby(Duration takeOverAfter) {
            return OpenDatabase.asStandby(
                    settings(), check("silence before a takeover", takeOverAfter, Duration.ofSeconds(1)));
        }

        /** Opens an empty database that never touches the log and is gone at close. The client only lends its codecs. */
        public Database openInMemory() {
            return OpenDatabase.inMemory(settings());
        }

        private Settings settings() {
            for (Keyspace<?, ?> keyspace : declared) {
                if (dropped.contains(keyspace.name())) {
                    throw new TableDefinitionException(keyspace
                            + " is both declared and dropped. Drop it in one opening and declare it in the next.");
                }
            }
            return new Settings(plait, name, List.copyOf(declared), Set.copyOf(dropped), timeout, checkpointBytes);
        }

        private static Duration check(String setting, Duration value, Duration least) {
            if (value.compareTo(least) < 0 || value.compareTo(MAX_WAIT) > 0) {
                throw new PlaitException("The " + setting + " must be from " + least.toMillis()
                        + " ms to 365 days, and " + value + " is not.");
            }
            return value;
        }
    }
}

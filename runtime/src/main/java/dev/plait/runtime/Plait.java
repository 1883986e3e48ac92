package dev.plait.runtime;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.internal.client.HistoryWindow;
import dev.plait.runtime.internal.client.StoreUrl;
import dev.plait.runtime.internal.engine.ClientSettings;
import dev.plait.runtime.internal.engine.Engine;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A client of one store, and the way to its shared objects. It is thread-safe, as is every object that it opens.
 *
 * <pre>{@code
 * try (Plait plait = Plait.connect("file:data")) {
 *   Account alice = plait.open("alice", Account.class);
 *   Account bob = plait.open("bob", Account.class);
 *   plait.transact(() -> { if (alice.withdraw(30)) bob.deposit(30); });
 * }
 * }</pre>
 *
 * <p>Single calls are linearizable, and transactions strictly serializable. Calls block, are safe on virtual threads,
 * and ride out a server's restart until their timeout. Plait implements this interface; applications should not, since
 * it gains methods.
 */
public interface Plait extends AutoCloseable {
    /** Connects with default settings to {@code mem:}, {@code file:DIR} or {@code plait://HOST:PORT[?tls=DIR]}. */
    static Plait connect(String url) {
        return builder(url).connect();
    }

    static Builder builder(String url) {
        return new Builder(url);
    }

    /**
     * Returns the object with this name, creating it with its empty constructor if there is none. It writes nothing if
     * the object exists. In a transaction, the creation is one of the transaction's writes.
     *
     * @throws UnsuitableClassException if the class breaks the rules for shared objects
     * @throws PlaitException if the name belongs to an object of an unrelated class
     */
    default <T> T open(String name, Class<T> type) {
        return open(name, TypeToken.of(type), View.local());
    }

    default <T> T open(String name, Class<T> type, View view) {
        return open(name, TypeToken.of(type), view);
    }

    default <T> T open(String name, TypeToken<T> type) {
        return open(name, type, View.local());
    }

    <T> T open(String name, TypeToken<T> type, View view);

    /** Like {@link #open}, but never creates. In a transaction, finding nothing counts as a read. */
    default <T> Optional<T> find(String name, Class<T> type) {
        return find(name, TypeToken.of(type), View.local());
    }

    default <T> Optional<T> find(String name, Class<T> type, View view) {
        return find(name, TypeToken.of(type), view);
    }

    default <T> Optional<T> find(String name, TypeToken<T> type) {
        return find(name, type, View.local());
    }

    <T> Optional<T> find(String name, TypeToken<T> type, View view);

    /**
     * Creates the object from a copy of {@code initial}, atomically, unless the name is taken. Either way it returns the
     * object that has the name. The class needs no empty constructor.
     */
    @SuppressWarnings("unchecked") // An object's class is a class of its type.
    default <T> T create(String name, T initial) {
        return create(name, initial, TypeToken.of((Class<T>) initial.getClass()));
    }

    default <T> T create(String name, T initial, TypeToken<T> type) {
        return create(name, initial, type, View.local());
    }

    <T> T create(String name, T initial, TypeToken<T> type, View view);

    /**
     * Runs the body as one transaction of the calling thread, or as part of the one that it is in. After a conflict the
     * body runs again, so it should do nothing but use shared objects; see {@link #afterCommit}. An exception from it
     * discards its writes and reaches the caller unchanged.
     *
     * @throws ConflictException if it is still being refused when the timeout has passed
     */
    <R extends @Nullable Object, E extends Throwable> R transact(Body<R, E> body) throws E;

    default <E extends Throwable> void transact(VoidBody<E> body) throws E {
        transact(withoutResult(body));
    }

    /** Runs the body once, on one snapshot of the whole store. It never conflicts, and cannot write. */
    <R extends @Nullable Object, E extends Throwable> R snapshot(Body<R, E> body) throws E;

    default <E extends Throwable> void snapshot(VoidBody<E> body) throws E {
        snapshot(withoutResult(body));
    }

    /**
     * Runs the body once, on the whole store as it was at an address from {@link #address}. It cannot write, and is no
     * part of a transaction that the thread may be in.
     *
     * @throws TrimmedException if an object's history no longer reaches that far back
     */
    <R extends @Nullable Object, E extends Throwable> R snapshotAt(long address, Body<R, E> body) throws E;

    /** Begins a transaction of the calling thread, for try-with-resources. Retrying it is up to the caller. */
    Transaction begin();

    /**
     * Has the work run once, on this thread, after the outermost transaction has committed; outside a transaction it
     * runs at once. An exception from it is logged, since it cannot undo the commit.
     */
    void afterCommit(Runnable work);

    /**
     * Sends one {@link Mutator} or {@link MutatorAccessor} call without waiting, as in {@code runAsync(account, a ->
     * a.deposit(5))}. The lambda gets a stand-in for the object, and must call exactly one such method on it.
     *
     * <p>A thread's calls land in the order in which it makes them, and the future completes once the write is durable.
     * Cancelling it does not recall the write. This blocks only while 2,048 writes or 64 MiB are in flight or 65,536
     * futures are pending, or to load the object before its first {@code MutatorAccessor}. It cannot be part of a transaction.
     */
    <T> CompletableFuture<Void> runAsync(T object, Consumer<? super T> call);

    /**
     * Like {@link #runAsync}, with the call's result, as in {@code callAsync(account, a -> a.withdraw(5))}. The stand-in
     * answers with a placeholder, which the lambda must return untouched.
     */
    <T, R extends @Nullable Object> CompletableFuture<R> callAsync(T object, Function<? super T, R> call);

    /** The committed mark: an address for {@link View#at} that covers every write acknowledged before this call. */
    long address();

    /**
     * Deletes an object or collection with all its children, and returns whether it existed. Its space is freed once the
     * history window has passed. Calls on it throw {@link NoSuchObjectException} until the name is created again. This
     * joins the thread's transaction, and works on a full disk.
     */
    boolean delete(String name);

    /**
     * The objects whose names begin with the prefix, without their children, in the order of their names. It has every
     * object that existed throughout the call, and is no part of any transaction.
     */
    List<ObjectInfo> list(String prefix);

    NamedSnapshots snapshots();

    /** What {@link #list} would say of the object with exactly this name, if there is one. */
    Optional<ObjectInfo> describe(String name);

    /** Watches on objects and on the log. */
    Watches watches();

    /** The classes that the store's servers have been given. */
    Deployments deployments();

    /** The log beneath the objects. */
    Log log();

    /** What it takes to write a shared collection. Applications that only use them do not need it. */
    CollectionSupport collectionSupport();

    /** What this client has counted so far. */
    Statistics statistics();

    /** Fails outstanding calls and releases every thread, and an embedded store. Its objects fail from then on. */
    @Override
    void close();

    private static <E extends Throwable> Body<Boolean, E> withoutResult(VoidBody<E> body) {
        requireNonNull(body, "body");
        return () -> {
            body.run();
            return true;
        };
    }

    /** The body of a transaction with a result. */
    @FunctionalInterface
    interface Body<R extends @Nullable Object, E extends Throwable> {
        R run() throws E;
    }

    /** The body of a transaction without a result. */
    @FunctionalInterface
    interface VoidBody<E extends Throwable> {
        void run() throws E;
    }

    /** Settings for a client. Each can be given once, and a wrong one is refused at once. */
    final class Builder {
        private static final Duration MAX_TIMEOUT = Duration.ofDays(365);

        private String url;
        private final Set<String> given = new HashSet<>();
        private final Map<Class<?>, Codec<?>> codecs = new HashMap<>();
        private Duration timeout = Duration.ofSeconds(30);
        private Clock clock = Clock.systemUTC();
        private boolean sync = true;
        private long viewMemory = Runtime.getRuntime().maxMemory() / 4;
        private Duration historyWindow = HistoryWindow.DEFAULT;

        private Builder(String url) {
            this.url = requireNonNull(url, "url");
        }

        /** How long a call waits for the store, and a transaction keeps retrying. The default is 30 seconds. */
        public Builder timeout(Duration timeout) {
            if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.compareTo(MAX_TIMEOUT) > 0) {
                throw new PlaitException("The timeout must be from 1 ms to 365 days, and " + timeout + " is not.");
            }
            once("timeout");
            this.timeout = timeout;
            return this;
        }

        /** The source of {@link CallContext#now}. Timeouts do not use it. */
        public Builder clock(Clock clock) {
            requireNonNull(clock, "clock");
            once("clock");
            this.clock = clock;
            return this;
        }

        /** Stores a class with your own codec. Every client that reads those values needs it too. */
        public <T> Builder codec(Class<T> type, Codec<T> codec) {
            requireNonNull(codec, "codec");
            once("codec for " + type.getName());
            codecs.put(type, codec);
            return this;
        }

        /**
         * Whether an embedded store syncs its disk before it acknowledges a write. It does by default; without, a power
         * failure can lose acknowledged writes.
         */
        public Builder sync(boolean sync) {
            onceIfEmbedded("sync setting");
            this.sync = sync;
            return this;
        }

        /**
         * How long an embedded store keeps history, for {@link View#at} and for transactions. The default is 10 minutes.
         * Keep it above the timeout, or a call that has to be looked for in the log may end with its outcome unknown.
         */
        public Builder historyWindow(Duration window) {
            HistoryWindow.check(window);
            onceIfEmbedded("history window");
            this.historyWindow = window;
            return this;
        }

        /**
         * Roughly how much heap the local views may take together; a quarter of it by default. Beyond that, those unused
         * for longest are dropped, and loaded again when they are next read.
         */
        public Builder viewMemory(long bytes) {
            if (bytes < 1) {
                throw new PlaitException("The view memory must be at least one byte, and " + bytes + " is not.");
            }
            once("view memory");
            this.viewMemory = bytes;
            return this;
        }

        /**
         * Connects under TLS, with a directory that {@code plait certs issue} wrote, as {@code ?tls=DIR} in the URL does.
         * Its files are read again for each new connection.
         */
        public Builder tls(Path directory) {
            return credential("TLS directory", StoreUrl.TLS, directory);
        }

        /** Shows the token in this file instead of a certificate. The {@link #tls} directory then needs only {@code ca.pem}. */
        public Builder tokenFile(Path file) {
            return credential("token file", StoreUrl.TOKEN_FILE, file);
        }

        private Builder credential(String setting, String parameter, Path path) {
            if (!namesServer()) {
                throw new PlaitException("The " + setting + " is for a server, and " + StoreUrl.shown(url)
                        + " names none. Leave it out.");
            }
            once(setting);
            url = StoreUrl.with(url, parameter, path);
            return this;
        }

        private boolean namesServer() {
            return url.strip().toLowerCase(Locale.ROOT).startsWith("plait:");
        }

        public Plait connect() {
            return Engine.connect(url, new ClientSettings(timeout, sync, clock, codecs, viewMemory, historyWindow));
        }

        private void onceIfEmbedded(String setting) {
            if (namesServer()) {
                throw new PlaitException("The " + setting + " is for embedded stores, and " + StoreUrl.shown(url)
                        + " names a server. Set it where that server is started.");
            }
            once(setting);
        }

        private void once(String setting) {
            if (!given.add(setting)) {
                throw new PlaitException("The " + setting + " has already been given. Give it once.");
            }
        }
    }
}

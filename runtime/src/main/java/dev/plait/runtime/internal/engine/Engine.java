package dev.plait.runtime.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.Children;
import dev.plait.runtime.ClosedException;
import dev.plait.runtime.CollectionSupport;
import dev.plait.runtime.Deployments;
import dev.plait.runtime.Log;
import dev.plait.runtime.NamedSnapshots;
import dev.plait.runtime.ObjectInfo;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.Statistics;
import dev.plait.runtime.Transaction;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.View;
import dev.plait.runtime.Watches;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.LogClients;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.codec.KeyCodec;
import dev.plait.runtime.internal.deploy.Deployer;
import dev.plait.runtime.internal.life.Catalog;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.life.Past;
import dev.plait.runtime.internal.life.SnapshotTable;
import dev.plait.runtime.internal.object.Counters;
import dev.plait.runtime.internal.object.Frame;
import dev.plait.runtime.internal.proxy.SharedProxy;
import dev.plait.runtime.internal.txn.Transactions;
import dev.plait.runtime.internal.view.Background;
import dev.plait.runtime.internal.view.OwnWrites;
import dev.plait.runtime.internal.view.Snapshots;
import dev.plait.runtime.internal.view.ViewSettings;
import dev.plait.runtime.internal.view.ViewTable;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The one implementation of {@link Plait}. It owns the connection, the views and the callback threads. */
public final class Engine implements Plait {
    /** A short-lived program would otherwise never finish a checkpoint. */
    private static final long CHECKPOINT_GRACE_NANOS = TimeUnit.SECONDS.toNanos(2);

    final LogAccess log;
    final Transactions transactions;
    final Opener opener;
    final Families families;
    private final CollectionSupport collections;
    private final Counters counters = new Counters();
    private final ViewTable views;
    private final ViewSettings settings;
    private final Catalog catalog;
    private final NamedSnapshots namedSnapshots;
    private final Callbacks callbacks;
    final ClientWatches watches;
    private final Attachments attachments = new Attachments();
    private final Log publicLog;
    private final LongAccumulator knownMark = new LongAccumulator(Math::max, 0);
    private volatile boolean closed;

    /** Where the settings have slices the store is in this process, and so no view is remote. */
    public Engine(LogAccess client, Codecs codecs, ViewSettings settings) {
        OwnWrites log = new OwnWrites(client);
        Snapshots snapshots = new Snapshots();
        SnapshotTable table = new SnapshotTable(log);
        this.log = log;
        this.settings = settings;
        this.collections = new EncodedCollections(this, codecs);
        this.transactions = new Transactions(log, snapshots, settings.clock(), counters);
        this.views = new ViewTable(log, snapshots, counters, settings);
        this.opener = new Opener(this, codecs, views, counters);
        this.catalog = new Catalog(log);
        this.families = new Families(log, transactions, catalog, table);
        this.namedSnapshots = new StoreSnapshots(this, table);
        this.callbacks = new Callbacks(log);
        this.watches = new ClientWatches(this, codecs);
        this.publicLog = new ClientLog(client, callbacks);
    }

    public static Plait connect(String url, ClientSettings given) {
        Codecs codecs = new Codecs(given.codecs());
        ThreadedLogClient log = LogClients.connect(url, given.timeout(), given.sync(), given.historyWindow());
        return new Engine(
                log,
                codecs,
                new ViewSettings(
                        given.clock(),
                        given.viewMemoryBytes(),
                        ViewSettings.CHECKPOINT_BYTES,
                        new Background(),
                        stream -> true,
                        log.slices()));
    }

    public static Children childrenOf(Object parent) {
        if (requireNonNull(parent, "parent") instanceof SharedProxy proxy
                && proxy.plait$handler() instanceof ObjectHandle handle) {
            return new ChildObjects(handle.engine, handle);
        }
        throw new PlaitException(
                "This " + parent.getClass().getName() + " is a plain object, and so has no children. Pass one that"
                        + " came from Plait, or 'this' in a @TransactionalMethod.");
    }

    @Override
    @SuppressWarnings("unchecked") // The proxy extends the class of the type that the caller named.
    public <T> T open(String name, TypeToken<T> type, View view) {
        return (T) opener.open(site(name, type.type(), view, null));
    }

    @Override
    @SuppressWarnings("unchecked") // As above.
    public <T> Optional<T> find(String name, TypeToken<T> type, View view) {
        return (Optional<T>) opener.find(site(name, type.type(), view, null));
    }

    @Override
    @SuppressWarnings("unchecked") // As above.
    public <T> T create(String name, T initial, TypeToken<T> type, View view) {
        return (T) opener.create(site(name, type.type(), view, null), requireNonNull(initial, "initial"));
    }

    @Override
    public boolean delete(String name) {
        requireUsable();
        return families.delete(ObjectName.root(name));
    }

    @Override
    public List<ObjectInfo> list(String prefix) {
        requireUsable();
        return catalog.roots(requireNonNull(prefix, "prefix"));
    }

    @Override
    public Deployments deployments() {
        return new Deployer(log, settings.slices() != null, this::requireUsable);
    }

    /** For frameworks that begin and end transactions in separate steps. */
    public Transactions transactions() {
        requireUsable();
        return transactions;
    }

    /** For tools that look beneath the objects. */
    public LogAccess access() {
        return log;
    }

    @Override
    public Optional<ObjectInfo> describe(String name) {
        requireUsable();
        return catalog.describe(List.of(ObjectName.root(name))).stream().findAny();
    }

    @Override
    public Watches watches() {
        return watches;
    }

    <T> T attachment(Class<T> type, Supplier<T> make) {
        requireUsable();
        return attachments.get(type, make);
    }

    @Override
    public NamedSnapshots snapshots() {
        return namedSnapshots;
    }

    @Override
    public <R extends @Nullable Object, E extends Throwable> R snapshotAt(long address, Body<R, E> body) throws E {
        requireUsable();
        requireCommitted("read", address);
        return transactions.snapshotAt(address, requireNonNull(body, "body"));
    }

    @Override
    public <R extends @Nullable Object, E extends Throwable> R transact(Body<R, E> body) throws E {
        requireUsable();
        return transactions.transact(requireNonNull(body, "body"));
    }

    @Override
    public <R extends @Nullable Object, E extends Throwable> R snapshot(Body<R, E> body) throws E {
        requireUsable();
        return transactions.snapshot(requireNonNull(body, "body"));
    }

    @Override
    public Transaction begin() {
        requireUsable();
        return transactions.begin();
    }

    @Override
    public void afterCommit(Runnable work) {
        requireUsable();
        transactions.afterCommit(requireNonNull(work, "work"));
    }

    @Override
    @SuppressWarnings("unchecked") // The stand-in is of the object's own class.
    public <T> CompletableFuture<Void> runAsync(T object, Consumer<? super T> call) {
        Function<Object, @Nullable Object> lambda = standIn -> {
            call.accept((T) standIn);
            return null;
        };
        return (CompletableFuture<Void>) async(object, lambda, false);
    }

    @Override
    @SuppressWarnings("unchecked") // The stand-in is of the object's own class, and the lambda returns what it does.
    public <T, R extends @Nullable Object> CompletableFuture<R> callAsync(T object, Function<? super T, R> call) {
        return (CompletableFuture<R>) async(object, standIn -> call.apply((T) standIn), true);
    }

    @Override
    public long address() {
        requireUsable();
        long mark = log.snapshot(log.deadline()).await();
        knownMark.accumulate(mark);
        return mark;
    }

    @Override
    public Log log() {
        return publicLog;
    }

    @Override
    public CollectionSupport collectionSupport() {
        return collections;
    }

    @Override
    public Statistics statistics() {
        return counters;
    }

    @Override
    public void close() {
        attachments.close();
        closed = true;
        transactions.close();
        try {
            watches.close();
            finishCheckpoints();
            log.close();
            finishCheckpoints();
        } finally {
            callbacks.close();
            views.clear();
        }
    }

    private void finishCheckpoints() {
        if (settings.background() instanceof Background own) {
            own.close(CHECKPOINT_GRACE_NANOS);
        }
    }

    void requireUsable() {
        if (closed) {
            throw new ClosedException("This Plait client is closed. Connect again, and open its objects anew.");
        }
        Frame.requireOutside();
    }

    ObjectHandle handleOf(Object object) {
        requireUsable();
        if (requireNonNull(object, "object") instanceof SharedProxy proxy
                && proxy.plait$handler() instanceof ObjectHandle handle
                && handle.engine == this) {
            return handle;
        }
        throw new PlaitException("This " + object.getClass().getName() + " did not come from this client's open,"
                + " find or create. Pass an object that did; a collection has asynchronous methods of its own.");
    }

    private CompletableFuture<?> async(Object object, Function<Object, @Nullable Object> lambda, boolean withResult) {
        ObjectHandle handle = handleOf(object);
        if (transactions.current() != null) {
            throw new PlaitException("An asynchronous call cannot be part of a transaction. Make the plain call: there,"
                    + " a write is buffered and does not wait.");
        }
        return handle.writeAsync(object, new Recorder(handle).record(lambda, withResult), withResult, callbacks);
    }

    Opener.Site site(String name, Type type, View view, @Nullable KeyCodec<Object> keys) {
        requireUsable();
        ObjectName root = ObjectName.root(name);
        Past past = null;
        if (view.isHistorical()) {
            long address = view.address().orElseGet(this::address);
            requireCommitted("open '" + name + "'", address);
            past = new Past(log, address, view.time().orElse(null));
        }
        boolean remote = view.isRemote() && settings.slices() == null;
        return new Opener.Site(
                root, type, new Placement(remote, TimeUnit.NANOSECONDS.convert(view.staleness()), past, keys), null);
    }

    void requireCommitted(String action, long address) {
        if (address < 0 || (address > knownMark.get() && address > address())) {
            throw new PlaitException("Cannot " + action + " at address " + address + ": the log ends at "
                    + knownMark.get() + ". Take an address from Plait.address() on this store.");
        }
    }
}

package dev.plait.runtime.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.ClosedException;
import dev.plait.runtime.Codec;
import dev.plait.runtime.CollectionSupport;
import dev.plait.runtime.Log;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.Statistics;
import dev.plait.runtime.Transaction;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.View;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.LogClients;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.codec.KeyCodec;
import dev.plait.runtime.internal.object.Counters;
import dev.plait.runtime.internal.object.Frame;
import dev.plait.runtime.internal.object.ObjectClass;
import dev.plait.runtime.internal.proxy.SharedProxy;
import dev.plait.runtime.internal.txn.Attempt;
import dev.plait.runtime.internal.txn.Transactions;
import dev.plait.runtime.internal.view.Moment;
import dev.plait.runtime.internal.view.ObjectView;
import dev.plait.runtime.internal.view.OwnWrites;
import dev.plait.runtime.internal.view.Snapshots;
import dev.plait.runtime.internal.view.ViewTable;
import java.lang.reflect.Type;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The one implementation of {@link Plait}. It owns the connection, the views and the callback threads. */
public final class Engine implements Plait {
    final LogAccess log;
    final Transactions transactions;
    private final Codecs codecs;
    private final CollectionSupport collections;
    private final Counters counters = new Counters();
    private final ViewTable views;
    private final Callbacks callbacks;
    private final Log publicLog;
    /** By type and, for a collection that encodes its own keys, their format. */
    private final Map<List<Object>, ObjectClass> classes = new ConcurrentHashMap<>();

    private volatile boolean closed;

    public Engine(LogAccess client, Clock clock, Codecs codecs) {
        OwnWrites log = new OwnWrites(client);
        Snapshots snapshots = new Snapshots();
        this.log = log;
        this.codecs = codecs;
        this.collections = new EncodedCollections(this, codecs);
        this.transactions = new Transactions(log, snapshots, clock, counters);
        this.views = new ViewTable(log, snapshots, clock, counters);
        this.callbacks = new Callbacks(log);
        this.publicLog = new ClientLog(client, callbacks);
    }

    public static Plait connect(
            String url, Duration timeout, boolean sync, Clock clock, Map<Class<?>, Codec<?>> custom) {
        Codecs codecs = new Codecs(custom);
        return new Engine(LogClients.connect(url, timeout, sync), clock, codecs);
    }

    @Override
    public <T> T open(String name, TypeToken<T> type, View view) {
        return proxy(opened(viewOf(name, type.type(), null, view), view), null);
    }

    <T> T openKeyed(String name, Class<T> type, View view, KeyCodec<Object> keys) {
        return proxy(opened(viewOf(name, type, keys, view), view), null);
    }

    @Override
    public <T> Optional<T> find(String name, TypeToken<T> type, View view) {
        ObjectView object = viewOf(name, type.type(), null, view);
        Moment past = momentOf(object, view);
        Attempt attempt = past == null ? transactions.current() : null;
        boolean exists;
        if (attempt != null) {
            exists = attempt.exists(object);
        } else {
            ObjectView.Birth birth = object.birth();
            exists = birth != null && birth.address() <= view.address().orElse(Long.MAX_VALUE);
        }
        return exists
                ? Optional.of(proxy(new ObjectHandle(this, object, past, staleNanos(view), false), null))
                : Optional.empty();
    }

    @Override
    public <T> T create(String name, T initial, TypeToken<T> type, View view) {
        if (requireNonNull(initial, "initial") instanceof SharedProxy) {
            throw new PlaitException(
                    "The starting state of '" + name + "' is itself a shared object. Pass a plain one.");
        }
        if (view.address().isPresent()) {
            throw new PlaitException("Cannot create '" + name + "' in the past. Use View.at with open or find.");
        }
        ObjectView object = viewOf(name, type.type(), null, view);
        if (initial.getClass() != object.type().rawClass()) {
            throw new PlaitException("The starting state of '" + name + "' is a "
                    + initial.getClass().getName() + ", and storing it as a " + type
                    + " would lose the difference. Name its own class.");
        }
        ObjectHandle handle = new ObjectHandle(this, object, null, staleNanos(view), false);
        handle.createIfAbsent(transactions.current(), initial);
        return proxy(handle, initial);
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
        return log.snapshot(log.deadline()).await();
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
        closed = true;
        transactions.close();
        try {
            log.close();
        } finally {
            callbacks.close();
            views.clear();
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

    private ObjectView viewOf(String name, Type type, @Nullable KeyCodec<Object> keys, View view) {
        requireUsable();
        if (view.isRemote()) {
            throw new PlaitException("Cannot open '" + name
                    + "' with View.remote(): this version of Plait has no remote" + " views. Use View.local().");
        }
        List<Object> id = keys == null ? List.of(type) : List.of(type, keys);
        ObjectClass known = classes.get(id);
        if (known == null) {
            // Not computeIfAbsent: the class's static initializer runs here, and may itself open something.
            ObjectClass made = new ObjectClass(type, codecs, keys, counters, log::deadline);
            known = Objects.requireNonNullElse(classes.putIfAbsent(id, made), made);
        }
        return views.get(requireNonNull(name, "name"), known);
    }

    private @Nullable Moment momentOf(ObjectView object, View view) {
        if (view.address().isEmpty()) {
            return null;
        }
        long address = view.address().getAsLong();
        long mark = address();
        if (address > mark) {
            throw new PlaitException("Cannot open '" + object.name() + "' at address " + address + ": the log ends at "
                    + mark + ". Take an address from Plait.address() on this store.");
        }
        return new Moment(object, address);
    }

    private static long staleNanos(View view) {
        return TimeUnit.NANOSECONDS.convert(view.staleness());
    }

    private ObjectHandle opened(ObjectView object, View view) {
        Moment past = momentOf(object, view);
        ObjectHandle handle = new ObjectHandle(this, object, past, staleNanos(view), true);
        Attempt attempt = past == null ? transactions.current() : null;
        if (attempt == null && past == null) {
            handle.createIfAbsent(null, null);
        } else if (object.birth() == null && attempt != null && !attempt.isReadOnly()) {
            handle.createIfAbsent(attempt, null);
        }
        return handle;
    }

    // The proxy extends the class of the type that the caller named.
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private static <T> T proxy(ObjectHandle handle, @Nullable Object initial) {
        return (T) handle.type().newProxy(handle, initial);
    }
}

package dev.plait.runtime.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.entry.Subjects;
import dev.plait.runtime.Change;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.LogEntry;
import dev.plait.runtime.Observation;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.Watch;
import dev.plait.runtime.Watcher;
import dev.plait.runtime.Watches;
import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.PublicLog;
import dev.plait.runtime.internal.client.StreamNames;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.watch.Changes;
import dev.plait.runtime.internal.watch.Gaps;
import dev.plait.runtime.internal.watch.ListenerThreads;
import dev.plait.runtime.internal.watch.Subscription;
import dev.plait.runtime.internal.watch.Subscription.Delivery;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** One client's watches. */
final class ClientWatches implements Watches {
    private static final int MAX_WATCHES = 65_536;
    private static final long CLOSE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Engine engine;
    private final Codecs codecs;
    private final Gaps gaps;
    private final ListenerThreads threads = new ListenerThreads();
    private final Set<Watch> open = ConcurrentHashMap.newKeySet();
    private final Set<Call<?>> waits = ConcurrentHashMap.newKeySet();

    ClientWatches(Engine engine, Codecs codecs) {
        this.engine = engine;
        this.codecs = codecs;
        this.gaps = new Gaps(engine.log);
    }

    @Override
    public <T, R extends @Nullable Object> Watch value(
            T object, Function<? super T, R> query, Consumer<Observation<R>> listener) {
        ObjectHandle handle = handleOf(object);
        return start(
                subjectOf(handle),
                new States<R>(handle, () -> query.apply(object), requireNonNull(listener, "listener"), null));
    }

    @Override
    public <T, R extends @Nullable Object> Watch mirror(
            T object, Function<? super T, R> query, Consumer<Observation<R>> onState, Consumer<Change> onChange) {
        ObjectHandle handle = handleOf(object);
        return start(
                subjectOf(handle),
                new States<R>(
                        handle,
                        () -> query.apply(object),
                        requireNonNull(onState, "onState"),
                        requireNonNull(onChange, "onChange")));
    }

    @Override
    public <T, R extends @Nullable Object> Watch mirror(
            T object,
            long after,
            Function<? super T, R> query,
            Consumer<Observation<R>> onState,
            Consumer<Change> onChange) {
        ObjectHandle handle = handleOf(object);
        engine.requireCommitted("watch", after);
        States<R> states = new States<>(
                handle,
                () -> query.apply(object),
                requireNonNull(onState, "onState"),
                requireNonNull(onChange, "onChange"));
        states.resumesAfter = OptionalLong.of(after);
        return start(subjectOf(handle), states);
    }

    @Override
    public Watch object(Object object, long after, Watcher<Change> watcher) {
        ObjectHandle handle = handleOf(object);
        return changes(subjectOf(handle), after, familyOf(handle), watcher);
    }

    @Override
    public Watch allObjects(long after, Watcher<Change> watcher) {
        return changes(Subjects.WHOLE_LOG, after, stream -> true, watcher);
    }

    @Override
    public Watch stream(String stream, long after, Watcher<LogEntry> watcher) {
        return events(StreamNames.writable(stream), after, ClientWatches::withData, watcher);
    }

    @Override
    public Watch log(long after, Watcher<LogEntry> watcher) {
        return events(Subjects.WHOLE_LOG, after, ClientWatches::withData, watcher);
    }

    @Override
    public <T> boolean await(T object, Predicate<? super T> condition, Duration timeout) {
        return await(object, new byte[0], false, condition, timeout);
    }

    /** Tests again only once an entry holds the cue. If it {@code resumes}, it starts where a local view already is. */
    <T> boolean await(T object, byte[] cue, boolean resumes, Predicate<? super T> condition, Duration timeout) {
        ObjectHandle handle = handleOf(object);
        if (engine.transactions.current() != null) {
            throw new PlaitException(
                    "A transaction cannot wait for a change, since it sees one snapshot. Wait outside it.");
        }
        LogAccess log = engine.log;
        long deadline = log.nanos() + Math.min(TimeUnit.NANOSECONDS.convert(timeout), Subscription.FOREVER_NANOS);
        Supplier<Boolean> test = () -> condition.test(object);
        long played = resumes && handle.remote == null ? handle.view.playedThrough() : 0;
        Observation<Boolean> seen = observe(handle, played != 0 ? played : engine.address(), test);
        while (!seen.value()) {
            Stretch stretch =
                    deadline - log.nanos() > 0 ? next(subjectOf(handle), seen.address(), cue, deadline) : null;
            if (stretch == null) {
                return false;
            }
            share(handle, seen.address(), stretch);
            seen = observe(handle, stretch.through(), test);
        }
        return true;
    }

    /** Returns null at the deadline. */
    private @Nullable Stretch next(String subject, long after, byte[] cue, long deadline) {
        Call<Stretch> call = engine.log.follow(subject, after, cue, deadline);
        waits.add(call);
        try {
            engine.requireUsable();
            return call.await();
        } catch (UnavailableException e) {
            if (deadline - engine.log.nanos() > 0) {
                throw e;
            }
            return null;
        } catch (InterruptedCallException e) {
            engine.requireUsable();
            throw e;
        } finally {
            waits.remove(call);
        }
    }

    void close() {
        List.copyOf(open).forEach(Watch::close);
        waits.forEach(Call::abandon);
        threads.close(CLOSE_NANOS);
    }

    private ObjectHandle handleOf(Object object) {
        ObjectHandle handle = engine.handleOf(object);
        handle.requirePresent("watch");
        return handle;
    }

    private static String subjectOf(ObjectHandle handle) {
        return Subjects.of(handle.view.stream());
    }

    private static Predicate<String> familyOf(ObjectHandle handle) {
        String own = handle.view.stream();
        String below = own + '\0';
        return stream -> stream.equals(own) || stream.startsWith(below);
    }

    /** What was pushed spares a local view its round trip. */
    private static void share(ObjectHandle handle, long after, Stretch stretch) {
        if (handle.remote == null && stretch.whole()) {
            handle.view.offer(after, stretch);
        }
    }

    /** Reads at the address or later: where the view is already, so that no old version has to be built, or else now. */
    private <R extends @Nullable Object> Observation<R> observe(ObjectHandle handle, long address, Supplier<R> query) {
        for (long at = Math.max(address, handle.view.playedThrough()); ; at = engine.address()) {
            try {
                return new Observation<>(engine.transactions.<R, RuntimeException>snapshotAt(at, query::get), at);
            } catch (TrimmedException e) {
                if (e.trimmedThrough() < at) {
                    throw e;
                }
            }
        }
    }

    private static @Nullable LogEntry withData(Entry entry) {
        LogEntry shown = PublicLog.shown(entry);
        return shown.parts().isEmpty() ? null : shown;
    }

    private Watch changes(String subject, long after, Predicate<String> streams, Watcher<Change> watcher) {
        Changes changes = new Changes(engine.log, codecs);
        return events(subject, after, entry -> changes.of(entry, streams), watcher);
    }

    private <E> Watch events(String subject, long after, Function<Entry, @Nullable E> translate, Watcher<E> watcher) {
        return start(subject, new Events<>(subject, after, translate, requireNonNull(watcher, "watcher")));
    }

    private Watch start(String subject, Subscription.Sink sink) {
        engine.requireUsable();
        if (open.size() >= MAX_WATCHES) {
            throw new PlaitException("This client has " + MAX_WATCHES + " watches, which is the limit. Close some.");
        }
        Subscription watch = new Subscription(engine.log, threads, subject, sink);
        open.add(watch);
        var unused = watch.ended().whenComplete((none, failure) -> open.remove(watch));
        try {
            watch.start();
            engine.requireUsable();
        } catch (RuntimeException | Error e) {
            watch.close();
            throw e;
        }
        return watch;
    }

    @RequiredArgsConstructor
    private final class Events<E> implements Subscription.Sink {
        private final String subject;
        private final long after;
        private final Function<Entry, @Nullable E> translate;
        private final Watcher<E> watcher;

        @Override
        public long origin() {
            return after;
        }

        @Override
        public Delivery begin() {
            engine.requireCommitted("watch", after);
            return Delivery.silent(after);
        }

        @Override
        public long gapAfter(long address, Stretch stretch) {
            return gaps.find(subject, address, stretch);
        }

        @Override
        public Delivery onGap(long through) {
            return new Delivery(through, () -> watcher.onGap(through));
        }

        @Override
        public Delivery onEntry(Entry entry) {
            try {
                E event = translate.apply(entry);
                return event == null
                        ? Delivery.silent(entry.address())
                        : new Delivery(entry.address(), () -> watcher.onChange(event));
            } catch (TrimmedException e) {
                return onGap(Math.max(entry.address(), e.trimmedThrough() + 1));
            }
        }
    }

    /** Tells of the state, and then of each change or, with nobody to tell those, of each new state. */
    private final class States<R extends @Nullable Object> implements Subscription.Sink {
        private final ObjectHandle handle;
        private final Predicate<String> family;
        private final Supplier<R> query;
        private final Consumer<Observation<R>> onState;
        private final @Nullable Consumer<Change> onChange;
        private final Changes changes = new Changes(engine.log, codecs);
        private @Nullable Observation<R> last;
        private OptionalLong resumesAfter = OptionalLong.empty();
        private long stretchEnd;

        States(
                ObjectHandle handle,
                Supplier<R> query,
                Consumer<Observation<R>> onState,
                @Nullable Consumer<Change> onChange) {
            this.handle = handle;
            this.family = familyOf(handle);
            this.query = query;
            this.onState = onState;
            this.onChange = onChange;
        }

        @Override
        public long origin() {
            return resumesAfter.orElse(0);
        }

        /** Changes that are trimmed may still be there, but the listener could not read the state that they led to. */
        @Override
        public Delivery begin() {
            return resumesAfter.isPresent() && handle.view.line().horizon() <= origin()
                    ? Delivery.silent(origin())
                    : stateFrom(engine.address());
        }

        @Override
        public long gapAfter(long address, Stretch stretch) {
            return gaps.find(subjectOf(handle), address, stretch);
        }

        @Override
        public Delivery onGap(long through) {
            return stateFrom(engine.address());
        }

        @Override
        public void onStretch(long after, Stretch stretch) {
            stretchEnd = stretch.through();
            if (onChange == null) {
                share(handle, after, stretch);
            }
        }

        @Override
        public Delivery onEntry(Entry entry) {
            Consumer<Change> listener = onChange;
            if (listener == null) {
                return stateFrom(stretchEnd);
            }
            try {
                Change change = changes.of(entry, family);
                return change == null
                        ? Delivery.silent(entry.address())
                        : new Delivery(entry.address(), () -> listener.accept(change));
            } catch (TrimmedException e) {
                return onGap(entry.address());
            }
        }

        private Delivery stateFrom(long address) {
            Observation<R> seen = observe(handle, address, query);
            boolean same = onChange == null && last != null && Objects.deepEquals(seen.value(), last.value());
            last = onChange == null ? seen : null;
            return same ? Delivery.silent(seen.address()) : new Delivery(seen.address(), () -> onState.accept(seen));
        }
    }
}

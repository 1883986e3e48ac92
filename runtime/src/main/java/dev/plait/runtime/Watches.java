package dev.plait.runtime;

import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Has changes pushed to this client. A watch outlasts restarts and failovers, takes no thread and no time while nothing
 * happens, and is sent more only once its listener has returned. A client can have 65,536.
 *
 * <p>{@code after} is an address from {@link Plait#address}, {@link Watch#address} or a change. Plait implements this
 * interface; applications should not, since it gains methods.
 */
public interface Watches {
    /**
     * Gives a query's result now, and again whenever writes to the object or its children have changed it, by
     * {@code equals}. It always gets to the newest result, and may skip those in between. The query runs in a snapshot.
     */
    <T, R extends @Nullable Object> Watch value(
            T object, Function<? super T, R> query, Consumer<Observation<R>> listener);

    /**
     * State, then changes: gives a query's result now, and then every later write to the object and its children. After a
     * gap it gives the result again, and goes on from there.
     */
    <T, R extends @Nullable Object> Watch mirror(
            T object, Function<? super T, R> query, Consumer<Observation<R>> onState, Consumer<Change> onChange);

    /** Resumes a {@link #mirror}, and so gives the query's result only after a gap. */
    <T, R extends @Nullable Object> Watch mirror(
            T object,
            long after,
            Function<? super T, R> query,
            Consumer<Observation<R>> onState,
            Consumer<Change> onChange);

    /** The writes to an object and its children. */
    Watch object(Object object, long after, Watcher<Change> watcher);

    /** The writes to all objects. */
    Watch allObjects(long after, Watcher<Change> watcher);

    /** The entries of one stream of the {@link Log}, with that stream's part alone. */
    Watch stream(String stream, long after, Watcher<LogEntry> watcher);

    /** Every entry of the log that has data. */
    Watch log(long after, Watcher<LogEntry> watcher);

    /**
     * Blocks until a condition holds. It is tested in a snapshot, now and after writes to the object or its children, so a
     * state that passes quickly may be missed. An interrupt throws {@link InterruptedCallException}.
     *
     * @return false if the time ran out
     */
    <T> boolean await(T object, Predicate<? super T> condition, Duration timeout);
}

package dev.plait.runtime;

import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * For writing a collection whose shared state is bytes, so that playback needs none of the application's classes. It
 * comes from {@link Plait#collectionSupport}; applications should not implement it, since it gains methods.
 */
public interface CollectionSupport {
    /** How this client stores keys of a type. */
    <K> KeyFormat<K> keyFormat(TypeToken<K> type);

    /** Keys that are already encoded, whatever their type, for opening a collection that exists. */
    KeyFormat<byte[]> encodedKeys();

    /** How this client stores values of a type. */
    <V> ValueFormat<V> valueFormat(TypeToken<V> type);

    /**
     * Opens a collection's state, as {@link Plait#open} does. Every {@code byte[]} that is a {@link ConflictKey} is taken
     * to be in the given format: conflicts name the decoded key, and opening with another key type is refused.
     */
    <T> T open(String name, Class<T> type, View view, KeyFormat<?> keys);

    /**
     * Makes one {@link MutatorAccessor} call and decodes its result. The lambda follows the rules of
     * {@link Plait#callAsync}. If the result cannot be decoded, a transaction drops the write; outside one, where it has
     * already landed, this throws {@link OutcomeUnknownException}.
     */
    <T, V> @Nullable V callDecoded(T object, Function<? super T, @Nullable Bytes> call, Codec<V> result);

    /**
     * Makes one {@link Accessor} call on each of the objects, all at one snapshot, and returns the results in order. The
     * round trips to remote views overlap. The lambda gets a stand-in and an index into the list, and must return the
     * call's result untouched. An object may be in the list many times. The first failure is thrown.
     */
    <T, R extends @Nullable Object> List<R> readAll(List<T> objects, BiFunction<? super T, Integer, R> call);

    /**
     * Like {@link Watches#await}, for one of many waiters: the server holds the object's writes back until a call has this
     * argument, or given null, until any call. What other writes do to the condition may be missed until the timeout.
     *
     * <p>To save a round trip it starts from whatever state a local view holds, which may even lack this client's writes.
     */
    <T> boolean awaitCall(T object, @Nullable Long argument, Predicate<? super T> condition, Duration timeout);

    /**
     * Runs the body in the thread's transaction, if it has one, without its reads counting for conflicts. It is for
     * reads that only find the way to data, where what is then read or written there shows whether the way was right.
     */
    <R extends @Nullable Object> R withoutConflicts(Supplier<R> body);

    /**
     * This client's one instance of a class, which is made on first use, and without calling the store. If it is
     * {@link AutoCloseable} it is closed with the client, which still works then.
     */
    <T> T attachment(Class<T> type, Supplier<T> make);

    /** Runs the body with the thread's transaction set aside, so that its calls take effect at once and for good. */
    <R extends @Nullable Object> R outsideTransaction(Supplier<R> body);

    /**
     * Runs the body as a transaction, or as part of the thread's, whose writes lead to space being freed. One that has no
     * other writes but deletions of objects is let onto a full disk. It draws on the small reserve that trims need too,
     * so use this only for writes that free far more than they take.
     */
    <R extends @Nullable Object> R releasingSpace(Supplier<R> body);

    /**
     * Runs a body whose writes only remove things. A call or transaction that has no other writes is let past a disk quota,
     * though not onto a full disk. Outside a transaction the body must make one write at most, and may be run again as one.
     */
    <R extends @Nullable Object> R removing(Supplier<R> body);

    /** A token for the run of a transaction or snapshot that the thread is in, to be compared by identity; else null. */
    @Nullable
    Object currentTransaction();

    /**
     * Whether the object's view is historical, or the thread is in a snapshot, so that writes would be refused.
     */
    boolean isReadOnly(Object object);
}

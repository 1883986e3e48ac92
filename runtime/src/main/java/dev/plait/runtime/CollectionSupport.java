package dev.plait.runtime;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * For writing a collection whose shared state is bytes, so that playback needs none of the application's classes. It
 * comes from {@link Plait#collectionSupport}; applications should not implement it, since it gains methods.
 */
public interface CollectionSupport {
    /** How this client stores keys of a type. */
    <K> KeyFormat<K> keyFormat(TypeToken<K> type);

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
    <T, V> @Nullable V callDecoded(T object, Function<? super T, byte @Nullable []> call, Codec<V> result);
}

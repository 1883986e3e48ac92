package dev.plait.objects;

import java.util.Map;
import java.util.Set;

/**
 * What a map's watch is told: either all that one call or transaction did to the keys that it watches, or to start again
 * from a whole state.
 *
 * <p>Plait implements this interface; applications should not, since it gains methods.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public interface MapEvent<K, V> {
    long address();

    /**
     * Whether to drop what you know and take {@link #state}. That is so at the start, after a clear, a rollback or a deletion
     * of the map, and after a gap: changes that left the history window before they could be delivered.
     */
    boolean isReset();

    /** The watched entries at this address. They are read only as you use them, within the history window. */
    Map<K, V> state();

    /** Empty in a reset. */
    Map<K, V> written();

    /** Empty in a reset. It may name keys that were absent already. */
    Set<K> removed();

    /** Keeps a copy up to date. */
    default void applyTo(Map<K, V> copy) {
        if (isReset()) {
            copy.clear();
            copy.putAll(state());
        }
        removed().forEach(copy::remove);
        copy.putAll(written());
    }
}

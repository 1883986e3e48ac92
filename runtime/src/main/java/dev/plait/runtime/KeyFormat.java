package dev.plait.runtime;

/**
 * The one encoding of each key of a type: equal keys have equal bytes, in the keys' natural order when compared
 * unsigned. It comes from {@link CollectionSupport#keyFormat}; applications should not implement it.
 *
 * @param <K> the type of the keys
 */
public interface KeyFormat<K> extends Codec<K> {
    /** Whether the object is of the keys' class. */
    boolean isInstance(Object candidate);

    /** Names the key type by its structure, for storing beside the keys. It survives renaming a class. */
    String descriptor();

    /** Whether keys that were stored under that descriptor mean the same here. An enum may have gained constants. */
    boolean accepts(String storedDescriptor);
}

package dev.plait.runtime;

/**
 * The stored form of the values of a type. It comes from {@link CollectionSupport#valueFormat}; applications should not implement
 * it.
 *
 * @param <V> the type of the values
 */
public interface ValueFormat<V> extends Codec<V> {
    /**
     * Whether this client has decoded a value with fields that its class lacks. From then on, a value that replaces a
     * stored one must go through {@link #rewrite}, or a newer version's fields would be lost.
     */
    boolean hasSeenUnknownFields();

    /** Describes the type, so that a tool without its classes can check a value. It is empty if nothing is known. */
    default byte[] outline() {
        return new byte[0];
    }

    /**
     * Encodes the value together with the fields of {@code stored} that its class lacks.
     *
     * @throws CodecException if those fields have no place in the new value
     */
    byte[] rewrite(byte[] stored, V value);
}

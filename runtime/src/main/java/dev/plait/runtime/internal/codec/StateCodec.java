package dev.plait.runtime.internal.codec;

import java.util.function.Consumer;

/** Stores and copies the fields of a shared object, keeping shared references and each collection's kind and order. */
public interface StateCodec<T> {
    byte[] encode(T state);

    /** A state's bytes, and a digest that is the same for equal states whatever the order of their hash tables. */
    record Image(byte[] bytes, long digest) {}

    Image image(T state);

    /** The digest of {@link #image}. */
    long digest(T state);

    /** A hash of the stored fields' names, at any depth. Digests can be compared only where this is the same. */
    int layout();

    T decode(byte[] bytes, Consumer<UnknownField> onUnknown);

    T copy(T state);

    /** Fails as {@link #encode} would, without making bytes. */
    void checkStorable(T state);

    boolean hasEmptyConstructor();

    /** Runs the empty constructor. */
    T newInstance();
}

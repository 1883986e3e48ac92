package dev.plait.runtime.internal.codec;

import java.util.function.Consumer;

/** Stores and copies the fields of a shared object, keeping shared references and each collection's kind and order. */
public interface StateCodec<T> {
    byte[] encode(T state);

    T decode(byte[] bytes, Consumer<UnknownField> onUnknown);

    T copy(T state);

    /** Fails as {@link #encode} would, without making bytes. */
    void checkStorable(T state);

    boolean hasEmptyConstructor();

    /** Runs the empty constructor. */
    T newInstance();
}

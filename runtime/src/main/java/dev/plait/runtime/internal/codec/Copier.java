package dev.plait.runtime.internal.codec;

import org.jspecify.annotations.Nullable;

/** Makes a value that shares nothing mutable with the one given. Immutable values are returned as they are. */
public interface Copier {
    @Nullable
    Object copy(@Nullable Object value);
}

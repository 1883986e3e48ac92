package dev.plait.codec.internal;

import java.io.IOException;

/** Native code calls this too. */
@FunctionalInterface
public interface Sink<T> {
    void accept(T item) throws IOException;
}

package dev.plait.runtime;

/**
 * Turns values of one type into bytes and back. A codec is thread-safe and deterministic, and must go on reading all
 * that it ever wrote. One that you supply is never given null.
 *
 * @param <T> the type of the values
 */
public interface Codec<T> {
    byte[] encode(T value);

    T decode(byte[] bytes);
}

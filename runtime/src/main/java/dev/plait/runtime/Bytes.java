package dev.plait.runtime;

import dev.plait.runtime.internal.bytes.HeapBytes;

/**
 * An immutable run of bytes for the state of a shared object. A view that is short of memory keeps a large one as a
 * reference into the log, so an object whose bulk is in these can be far larger than the heap. It is stored as a
 * {@code byte[]} is, and two are equal if their contents are.
 *
 * <p>Plait implements this interface; applications must not.
 */
public interface Bytes {
    /** Copies the array. */
    static Bytes of(byte[] content) {
        return new HeapBytes(content.clone());
    }

    /** This never reads the log. */
    int length();

    /** A copy of the content, which may have to be read from the log. */
    byte[] toArray();
}

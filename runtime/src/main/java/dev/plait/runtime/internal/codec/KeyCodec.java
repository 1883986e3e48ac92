package dev.plait.runtime.internal.codec;

import dev.plait.runtime.Codec;

/** Gives each key one encoding, whose unsigned byte order is the keys' natural order. Null is refused. */
public interface KeyCodec<T> extends Codec<T> {
    /** Names the key type by its structure, so that it survives renaming a class. */
    String descriptor();

    /** Whether keys stored under that descriptor mean the same here: it is equal, but for constants appended to enums. */
    boolean accepts(String storedDescriptor);
}

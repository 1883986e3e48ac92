package dev.plait.runtime.internal.bytes;

import dev.plait.runtime.Bytes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What all {@link Bytes} have in common, wherever their content is. */
public abstract sealed class StoredBytes implements Bytes permits HeapBytes, LoggedBytes {
    /** The array must be left as it is. */
    public abstract byte[] content();

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof StoredBytes bytes
                && length() == bytes.length()
                && Arrays.equals(content(), bytes.content());
    }

    @Override
    public final int hashCode() {
        return Arrays.hashCode(content());
    }

    @Override
    public final String toString() {
        return length() + " bytes";
    }
}

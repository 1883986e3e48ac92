package dev.plait.objects.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.Bytes;
import org.jspecify.annotations.Nullable;

/** An entry of a tree, with its value if that was asked for. */
public record Item(byte[] key, @Nullable Bytes stored) {
    public Bytes value() {
        return requireNonNull(stored);
    }
}

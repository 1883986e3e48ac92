package dev.plait.runtime.internal.engine;

import dev.plait.runtime.internal.codec.KeyCodec;
import dev.plait.runtime.internal.life.Past;
import org.jspecify.annotations.Nullable;

/**
 * How an object was opened, which its children inherit.
 *
 * @param staleNanos how far behind a read outside a transaction may be
 * @param past set for a historical view
 * @param keys for a collection that encodes its own keys, their format
 */
record Placement(
        boolean remote,
        long staleNanos,
        @Nullable Past past,
        @Nullable KeyCodec<Object> keys) {}

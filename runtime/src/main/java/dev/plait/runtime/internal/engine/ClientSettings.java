package dev.plait.runtime.internal.engine;

import dev.plait.runtime.Codec;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;

/**
 * What {@link Plait.Builder} has gathered.
 *
 * @param historyWindow of an embedded store
 */
public record ClientSettings(
        Duration timeout,
        boolean sync,
        Clock clock,
        Map<Class<?>, Codec<?>> codecs,
        long viewMemoryBytes,
        Duration historyWindow) {}

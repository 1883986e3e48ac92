package dev.plait.server.internal.host;

import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.remote.HostedClasses;
import java.time.Duration;
import java.util.function.Function;

/**
 * How a node works on objects.
 *
 * @param classes makes the source of the classes that it may run, given its own client
 */
public record HostSettings(Duration historyWindow, long viewMemoryBytes, Function<LogAccess, HostedClasses> classes) {}

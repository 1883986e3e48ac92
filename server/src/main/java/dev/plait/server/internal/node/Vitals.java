package dev.plait.server.internal.node;

import dev.plait.logunit.internal.store.Pace;
import dev.plait.protocol.internal.message.NodeStatus;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How one node is, at one moment.
 *
 * @param problem why it does not serve, or null if it does
 * @param status null until it knows of a layout
 * @param uncommitted the entries that it has stored and that the mark has yet to pass
 * @param toCopy the addresses that it has yet to copy from others
 */
public record Vitals(
        @Nullable String problem,
        @Nullable NodeStatus status,
        long coldBytes,
        long quotaBytes,
        int uncommitted,
        long toCopy,
        long syncLagMillis,
        long damagedEntries,
        long scrubPasses,
        Map<Pace.Task, Long> upkeepNanos) {}

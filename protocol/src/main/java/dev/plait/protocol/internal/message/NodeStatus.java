package dev.plait.protocol.internal.message;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What an operator sees of a node.
 *
 * @param fullReason why writes are refused, or null if they are not
 */
public record NodeStatus(
        UUID cluster,
        long epoch,
        long mark,
        long diskBytes,
        long connections,
        @Nullable String fullReason) {}

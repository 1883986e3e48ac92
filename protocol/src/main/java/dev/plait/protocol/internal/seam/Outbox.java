package dev.plait.protocol.internal.seam;

import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.NodeMessage;

/** How a role reaches other roles. Messages are stamped with the role's epoch, and never delivered within the call. */
@FunctionalInterface
public interface Outbox {
    void send(NodeId to, NodeMessage message);
}

package dev.plait.server.internal.node;

import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.Message.Envelope;
import dev.plait.protocol.internal.message.NodeMessage;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.protocol.internal.seam.Outbox;
import java.util.ArrayDeque;
import lombok.RequiredArgsConstructor;

/**
 * Carries a node's messages, to its own roles or to other nodes. Each has the epoch that it is about, and is never
 * delivered within the call that sends it. Owned by the node's loop.
 */
@RequiredArgsConstructor
final class Post {
    /** Takes a message from or for a node. */
    interface Route {
        void accept(NodeId node, Envelope envelope);
    }

    private final NodeId self;
    private final Loop loop;
    private final Route deliver;
    private final Route remote;
    private final ArrayDeque<Envelope> inbox = new ArrayDeque<>();
    private boolean deliveryScheduled;

    Outbox outbox(long epoch) {
        return (to, message) -> send(to, epoch, message);
    }

    void send(NodeId to, long epoch, NodeMessage message) {
        Envelope envelope = new Envelope(epoch, message);
        if (!to.equals(self)) {
            remote.accept(to, envelope);
            return;
        }
        inbox.add(envelope);
        if (!deliveryScheduled) {
            deliveryScheduled = true;
            loop.execute(this::deliverAll);
        }
    }

    private void deliverAll() {
        while (!inbox.isEmpty()) {
            deliver.accept(self, inbox.remove());
        }
        deliveryScheduled = false;
    }
}

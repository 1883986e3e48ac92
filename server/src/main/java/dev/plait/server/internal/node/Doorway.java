package dev.plait.server.internal.node;

import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.PeerHello;
import dev.plait.protocol.internal.seam.Link;
import java.util.function.Supplier;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Tells another node's connection from a client's by its first message, since both come to the same port. */
@RequiredArgsConstructor
final class Doorway implements Link.Listener {
    private final Link link;
    private final Session session;
    private final Supplier<Link.Listener> asPeer;
    private Link.@Nullable Listener chosen;

    @Override
    public boolean onMessage(Message message) {
        if (chosen == null) {
            chosen = session;
            if (message instanceof PeerHello && link.principal().node()) {
                session.end();
                chosen = asPeer.get();
            }
        }
        return chosen.onMessage(message);
    }

    @Override
    public void onWritable() {
        (chosen == null ? session : chosen).onWritable();
    }

    @Override
    public void onClosed(String reason, boolean garbled) {
        (chosen == null ? session : chosen).onClosed(reason, garbled);
    }
}

package dev.plait.runtime.internal.client;

import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Farewell;
import dev.plait.protocol.internal.message.Message.Goodbye;
import dev.plait.protocol.internal.message.Message.Heartbeat;
import dev.plait.protocol.internal.message.Message.Hello;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.message.Message.Welcome;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.seam.Link;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.protocol.internal.seam.Network;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** One link to a node, from dialing to its end. Owned by the client's loop. */
final class Channel implements Link.Listener {
    /** Hears nothing after {@link #close} or {@code onLost}. */
    interface Owner {
        void onWelcome(Channel channel, Welcome welcome);

        /** Takes a reply or a heartbeat. */
        void onMessage(Channel channel, Message message);

        void onWritable();

        /** The farewell is null if the node said none. */
        void onLost(Channel channel, String problem, @Nullable Farewell farewell, boolean garbled);
    }

    private static final long CHECK_NANOS = Message.HEARTBEAT_NANOS / 2;

    final Endpoint endpoint;
    private final Loop loop;
    private final Owner owner;
    private final Link link;
    private @Nullable Welcome welcome;
    private boolean closed;
    private boolean fellSilent;

    Channel(Loop loop, Network network, Endpoint endpoint, Hello hello, Owner owner) {
        this.loop = loop;
        this.endpoint = endpoint;
        this.owner = owner;
        this.link = network.connect(endpoint, this);
        link.send(hello);
    }

    /** Counts checks rather than time, so that a pause of this process is not taken for the node's silence. */
    void dropAfterSilence(IntSupplier seconds) {
        watch(seconds, 0, 0);
    }

    private void watch(IntSupplier seconds, long receivedBefore, int silentChecks) {
        loop.schedule(CHECK_NANOS, () -> {
            int silent = link.received() == receivedBefore ? silentChecks + 1 : 0;
            if (silent >= 2 * seconds.getAsInt()) {
                fellSilent = true;
                lose("it has been silent for " + seconds.getAsInt() + " s", null, false);
            } else if (!closed) {
                watch(seconds, link.received(), silent);
            }
        });
    }

    @Nullable
    Welcome welcome() {
        return welcome;
    }

    /** Whether finding out that it was lost took seconds. */
    boolean fellSilent() {
        return fellSilent;
    }

    boolean isWritable() {
        return link.isWritable();
    }

    void send(Message message) {
        link.send(message);
    }

    void close() {
        closed = true;
        link.close();
    }

    @Override
    public boolean onMessage(Message message) {
        if (welcome != null && (message instanceof Reply || message instanceof Heartbeat)) {
            owner.onMessage(this, message);
        } else if (welcome == null && message instanceof Welcome first && !speaks(first.version())) {
            lose(
                    "The server chose protocol version " + first.version() + ", which this client did not offer."
                            + " Upgrade the older of the two.",
                    Farewell.INCOMPATIBLE,
                    false);
        } else if (welcome == null && message instanceof Welcome first) {
            welcome = first;
            owner.onWelcome(this, first);
        } else if (message instanceof Goodbye goodbye) {
            lose(goodbye.reason(), goodbye.farewell(), false);
        } else {
            lose("it sent an unexpected " + message.getClass().getSimpleName(), null, true);
        }
        return true;
    }

    private static boolean speaks(int version) {
        return version >= Message.OLDEST_VERSION && version <= Message.NEWEST_VERSION;
    }

    @Override
    public void onWritable() {
        owner.onWritable();
    }

    @Override
    public void onClosed(String reason, boolean garbled) {
        lose(reason, null, garbled);
    }

    private void lose(String problem, @Nullable Farewell farewell, boolean garbled) {
        if (!closed) {
            close();
            owner.onLost(this, problem, farewell, garbled);
        }
    }
}

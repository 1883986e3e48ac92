package dev.plait.block.internal.net;

import dev.plait.block.internal.device.Status;
import dev.plait.block.internal.store.Request;
import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a connection can ask of its gateway. Each future may fail with a {@link PlaitException}, whose message is for the client. */
public interface Exports {
    /** The volumes that need no token. */
    CompletableFuture<List<String>> names();

    CompletableFuture<Export> describe(Ticket ticket);

    CompletableFuture<Attached> attach(Ticket ticket);

    /** Takes in a family that migrates here. The ticket's name is {@code ID/ATTEMPT}, and attempts' numbers rise. */
    CompletableFuture<Arrival> receive(Ticket ticket);

    /**
     * Who asks for what.
     *
     * @param token null if an NBD client shows none
     * @param forwarded whether it is another gateway, which looks for a volume itself when that has moved
     */
    record Ticket(String name, @Nullable String token, InetAddress peer, boolean forwarded) {}

    record Export(long sizeBytes, boolean readOnly) {}

    /** A connection's hold on something that one loop owns. */
    interface Held {
        EventLoop loop();

        /** The listener runs, on the loop, if the gateway withdraws it. */
        void onEnd(Runnable listener);

        void close();
    }

    /** A volume. */
    interface Attached extends Held {
        Export export();

        void submit(Request request);
    }

    /** A family on its way here. */
    interface Arrival extends Held {
        void unpack(ByteBuf parcel, Consumer<Status> done);

        void flush(Consumer<Status> done);
    }
}

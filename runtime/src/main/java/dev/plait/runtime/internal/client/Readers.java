package dev.plait.runtime.internal.client;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Farewell;
import dev.plait.protocol.internal.message.Message.Invoke;
import dev.plait.protocol.internal.message.Message.ReadStream;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.message.Message.Site;
import dev.plait.protocol.internal.message.Message.Welcome;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.seam.Loop;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * Sends stream reads straight to replicas, over connections that last as long as the main one. Owned by the client's loop.
 *
 * <p>Each client has its own favourite among a stream's replicas, so readers spread over them. One that has just written
 * stays with the node that it writes through if that is a replica, since the others would have to ask for the mark. Any
 * node can answer any read, so the main connection stands in whenever another is not ready.
 */
@RequiredArgsConstructor
final class Readers implements Channel.Owner {
    private static final long WRITER_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Loop loop;
    private final Connection connection;
    private final Consumer<Channel> onLost;
    /** A lost channel stays here, so that it is not dialed again until the main one is. */
    private final Map<Endpoint, Channel> channels = new LinkedHashMap<>();

    private final Set<Channel> ready = new LinkedHashSet<>();
    private @Nullable Long wroteNanos;

    void onWrite() {
        wroteNanos = loop.nanos();
    }

    /** The channel for this message, or null for the main one. */
    @Nullable
    Channel routeOf(Message message) {
        Welcome welcome = connection.welcome();
        String stream = message instanceof ReadStream read
                ? read.range().stream()
                : message instanceof Invoke call ? call.stream() : null;
        if (welcome == null || welcome.sites().isEmpty() || stream == null) {
            return null;
        }
        long shard = Shards.ofStream(stream);
        boolean writer = wroteNanos != null && loop.nanos() - wroteNanos < WRITER_NANOS;
        if (writer && connection.pick(welcome.sites(), site -> site.self() && (site.shards() & shard) != 0) != null) {
            return null;
        }
        Site replica = connection.pick(welcome.sites(), site -> (site.shards() & shard) != 0);
        if (replica == null || replica.self()) {
            return null;
        }
        Channel channel = channels.computeIfAbsent(replica.address(), address -> connection.open(address, this));
        return ready.contains(channel) ? channel : null;
    }

    void closeAll() {
        channels.values().forEach(Channel::close);
        channels.clear();
        ready.clear();
    }

    @Override
    public void onWelcome(Channel channel, Welcome welcome) {
        // The client's mark has to be one of its epoch.
        if (welcome.epoch() == requireNonNull(connection.welcome()).epoch()) {
            ready.add(channel);
        } else {
            channel.close();
        }
    }

    @Override
    public void onMessage(Channel channel, Message message) {
        if (message instanceof Reply) {
            connection.onMessage(channel, message);
        }
    }

    @Override
    public void onWritable() {}

    @Override
    public void onLost(Channel channel, String problem, @Nullable Farewell farewell, boolean garbled) {
        ready.remove(channel);
        if (channel.fellSilent()) {
            connection.shun(channel.endpoint);
        }
        onLost.accept(channel);
    }
}

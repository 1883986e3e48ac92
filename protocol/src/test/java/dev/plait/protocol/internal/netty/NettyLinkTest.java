package dev.plait.protocol.internal.netty;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Origin;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.EntryReply;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.seam.Link;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NettyLinkTest {
    @Test
    void linkBetweenNodesIsDroppedWhenItsPeerLeavesTooMuchUnread() throws Exception {
        CompletableFuture<String> lost = new CompletableFuture<>();
        Link.Listener listener = new Link.Listener() {
            @Override
            public boolean onMessage(Message message) {
                return true;
            }

            @Override
            public void onWritable() {}

            @Override
            public void onClosed(String reason, boolean garbled) {
                lost.complete(reason);
            }
        };
        Message large =
                new EntryReply(1, new Entry(1, new Origin(1, 1, 1), 1, List.of(Part.data("s", new byte[10 << 20]))));
        try (NettyLoop loop = new NettyLoop("test")) {
            NettyLoop.Port port = loop.bind(new Endpoint("127.0.0.1", 0));
            port.accept(link -> {
                link.exempt();
                loop.execute(() -> IntStream.range(0, 28).forEach(i -> link.send(large)));
                return listener;
            });
            try (Socket deaf = new Socket(InetAddress.getLoopbackAddress(), port.number())) {
                assertThat(lost.get(60, SECONDS)).contains("256 MiB unread");
            }
        }
    }
}

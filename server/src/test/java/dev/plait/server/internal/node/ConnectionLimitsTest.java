package dev.plait.server.internal.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.GetMark;
import dev.plait.protocol.internal.message.Message.Goodbye;
import dev.plait.protocol.internal.message.Message.Hello;
import dev.plait.protocol.internal.message.Message.Welcome;
import dev.plait.protocol.internal.seam.Link;
import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The limits on connections that the manual states. */
class ConnectionLimitsTest {
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final Hello HELLO = new Hello(1, 1, null, 0, 0);

    private final SimulatedStore store = new SimulatedStore(1);

    @BeforeEach
    void start() {
        store.start();
        store.loop.advance(SECOND);
    }

    @Test
    void connectionWithoutAHandshakeIsDroppedAfterTenSeconds() {
        Peer peer = new Peer();

        store.loop.advance(SECOND.multipliedBy(9));
        assertThat(peer.closed).isFalse();

        store.loop.advance(SECOND.multipliedBy(2));
        assertThat(peer.closed).isTrue();
        assertThat(peer.goodbye()).contains("no handshake for 10 s");
    }

    @Test
    void clientThatNeverReadsIsNotReadAndIsDroppedAfterThirtySeconds() {
        Peer peer = new Peer();
        peer.link.send(HELLO);
        store.loop.settle();
        peer.deaf = true;
        peer.link.send(new GetMark(1));
        store.loop.settle();
        long replies = peer.link.received();
        peer.link.send(new GetMark(2));

        store.loop.advance(SECOND.multipliedBy(29));
        assertThat(peer.closed).isFalse();
        assertThat(peer.link.received()).isEqualTo(replies);

        store.loop.advance(SECOND.multipliedBy(2));
        assertThat(peer.closed).isTrue();
    }

    @Test
    void connectionPastTheLimitIsToldSoAndGetsInOnceOneLeaves() {
        List<Peer> others =
                Stream.generate(Peer::new).limit(Node.MAX_CONNECTIONS).toList();
        Peer refused = new Peer();
        refused.link.send(HELLO);
        store.loop.settle();
        assertThat(refused.goodbye()).contains("limit of 10000 connections");

        others.get(0).link.close();
        store.loop.settle();
        Peer admitted = new Peer();
        admitted.link.send(HELLO);
        store.loop.settle();
        assertThat(admitted.heard).singleElement().isInstanceOf(Welcome.class);
    }

    @Test
    void clientLeavesAServerThatIsSilentForTenSecondsAndNotOneThatIsIdle() {
        AtomicInteger greetings = new AtomicInteger();
        store.loseReply = reply -> reply instanceof Welcome && greetings.incrementAndGet() < 0;
        SimulatedStore.Client client = store.client();
        store.loop.advance(SECOND.multipliedBy(60));

        store.silent = true;
        Call<Outcome> write = client.append("s", "unanswered");
        store.loop.advance(SECOND.multipliedBy(5));
        assertThat(write).isNotDone();
        assertThat(greetings).hasValue(1);

        store.loop.advance(SECOND.multipliedBy(7));
        store.silent = false;
        assertThat(store.await(write)).hasFieldOrPropertyWithValue("address", 1L);
        assertThat(greetings).hasValue(2);
    }

    private final class Peer implements Link.Listener {
        final Link link = store.connect(this);
        final List<Message> heard = new ArrayList<>();
        boolean deaf;
        boolean closed;

        String goodbye() {
            return ((Goodbye) heard.get(heard.size() - 1)).reason();
        }

        @Override
        public boolean onMessage(Message message) {
            return !deaf && heard.add(message);
        }

        @Override
        public void onWritable() {}

        @Override
        public void onClosed(String reason, boolean garbled) {
            closed = true;
        }
    }
}

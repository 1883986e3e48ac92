package dev.plait.server.internal.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.Outcome;
import dev.plait.runtime.internal.client.Turn;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What happens when more is offered than the node takes. */
class BackPressureTest {
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final byte[] LARGE = new byte[4 << 20];

    /** This many large writes are just under a client's window, and one more fills the appender. */
    private static final int WINDOW = 15;

    private final SimulatedStore store = new SimulatedStore(1);

    @BeforeEach
    void start() {
        store.start();
        store.loop.advance(SECOND);
    }

    @Test
    void writesPastTheLimitStayWithTheirClient() {
        SimulatedStore.Client client = connected();
        store.diskStalled = true;
        flood(client, "s", WINDOW + 2);
        store.loop.advance(SECOND);

        assertThatThrownBy(() -> store.await(client.append("s", "held back"))).isInstanceOf(UnavailableException.class);

        store.diskStalled = false;
        store.await(client.append("s", "later"));
        assertThat(store.await(client.snapshot())).isEqualTo(WINDOW + 3);
    }

    @Test
    void busyConnectionDoesNotStarveAnother() {
        SimulatedStore.Client busy = connected();
        SimulatedStore.Client modest = connected();
        store.diskStalled = true;
        List<Call<Outcome>> backlog = flood(busy, "s", 3 * WINDOW);
        store.loop.settle();
        Call<Outcome> write = modest.append("t", "x");
        store.loop.settle();
        store.diskStalled = false;

        store.await(write);

        assertThat(backlog.get(2 * WINDOW + 5)).isNotDone();
    }

    @Test
    void turnHolderGetsPastTheWritesThatWaitForIt() {
        SimulatedStore.Client holder = connected();
        SimulatedStore.Client rival = connected();
        List<KeyHash> keys = List.of(KeyHash.whole("hot"));
        Turn turn = store.await(holder.call(request -> holder.log.takeTurn(request, keys, 5 * SECOND.toNanos())));
        List<Call<Outcome>> parked = flood(rival, "hot", WINDOW + 1);
        store.loop.advance(SECOND);
        parked.addAll(flood(holder, "hot", WINDOW));
        store.loop.settle();

        Write write = Write.whole(Part.data("hot", new byte[1]));
        Call<Outcome> commit = holder.propose(new Proposal(List.of(write), turn.snapshot(), keys, turn.id()), Map.of());

        assertThat(store.await(commit)).hasFieldOrPropertyWithValue("address", 1L);
        parked.forEach(store::await);
    }

    @Test
    void interruptedWriteIsNotKeptWhileTheServerIsDown() {
        SimulatedStore.Client client = store.client();
        store.crash();
        store.loop.settle();

        WeakReference<byte[]> payload = appendAndInterrupt(client);
        System.gc();

        assertThat(payload.get()).isNull();
        assertThat(client.log.answerable()).isEmpty();
    }

    private static WeakReference<byte[]> appendAndInterrupt(SimulatedStore.Client client) {
        byte[] data = new byte[1];
        Call<Outcome> write = client.append("s", data);
        Thread.currentThread().interrupt();
        assertThatThrownBy(write::await).isInstanceOf(InterruptedCallException.class);
        assertThat(Thread.interrupted()).isTrue();
        return new WeakReference<>(data);
    }

    private SimulatedStore.Client connected() {
        SimulatedStore.Client client = store.directClient();
        store.await(client.snapshot());
        return client;
    }

    private static List<Call<Outcome>> flood(SimulatedStore.Client client, String stream, int writes) {
        List<Call<Outcome>> calls = new ArrayList<>();
        for (int i = 0; i < writes; i++) {
            calls.add(client.append(stream, LARGE));
        }
        return calls;
    }
}

package dev.plait.server.internal.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.logunit.internal.store.StoreException;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/**
 * Clients pipeline blind writes and race conditional increments, while connections break, syncs fail and the power goes.
 * No caller may see an error, and the log must hold every write once, in its client's order, where it was acknowledged.
 */
class SeededFaultsTest {
    private static final int SEEDS = Integer.getInteger("plait.seeds", 60);
    private static final int CLIENTS = 3;
    private static final int STEPS = 300;

    @Test
    void everyAcknowledgedWriteIsThereExactlyOnce() {
        for (long seed = 0; seed < SEEDS; seed++) {
            try {
                new Run(seed).run();
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("Seed " + seed + " failed", e);
            }
        }
    }

    @Test
    void sameSeedGivesTheSameLog() {
        assertThat(new Run(7).run()).isEqualTo(new Run(7).run()).isNotEqualTo(new Run(8).run());
    }

    private static final class Run {
        private final SimulatedStore store;
        private final List<SimulatedStore.Client> clients = new ArrayList<>();
        private final List<List<Call<Outcome>>> blindWrites = new ArrayList<>();
        private final List<CompletableFuture<Outcome>> increments = new ArrayList<>();
        private long newestAcknowledged;

        Run(long seed) {
            store = new SimulatedStore(seed);
            store.conflictKeys = 2 + store.random.nextInt(20);
            store.loseReply = reply -> store.random.nextInt(100) == 0;
            store.start();
            for (int i = 0; i < CLIENTS; i++) {
                clients.add(store.client());
                blindWrites.add(new ArrayList<>());
            }
        }

        List<String> run() {
            for (int step = 0; step < STEPS; step++) {
                step(store.random.nextInt(CLIENTS), store.random.nextInt(100));
                store.loop.advance(Duration.ofNanos(store.random.nextInt(step % 10 == 0 ? 300_000_000 : 300_000)));
                restartIfFailed();
            }
            store.loseReply = reply -> false;
            for (int second = 0; second < 5; second++) {
                store.loop.advance(Duration.ofSeconds(1));
                restartIfFailed();
            }
            return check();
        }

        private void restartIfFailed() {
            if (store.failure != null) {
                restart();
            }
        }

        private void restart() {
            if (store.random.nextBoolean()) {
                store.crash();
            } else {
                store.kill();
            }
            try {
                store.start();
            } catch (StoreException failedSyncDuringRecovery) {
                store.disk.crash();
                store.start();
            }
        }

        private void step(int client, int dice) {
            if (dice < 2) {
                restart();
            } else if (dice < 3) {
                store.disk.failNextSync();
            } else if (dice < 6) {
                store.cutAnyConnection();
            } else if (dice < 35) {
                increments.add(increment(clients.get(client)));
            } else {
                List<Call<Outcome>> writes = blindWrites.get(client);
                writes.add(clients.get(client).append("own" + client, String.valueOf(writes.size())));
            }
        }

        /** Appends the number of entries that the counter had, provided that it still has that many. */
        private CompletableFuture<Outcome> increment(SimulatedStore.Client client) {
            long mustSee = newestAcknowledged;
            return client.page("counter", 0)
                    .thenCompose(page -> {
                        assertThat(page.through())
                                .as("a read after an acknowledgement")
                                .isGreaterThanOrEqualTo(mustSee);
                        byte[] next = String.valueOf(page.entries().size()).getBytes(UTF_8);
                        List<Write> writes = List.of(Write.whole(Part.data("counter", next)));
                        return client.propose(
                                new Proposal(writes, page.through(), List.of(KeyHash.whole("counter")), 0),
                                Map.of("counter", page.through()));
                    })
                    .thenApply(outcome -> {
                        if (outcome instanceof Outcome.Committed committed) {
                            newestAcknowledged = Math.max(newestAcknowledged, committed.address());
                        }
                        return outcome;
                    });
        }

        private List<String> check() {
            List<String> trace = new ArrayList<>();
            for (int i = 0; i < CLIENTS; i++) {
                trace.addAll(check("own" + i, acknowledged(blindWrites.get(i))));
            }
            trace.addAll(
                    check("counter", acknowledged(increments).stream().sorted().toList()));
            return trace;
        }

        private List<String> check(String stream, List<Long> acknowledged) {
            List<StreamEntry> entries = clients.get(0).entries(stream);
            assertThat(entries.stream().map(StreamEntry::address).toList())
                    .isNotEmpty()
                    .isEqualTo(acknowledged);
            for (int i = 0; i < entries.size(); i++) {
                assertThat(new String(entries.get(i).payload(), UTF_8)).isEqualTo(String.valueOf(i));
            }
            return entries.stream()
                    .map(e -> e.address() + " " + e.origin() + " " + e.commitMillis())
                    .toList();
        }

        private static List<Long> acknowledged(List<? extends CompletableFuture<Outcome>> calls) {
            List<Long> addresses = new ArrayList<>();
            for (CompletableFuture<Outcome> call : calls) {
                assertThat(call).isDone();
                if (call.join() instanceof Outcome.Committed committed) {
                    addresses.add(committed.address());
                }
            }
            return addresses;
        }
    }
}

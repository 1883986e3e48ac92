package dev.plait.integration.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.objects.SharedMap;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.runtime.DeniedException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.View;
import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import dev.plait.server.PlaitServer;
import dev.plait.server.internal.Backstage;
import dev.plait.server.internal.PortBlock;
import dev.plait.server.internal.backup.Mirror;
import dev.plait.server.internal.backup.Progress;
import dev.plait.server.internal.backup.Throttle;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MirrorReadsTest extends WithStore {
    private final AtomicReference<PlaitServer> served = new AtomicReference<>();
    private final AtomicLong reached = new AtomicLong(-1);
    private final PortBlock port = PortBlock.take();
    private final String url = "plait://127.0.0.1:" + port.first();
    private Thread mirror;

    /** The mirror stands still while this is held. */
    private final Semaphore running = new Semaphore(1, true);

    private void startMirror(String source) {
        Mirror.Listener listener = new Mirror.Listener() {
            @Override
            public void onProgress(Progress progress) {}

            @Override
            public boolean onCaughtUp(long address) {
                reached.set(address);
                running.acquireUninterruptibly();
                running.release();
                return true;
            }

            @Override
            public boolean onUnavailable(UnavailableException failure) {
                return true;
            }
        };
        PlaitServer.Builder settings =
                PlaitServer.builder().data(path("mirror")).listen("127.0.0.1:" + port.first());
        mirror = new Thread(() -> new Mirror(() -> connect(source), new Throttle(Long.MAX_VALUE, false), listener)
                .run(path("mirror"), disk -> {
                    served.set(Backstage.launchMirror(settings, disk));
                    return Backstage.of(served.get()).node().mirror();
                }));
        mirror.start();
    }

    private void awaitMirror() {
        long address = plait.address();
        eventually("the mirror has caught up", () -> reached.get() >= address);
    }

    private void stopMirror() throws InterruptedException {
        mirror.interrupt();
        mirror.join();
    }

    @AfterEach
    void release() throws Exception {
        running.release();
        stopMirror();
        port.close();
    }

    private static SharedMap<String, Integer> accounts(Plait plait, View view) {
        return SharedMap.open(plait, "accounts", String.class, Integer.class, view);
    }

    @Test
    void clientsReadWholeTransactionsAndCannotWrite() throws Exception {
        SharedMap<String, Integer> source = accounts(plait, View.local());
        source.putAll(Map.of("a", 100, "b", 0));
        startMirror(server.url());
        try (Plait reader = Plait.connect(url);
                ThreadedLogClient follower = connect(url)) {
            List<SharedMap<String, Integer>> views =
                    List.of(accounts(reader, View.local()), accounts(reader, View.remote()));
            long before = plait.address();
            awaitMirror();
            Call<Stretch> watch = follower.follow("", before, follower.deadline());
            int[] seen = {0};
            for (int moved = 1; seen[0] < 100; moved++) {
                int next = Math.min(moved, 100);
                plait.transact(() -> {
                    source.set("a", 100 - next);
                    source.set("b", next);
                });
                for (SharedMap<String, Integer> view : views) {
                    reader.snapshot(() -> {
                        assertThat(view.get("b"))
                                .isGreaterThanOrEqualTo(seen[0])
                                .isEqualTo(100 - view.get("a"));
                        seen[0] = view.get("b");
                    });
                }
            }
            assertThat(watch.await().entries().get(0).address()).isEqualTo(before + 1);

            assertThatThrownBy(() -> views.get(0).set("a", 1))
                    .isInstanceOf(DeniedException.class)
                    .hasMessageContainingAll("is a mirror", "plait mirror promote");
            assertThatThrownBy(() -> reader.log().trim("s", 1)).hasMessageContaining("is a mirror");
            assertThat(succeeds("status", "--url", url)).containsPattern("state +mirror");
            awaitMirror();
            assertThat(contents(follower)).isEqualTo(contents(log));
        }
    }

    @Test
    void aReaderSeesNoPartOfADifference() throws Exception {
        append("redo", "one");
        startMirror(server.url());
        awaitMirror();
        running.acquire();
        eventually("the mirror stands still", running::hasQueuedThreads);
        long[] gap = {0};
        compactAway(() -> {
            gap[0] = append("redo", "never copied");
            plait.log().trim("redo", gap[0]);
        });
        long end = fill("later", 12);
        try (ThreadedLogClient reader = connect(url)) {
            running.release();
            for (long mark = 0; mark < end; ) {
                mark = reader.snapshot(reader.deadline()).await();
                assertThat(mark < gap[0] || mark == end).as("address %d", mark).isTrue();
            }
            assertThat(contents(reader)).isEqualTo(contents(log));
        }
    }

    @Test
    void itIsReadWhileItsStoreIsLostAndItsClientsGoOnAfterAPromotion() throws Exception {
        accounts(plait, View.local()).set("a", 1);
        String source = server.url();
        startMirror(source);
        awaitMirror();
        try (Plait reader = Plait.connect(url)) {
            stop();
            stopMirror();
            startMirror(source);
            SharedMap<String, Integer> accounts = accounts(reader, View.remote());
            assertThat(accounts.get("a")).isEqualTo(1);

            stopMirror();
            succeeds("mirror", "promote", "--data", path("mirror"));
            start(builder -> builder.data(path("mirror")).listen("127.0.0.1:" + port.first()));
            assertThat(accounts.put("a", 2)).isEqualTo(1);
        }
    }
}

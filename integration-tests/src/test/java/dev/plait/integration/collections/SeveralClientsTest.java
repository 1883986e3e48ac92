package dev.plait.integration.collections;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.objects.SharedCounter;
import dev.plait.objects.SharedQueue;
import dev.plait.objects.SharedSet;
import dev.plait.objects.SharedSortedMap;
import dev.plait.objects.internal.state.LeafNode;
import dev.plait.runtime.Plait;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Clients that work on the same keys at once, while leaves split and merge under them. */
class SeveralClientsTest {
    private static final int CLIENTS = 4;

    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource
    void entriesThatMoveAreNeverSeenTwiceOrMissed(Store.Kind kind) {
        try (Store store = new Store(kind, directory, Store.SMALL)) {
            NavigableMap<Integer, String> start = Store.numbers(24, 10);
            store.sorted(store.plait, "m").putAll(start);
            List<Plait> clients = Stream.generate(store::client).limit(CLIENTS).toList();
            CountDownLatch moving = new CountDownLatch(CLIENTS - 1);

            Store.inParallel(CLIENTS, thread -> {
                Plait plait = clients.get(thread);
                SharedSortedMap<Integer, String> map = store.sorted(plait, "m");
                if (thread == 0) {
                    do {
                        assertThat(map.size()).isEqualTo(start.size());
                        assertThat(new ArrayList<>(map.values())).containsExactlyInAnyOrderElementsOf(start.values());
                    } while (moving.getCount() > 0);
                    return;
                }
                try {
                    for (int i = 0; i < 30; i++) {
                        int to = 1000 + i * CLIENTS + thread;
                        plait.transact(() -> map.set(to, map.pollFirstEntry().getValue()));
                    }
                } finally {
                    moving.countDown();
                }
            });

            assertThat(store.sorted(store.plait, "m").firstKey()).isGreaterThan(1000);
            assertThat(store.leaves("m").stream().mapToInt(LeafNode.Load::count).sum())
                    .isEqualTo(start.size());
        }
    }

    @ParameterizedTest
    @EnumSource
    void eachElementIsClaimedOnceAndQueuedElementsKeepTheirOrder(Store.Kind kind) {
        try (Store store = new Store(kind, directory, Store.SMALL)) {
            List<Plait> clients = Stream.generate(store::client).limit(CLIENTS).toList();
            Queue<Integer> taken = new ConcurrentLinkedQueue<>();

            Store.inParallel(CLIENTS, thread -> {
                Plait plait = clients.get(thread);
                SharedSet<Integer> claimed = SharedSet.open(plait, "s", Integer.class, store.view);
                SharedQueue<Integer> queue = SharedQueue.open(plait, "q", Integer.class, store.view);
                SharedCounter counter = SharedCounter.open(plait, "c", store.view);
                IntStream.range(0, 40)
                        .forEach(element -> plait.transact(() -> {
                            if (claimed.add(element)) {
                                queue.offer(element);
                                counter.increment();
                            }
                        }));
                List<Integer> own =
                        Stream.generate(queue::poll).takeWhile(Objects::nonNull).toList();
                assertThat(own).isSorted();
                taken.addAll(own);
            });

            assertThat(taken)
                    .containsExactlyInAnyOrderElementsOf(Store.numbers(40, 1).keySet());
            assertThat(SharedCounter.open(store.plait, "c", store.view).get()).isEqualTo(40);
        }
    }
}

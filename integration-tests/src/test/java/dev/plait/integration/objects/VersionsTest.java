package dev.plait.integration.objects;

import static dev.plait.integration.objects.Fixtures.elsewhere;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.integration.objects.Fixtures.Counter;
import dev.plait.objects.SharedList;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.Plait;
import dev.plait.runtime.View;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class VersionsTest extends WithStore {
    @Test
    void stateIsCopiedOnlyWhenATransactionReadsItsOwnWrite() {
        Counter counter = plait.open("c", Counter.class);
        for (int i = 0; i < 5; i++) {
            plait.transact(() -> counter.add(counter.count() + 1));
            plait.snapshot(() -> counter.count());
        }
        assertThat(plait.statistics().copies()).isZero();
        plait.transact(() -> counter.next() + counter.next() + counter.count());
        assertThat(plait.statistics().copies()).isEqualTo(1);
    }

    @Test
    void longHistoryIsNotReplayedForEachOvertakenSnapshot() {
        Counter counter = plait.open("c", Counter.class);
        Stream.generate(() -> plait.runAsync(counter, c -> c.add(1)))
                .limit(5000)
                .toList()
                .forEach(CompletableFuture::join);
        for (int i = 0; i < 50; i++) {
            long expected = 5000L + i;
            plait.snapshot(() -> {
                elsewhere(counter::next);
                assertThat(counter.count()).isEqualTo(expected);
            });
        }
        // Once for the view, and once for the base that then trails it.
        assertThat(plait.statistics().entriesPlayed()).isLessThan(2 * 5000 + 200);
    }

    @Test
    void forkingObjectKeepsWhatOpenSnapshotsNeed() {
        SharedMap<Integer, Integer> map = SharedMap.open(plait, "m", Integer.class, Integer.class);
        map.set(0, -1);
        map.get(0);
        plait.snapshot(() -> {
            elsewhere(() -> IntStream.range(0, 300).forEach(i -> map.put(0, i)));
            long played = plait.statistics().entriesPlayed();
            assertThat(map.get(0)).isEqualTo(-1);
            assertThat(plait.statistics().entriesPlayed()).isEqualTo(played);
        });
        assertThat(plait.statistics().copies()).isZero();
    }

    @Test
    void snapshotInsideOnePlaybackIsRebuiltWithoutAskingTheStore() {
        AtomicInteger reads = new AtomicInteger();
        try (Plait client = Fixtures.intercepted("mem:", (method, proceed) -> {
            reads.addAndGet(method.equals("read") ? 1 : 0);
            return proceed.call();
        })) {
            SharedMap<Integer, Integer> map = SharedMap.open(client, "m", Integer.class, Integer.class);
            map.put(0, 1);
            client.snapshot(() -> {
                elsewhere(() -> map.set(0, 2));
                elsewhere(() -> map.get(0));
                reads.set(0);
                assertThat(map.get(0)).isEqualTo(1);
                assertThat(reads).hasValue(0);
            });
        }
    }

    @Test
    void overlappingSnapshotsOfAHotObjectEachSeeTheirOwnVersion() throws Exception {
        Counter counter = plait.open("c", Counter.class);
        SharedMap<Integer, Long> map = SharedMap.open(plait, "m", Integer.class, Long.class);
        long start = plait.address();
        Fixtures.inParallel(12, thread -> {
            for (int i = 0; i < 200; i++) {
                int key = thread * 1000 + i;
                if (thread % 2 == 0) {
                    plait.transact(() -> {
                        counter.add(1);
                        map.set(key, 0L);
                    });
                    assertThat(counter.count() + map.size()).isPositive();
                } else {
                    long least = plait.address() - start;
                    long seen = plait.snapshot(() -> {
                        long first = counter.count();
                        LockSupport.parkNanos(key % 50 == 1 ? 20_000_000 : 100_000);
                        assertThat(List.of(counter.count(), (long) map.size())).containsOnly(first);
                        return first;
                    });
                    assertThat(seen).isBetween(least, plait.address() - start);
                }
            }
        });
    }

    @Test
    void everyAddressShowsItsOwnVersionInAnyOrder() {
        Counter counter = plait.open("c", Counter.class);
        SharedMap<Integer, Integer> map = SharedMap.open(plait, "m", Integer.class, Integer.class);
        List<Long> addresses = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            addresses.add(plait.address());
            counter.add(1);
            map.set(i, i);
        }
        new Random(1).ints(200, 0, 100).forEach(i -> {
            View then = View.at(addresses.get(i));
            assertThat(plait.open("c", Counter.class, then).count()).isEqualTo(i);
            assertThat(SharedMap.open(plait, "m", Integer.class, Integer.class, then)
                            .size())
                    .isEqualTo(i);
        });
        assertThat(counter.count()).isEqualTo(100);
    }

    @Test
    void historyOfManyPagesIsPlayedWhole() throws Exception {
        SharedList<byte[]> list = SharedList.open(plait, "l", byte[].class);
        IntStream.range(0, 200).forEach(i -> list.add(new byte[100_000]));
        Fixtures.inParallel(8, thread -> assertThat(list.size()).isEqualTo(200));
        assertThat(plait.statistics().entriesPlayed()).isEqualTo(201);
    }
}

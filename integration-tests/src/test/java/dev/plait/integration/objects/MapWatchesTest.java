package dev.plait.integration.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.objects.Lease;
import dev.plait.objects.LeaseLostException;
import dev.plait.objects.MapEvent;
import dev.plait.objects.SharedIndex;
import dev.plait.objects.SharedMap;
import dev.plait.objects.SharedSortedMap;
import dev.plait.objects.internal.tree.Tuning;
import dev.plait.runtime.Plait;
import dev.plait.runtime.View;
import dev.plait.runtime.Watch;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MapWatchesTest extends WithServer {
    private SharedSortedMap<Integer, String> open(Plait client) {
        new Tuning(2000, 3).applyTo(client);
        return SharedSortedMap.open(client, "m", Integer.class, String.class);
    }

    @Test
    void copiesFollowAMapThroughSplitsMergesIndexesClearsAndRollbacks() throws Exception {
        SharedSortedMap<Integer, String> map = open(plait);
        map.set(15, "first");
        plait.snapshots().create("s");
        SharedIndex<String, Integer, String> unused = map.index("by value", String.class, value -> value);
        Plait other = newClient();
        Map<Integer, String> whole = new ConcurrentHashMap<>();
        Map<Integer, String> range = new ConcurrentHashMap<>();
        Map<Integer, String> one = new ConcurrentHashMap<>();
        AtomicInteger resets = new AtomicInteger();
        List<Watch> watches = List.of(
                open(other).watch(event -> {
                    resets.addAndGet(event.isReset() ? 1 : 0);
                    event.applyTo(whole);
                }),
                open(other).subMap(10, 30).watch(event -> event.applyTo(range)),
                open(other).watchKey(15, event -> event.applyTo(one)));

        Random random = new Random(1);
        for (int round = 0; round < 8; round++) {
            for (int i = 0; i < 40; i++) {
                int key = random.nextInt(50);
                if (random.nextInt(4) <= round % 2 * 2) {
                    map.remove(key);
                } else {
                    map.putAll(Map.of(key, "v" + i, key + 50, "w"));
                }
            }
            switch (round) {
                case 2, 7 -> map.subMap(12, 40).clear();
                case 4 ->
                    plait.transact(() -> {
                        map.clear();
                        map.set(15, "after");
                    });
                case 6 -> plait.snapshots().rollBack("s", List.of("m"));
                default -> {}
            }
            map.set(-1, "round " + round);

            Fixtures.await(() -> map.get(-1).equals(whole.get(-1)));
            assertThat(whole).isEqualTo(map);
            Fixtures.await(() -> range.equals(map.subMap(10, 30)) && one.equals(map.getAll(List.of(15))));
        }
        assertThat(resets).hasValue(4);
        assertThat(watches).noneMatch(watch -> watch.ended().isDone());
    }

    @Test
    void resumedWatchGetsEachTransactionWholeAndTheMapsDeletion() throws Exception {
        SharedSortedMap<Integer, String> map = open(plait);
        map.set(1, "a");
        long before = plait.address();
        plait.transact(() -> {
            map.set(2, "b");
            map.delete(1);
        });
        BlockingQueue<MapEvent<Integer, String>> events = new LinkedBlockingQueue<>();
        map.watchAfter(before, events::add);
        MapEvent<Integer, String> first = events.take();
        assertThat(first.written()).containsExactly(Map.entry(2, "b"));
        assertThat(first.removed()).containsExactly(1);
        plait.delete("m");
        MapEvent<Integer, String> last = events.take();
        assertThat(last.isReset()).isTrue();
        assertThat(new TreeMap<>(last.state())).isEmpty();
    }

    @Test
    void entriesExpireAcrossSplitsAndRestartsUnlessTheyAreWrittenAgain() throws Exception {
        SharedSortedMap<Integer, String> map = open(plait);
        Lease lease = Lease.grant(plait, Duration.ofMinutes(1));
        for (int key = 0; key < 40; key++) {
            map.set(key, "v", lease);
        }
        map.set(7, "v");
        plait.transact(() -> {
            map.set(100, "v", Duration.ofMillis(1));
            map.set(101, "v", Duration.ofMillis(1));
            map.set(101, "v");
            map.set(102, "v", Duration.ofMillis(1));
            map.set(102, "v", Duration.ofHours(1));
        });
        SharedMap.open(plait, "doomed", String.class, String.class).set("k", "v", lease);
        plait.delete("doomed");
        restart();
        Fixtures.await(() -> !map.containsKey(100));
        IntStream.range(20, 36).forEach(map::remove);
        assertThat(map).hasSize(26);

        Set<Integer> removed = ConcurrentHashMap.newKeySet();
        map.watch(event -> removed.addAll(event.removed()));
        lease.close();
        Fixtures.await(() -> removed.size() == 23);
        assertThat(map.keySet()).containsExactly(7, 101, 102);
        assertThat(plait.describe("doomed")).isEmpty();
        assertThatThrownBy(() -> map.set(1, "v", lease)).isInstanceOf(LeaseLostException.class);
        assertThatThrownBy(() -> map.set(1, "v", Duration.ZERO)).hasMessageContaining("above zero");
        assertThatThrownBy(() -> map.index("i", String.class, value -> value)).hasMessageContaining("two maps");
    }

    @Test
    void watchThatResumesFromTrimmedHistoryStartsFromTheState() throws Exception {
        SharedSortedMap<Integer, String> map =
                SharedSortedMap.open(plait, "m", Integer.class, String.class, View.local());
        for (int i = 0; i < 100; i++) {
            map.put(1, "v" + i);
        }
        Fixtures.trimAll(url);
        Map<Integer, String> copy = new ConcurrentHashMap<>();
        map.watchAfter(0, event -> event.applyTo(copy));
        Fixtures.await(() -> copy.equals(Map.of(1, "v99")));
    }
}

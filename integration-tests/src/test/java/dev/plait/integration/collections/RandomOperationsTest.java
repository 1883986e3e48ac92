package dev.plait.integration.collections;

import static com.google.common.collect.Range.closedOpen;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.RangeMap;
import com.google.common.collect.TreeRangeMap;
import dev.plait.objects.SharedIndex;
import dev.plait.objects.SharedList;
import dev.plait.objects.SharedRangeMap;
import dev.plait.objects.SharedSortedMap;
import dev.plait.runtime.Plait;
import dev.plait.runtime.Transaction;
import dev.plait.runtime.View;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.ListIterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Seeded operations on the collections and on plain models, which must agree. */
class RandomOperationsTest {
    private static final int KEYS = 150;
    private static final long SEED = Long.getLong("plait.seed", 1);

    @TempDir
    Path directory;

    /** Each client owns the keys of one remainder, so its model is exact while all share, split and merge the leaves. */
    @ParameterizedTest
    @EnumSource
    void concurrentClientsAgreeWithTheirModelsNowAndInThePast(Store.Kind kind) {
        try (Store store = new Store(kind, directory, Store.SMALL)) {
            List<Plait> clients = List.of(store.client(), store.client(), store.client());
            Map<Integer, String> all = new ConcurrentHashMap<>();
            Store.inParallel(clients.size(), owner -> {
                Plait plait = clients.get(owner);
                SharedSortedMap<Integer, String> map = store.sorted(plait, "m");
                NavigableMap<Integer, String> model = new TreeMap<>();
                Map<Long, Map<Integer, String>> past = new HashMap<>();
                Random random = new Random(SEED * 3 + owner);
                for (int step = 0; step < 250; step++) {
                    int key = random.nextInt(KEYS / 3) * 3 + owner;
                    int other = random.nextInt(KEYS / 3) * 3 + owner;
                    String value = "v" + step;
                    switch (random.nextInt(step / 80 % 2 == 0 ? 8 : 20)) {
                        case 0 -> assertThat(map.put(key, value)).isEqualTo(model.put(key, value));
                        case 1 -> {
                            map.putAll(Map.of(key, value, key + 3, value));
                            model.putAll(Map.of(key, value, key + 3, value));
                        }
                        case 2 -> {
                            var unused = map.setAsync(key, "overtaken");
                            map.set(key, value);
                            model.put(key, value);
                        }
                        case 3 -> {
                            plait.transact(() -> {
                                map.delete(other);
                                map.set(key, value);
                                assertThat(map.get(key)).isEqualTo(value);
                                assertThat(map.ceilingKey(key)).isEqualTo(key);
                            });
                            model.remove(other);
                            model.put(key, value);
                        }
                        case 4 -> assertThat(map.get(key)).isEqualTo(model.get(key));
                        case 5 ->
                            assertThat(ownedBy(owner, map.headMap(key, true).descendingMap()))
                                    .containsExactlyEntriesOf(
                                            model.headMap(key, true).descendingMap());
                        case 6 -> past.put(plait.address(), new TreeMap<>(model));
                        case 7 -> assertThat(map.remove(key)).isEqualTo(model.remove(key));
                        default -> {
                            map.delete(key);
                            model.remove(key);
                        }
                    }
                }
                past.forEach((address, then) -> {
                    assertThat(plait.snapshotAt(address, () -> ownedBy(owner, map)))
                            .isEqualTo(then);
                    View view =
                            kind == Store.Kind.LOCAL_VIEWS ? View.at(address).locally() : View.at(address);
                    assertThat(SharedSortedMap.open(plait, "m", Integer.class, String.class, view)
                                    .getAll(then.keySet()))
                            .isEqualTo(then);
                });
                all.putAll(model);
            });
            assertThat(store.sorted(store.plait, "m")).isEqualTo(all).hasSize(all.size());
            assertThat(store.leaves("m")).hasSizeGreaterThan(Store.SMALL.fanOut());
        }
    }

    private static Map<Integer, String> ownedBy(int owner, Map<Integer, String> map) {
        Map<Integer, String> owned = new LinkedHashMap<>();
        map.forEach(owned::put);
        owned.keySet().removeIf(key -> key % 3 != owner);
        return owned;
    }

    /** The handles take turns, so each meets hints that the other, or a transaction that was abandoned, has spoilt. */
    @Test
    void navigationRangesAndIndexAgreeWithATreeMap() {
        try (Store store = Store.embedded(Store.SMALL)) {
            List<SharedSortedMap<Integer, String>> maps =
                    List.of(store.sorted(store.plait, "m"), store.sorted(store.plait, "m"));
            NavigableMap<Integer, String> model = new TreeMap<>();
            SharedIndex<Integer, Integer, String> byLength = null;
            Random random = new Random(SEED);
            for (int step = 0; step < 3000; step++) {
                if (step == 2000) {
                    maps.get(0).index("length", Integer.class, String::length);
                    byLength = maps.get(1).index("length", Integer.class, String::length);
                }
                SharedSortedMap<Integer, String> map = maps.get(random.nextInt(2));
                int key = random.nextInt(KEYS);
                int end = key + random.nextInt(20);
                String value = "x".repeat(random.nextInt(9));
                switch (random.nextInt(16)) {
                    case 0 -> assertThat(map.floorEntry(key)).isEqualTo(model.floorEntry(key));
                    case 1 -> assertThat(map.higherEntry(key)).isEqualTo(model.higherEntry(key));
                    case 2 ->
                        assertThat(map.subMap(key, end).size())
                                .isEqualTo(model.subMap(key, end).size());
                    case 3 ->
                        assertThat(map.tailMap(key).firstEntries(9))
                                .isEqualTo(model.tailMap(key).entrySet().stream()
                                        .limit(9)
                                        .toList());
                    case 4 -> {
                        map.subMap(key, end).clear();
                        model.subMap(key, end).clear();
                    }
                    case 5 -> assertThat(map.pollLastEntry()).isEqualTo(model.pollLastEntry());
                    case 6 -> {
                        try (Transaction abandoned = store.plait.begin()) {
                            map.clear();
                            map.set(key, value);
                            assertThat(map).isEqualTo(Map.of(key, value));
                        }
                    }
                    case 7 -> {
                        if (byLength != null) {
                            Map<Integer, String> expected = new TreeMap<>(model);
                            expected.values().removeIf(held -> !held.equals(value));
                            assertThat(byLength.get(value.length())).containsExactlyEntriesOf(expected);
                        }
                    }
                    default -> assertThat(map.put(key, value)).isEqualTo(model.put(key, value));
                }
            }
            assertThat(maps.get(0)).containsExactlyEntriesOf(model);
            assertThat(store.leaves("m")).hasSizeGreaterThan(Store.SMALL.fanOut());
        }
    }

    @ParameterizedTest
    @EnumSource
    void rangeMapAgreesWithGuavas(Store.Kind kind) {
        try (Store store = new Store(kind, directory, Store.SMALL)) {
            SharedRangeMap<Integer, String> map =
                    SharedRangeMap.open(store.plait, "r", Integer.class, String.class, store.view);
            RangeMap<Integer, String> model = TreeRangeMap.create();
            Random random = new Random(SEED);
            for (int step = 0; step < 200; step++) {
                int from = random.nextInt(KEYS) - 20;
                int to = from + random.nextInt(step % 10 == 0 ? 60 : 6);
                List<SharedRangeMap.Entry<Integer, String>> overlapping = entriesOf(model).stream()
                        .filter(entry -> from < to && entry.from() < to && entry.to() > from)
                        .toList();
                assertThat(map.overlapping(from, to)).containsExactlyElementsOf(overlapping);
                assertThat(map.get(to)).isEqualTo(model.get(to));
                if (random.nextInt(4) == 0) {
                    map.remove(from, to);
                    model.remove(closedOpen(from, to));
                } else {
                    map.put(from, to, "v" + step);
                    model.put(closedOpen(from, to), "v" + step);
                }
            }
            assertThat(map).containsExactlyElementsOf(entriesOf(model));
            assertThat(map.size()).isEqualTo(entriesOf(model).size());
            assertThatThrownBy(() -> map.put(2, 1, "x")).hasMessageContaining("after its end");
            map.clear();
            assertThat(map.isEmpty()).isTrue();
        }
    }

    private static List<SharedRangeMap.Entry<Integer, String>> entriesOf(RangeMap<Integer, String> model) {
        return model.asMapOfRanges().entrySet().stream()
                .map(entry -> new SharedRangeMap.Entry<>(
                        entry.getKey().lowerEndpoint(), entry.getKey().upperEndpoint(), entry.getValue()))
                .toList();
    }

    /** It grows to thousands of elements, which takes several levels in the state and several windows in an iterator. */
    @Test
    void listAgreesWithAnArrayList() {
        try (Plait plait = Plait.connect("mem:")) {
            SharedList<Integer> list = SharedList.open(plait, "l", Integer.class);
            List<Integer> model = new ArrayList<>();
            Random random = new Random(SEED);
            for (int step = 0; step < 400; step++) {
                long seed = random.nextLong();
                assertThat(change(list, new Random(seed))).isEqualTo(change(model, new Random(seed)));
            }
            assertThat(model).hasSizeGreaterThan(2000);
            assertThat(list).isEqualTo(model);
        }
    }

    private static Object change(List<Integer> list, Random random) {
        int size = list.size();
        int at = random.nextInt(size + 1);
        switch (size == 0 ? 0 : random.nextInt(8)) {
            case 0, 1 ->
                list.addAll(
                        at, random.ints(random.nextInt(300), 0, 1000).boxed().toList());
            case 2 -> list.subList(at, Math.min(size, at + random.nextInt(200))).clear();
            case 3 -> {
                return List.of(list.set(at % size, -1), list.remove(random.nextInt(size)));
            }
            case 4 -> {
                int doomed = random.nextInt(200);
                return list.removeIf(element -> element % 200 == doomed);
            }
            case 5 -> {
                return list.lastIndexOf(random.nextInt(1000));
            }
            default -> {
                List<Integer> seen = new ArrayList<>();
                ListIterator<Integer> walk = list.listIterator(at);
                boolean forwards = random.nextBoolean();
                while (seen.size() < 150 && (forwards ? walk.hasNext() : walk.hasPrevious())) {
                    seen.add(forwards ? walk.next() : walk.previous());
                    switch (random.nextInt(90)) {
                        case 0 -> walk.remove();
                        case 1 -> walk.set(7);
                        case 2 -> walk.add(8);
                        default -> {}
                    }
                }
                return seen;
            }
        }
        return list.size();
    }
}

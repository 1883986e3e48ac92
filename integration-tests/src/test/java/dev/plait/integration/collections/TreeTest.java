package dev.plait.integration.collections;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.objects.SharedCounter;
import dev.plait.objects.SharedList;
import dev.plait.objects.SharedMap;
import dev.plait.objects.SharedQueue;
import dev.plait.objects.SharedRangeMap;
import dev.plait.objects.SharedSet;
import dev.plait.objects.SharedSortedMap;
import dev.plait.objects.internal.tree.Tuning;
import dev.plait.runtime.Codec;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.NoSuchObjectException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.TooLargeException;
import dev.plait.runtime.Transaction;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.View;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** How a map grows and shrinks, and what it does when its name changes hands. */
class TreeTest {
    private Store store = Store.embedded(Tuning.DEFAULT);

    @AfterEach
    void stop() {
        store.close();
    }

    private SharedSortedMap<Integer, String> map() {
        return store.sorted(store.plait, "m");
    }

    private SharedSortedMap<Integer, String> mapWith(Tuning tuning) {
        store.close();
        store = Store.embedded(tuning);
        return map();
    }

    @Test
    void loadInKeyOrderFillsItsLeaves() {
        SharedSortedMap<Integer, String> map = mapWith(new Tuning(32_000, 8));
        IntStream.range(0, 3000).forEach(i -> map.set(i, ""));
        assertThat(store.leaves("m").size()).isBetween(20, 31);
    }

    @Test
    void leavesOfOneLargeWriteAreAllSplit() {
        SharedSortedMap<Integer, String> map = map();
        Map<Integer, String> entries = new HashMap<>();
        IntStream.range(0, 9000).forEach(i -> entries.put(i, "x".repeat(1000)));
        map.putAll(entries);
        assertThat(store.leaves("m")).allMatch(leaf -> leaf.weight() <= Tuning.DEFAULT.leafWeight());
        assertThat(map).isEqualTo(entries);
    }

    @Test
    void largestValuesAndKeysWorkAndLargerOnesAreRefused() {
        SharedMap<String, byte[]> map = SharedMap.open(store.plait, "big", String.class, byte[].class);
        byte[] value = new byte[(9 << 20) - 5];
        List<String> keys = List.of("b".repeat(16 << 10), "a", "c");
        keys.forEach(key -> map.set(key, value));
        assertThat(map.values()).hasSize(3).allMatch(stored -> stored.length == value.length);
        assertThatThrownBy(() -> map.set("d", new byte[9 << 20]))
                .isInstanceOf(TooLargeException.class)
                .hasMessageContaining("9 MiB");
        assertThatThrownBy(() -> map.set(keys.get(0) + "b", new byte[0]))
                .isInstanceOf(TooLargeException.class)
                .hasMessageContaining("16 KiB");
    }

    @Test
    void slidingWindowLeavesNoEmptyLeavesBehind() {
        SharedSortedMap<Integer, String> map = mapWith(Store.SMALL);
        for (int i = 0; i < 600; i++) {
            map.set(i, "");
            map.delete(i - 40);
        }
        assertThat(store.leaves("m").size()).isBetween(10, 21);
        List.copyOf(map.keySet()).forEach(map::delete);
        assertThat(store.leaves("m")).hasSize(1);
    }

    @Test
    void clearInAnAbandonedInnerTransactionLeavesTheOuterOneWorking() {
        SharedSortedMap<Integer, String> map = mapWith(Store.SMALL);
        map.putAll(Store.numbers(20, 1));
        store.plait.transact(() -> {
            try (Transaction inner = store.plait.begin()) {
                map.clear();
                map.set(1, "lost");
            }
            map.set(2, "kept");
            assertThat(map.get(2)).isEqualTo("kept");
        });
        assertThat(map).hasSize(20).containsEntry(1, "1").containsEntry(2, "kept");
    }

    @Test
    void handleFollowsItsNameThroughADelete() {
        SharedSortedMap<Integer, String> map = mapWith(Store.SMALL);
        map.putAll(Store.numbers(20, 1));
        store.plait.delete("m");
        assertThatThrownBy(() -> map.get(1)).isInstanceOf(NoSuchObjectException.class);
        assertThatThrownBy(() -> map.set(1, "")).isInstanceOf(NoSuchObjectException.class);
        map().set(5, "again");
        map.set(19, "mine");
        assertThat(map).isEqualTo(Map.of(5, "again", 19, "mine"));
    }

    @Test
    void mapMadeInATransactionGetsItsFirstLeafFromAWrite() {
        SharedSortedMap<Integer, String> map = store.plait.transact(this::map);
        try (Transaction transaction = store.plait.begin()) {
            assertThat(map.get(1)).isNull();
            SharedCounter.open(store.plait, "witness").increment();
            Store.elsewhere(() -> map.set(1, "first"));
            assertThatThrownBy(transaction::commit).isInstanceOf(ConflictException.class);
        }
        assertThat(map).isEqualTo(Map.of(1, "first"));
    }

    @Test
    void everyKindRefusesEveryOtherByName() {
        Plait plait = store.plait;
        Map<String, Consumer<String>> kinds = Map.of(
                "SharedMap", name -> SharedMap.open(plait, name, Long.class, Long.class),
                "SharedSortedMap", name -> SharedSortedMap.open(plait, name, Long.class, Long.class),
                "SharedRangeMap", name -> SharedRangeMap.open(plait, name, Long.class, Long.class),
                "SharedSet", name -> SharedSet.open(plait, name, Long.class),
                "SharedList", name -> SharedList.open(plait, name, Long.class),
                "SharedQueue", name -> SharedQueue.open(plait, name, Long.class),
                "SharedCounter", name -> SharedCounter.open(plait, name));
        kinds.forEach((kind, open) -> {
            String name = "n" + kind.hashCode();
            open.accept(name);
            kinds.forEach((other, openOther) -> {
                if (!other.equals(kind)) {
                    assertThatThrownBy(() -> openOther.accept(name)).hasMessageContainingAll("cannot be opened", kind);
                }
            });
        });
    }

    @Test
    void iteratorCannotFetchOnceItsTransactionHasEnded() {
        SharedSortedMap<Integer, String> map = map();
        map.putAll(Store.numbers(500, 1));
        Iterator<Integer> keys = store.plait.snapshot(() -> map.keySet().iterator());
        assertThatThrownBy(() -> keys.forEachRemaining(key -> {})).hasMessageContaining("made in a transaction");
    }

    @Test
    void keysWithoutANaturalOrderGetAComparator() {
        record Point(int x, int y) {}
        SharedSortedMap<Point, String> map = SharedSortedMap.open(store.plait, "p", Point.class, String.class);
        map.putAll(Map.of(new Point(1, 0), "b", new Point(0, 1), "a"));
        assertThat(new TreeMap<>(map).ceilingEntry(new Point(0, 2))).isEqualTo(map.lastEntry());
        assertThat(map().comparator()).isNull();
    }

    @Test
    void toolCopiesValuesWithoutTheirClass() {
        map().set(1, "one");
        Codec<byte[]> raw = new Codec<>() {
            @Override
            public byte[] encode(byte[] value) {
                return value;
            }

            @Override
            public byte[] decode(byte[] bytes) {
                return bytes;
            }
        };
        SharedSortedMap<Integer, byte[]> tool =
                SharedSortedMap.openEncoded(store.plait, "m", TypeToken.of(Integer.class), raw, View.remote());
        assertThat(tool.get(1)).containsExactly(0x63, 'o', 'n', 'e');
        tool.set(2, tool.get(1));
        assertThat(map().get(2)).isEqualTo("one");
    }
}

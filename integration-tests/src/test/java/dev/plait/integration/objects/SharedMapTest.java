package dev.plait.integration.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.plait.objects.SharedMap;
import dev.plait.runtime.CodecException;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.Transaction;
import dev.plait.runtime.TypeToken;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SharedMapTest extends WithStore {
    private final SharedMap<String, Integer> map = SharedMap.open(plait, "m", String.class, Integer.class);

    record Point(int x, int y) {}

    @Test
    void setAndDeleteReadNothing() {
        try (Transaction transaction = plait.begin()) {
            map.set("a", 1);
            map.delete("b");
            Fixtures.elsewhere(() -> map.putAll(Map.of("a", 2, "b", 2, "c", 2)));
            transaction.commit();
        }
        assertThat(map).isEqualTo(Map.of("a", 1, "c", 2));
    }

    @Test
    void conflictsArePerKeyAndNameTheKey() {
        try (Transaction transaction = plait.begin()) {
            map.put("a", 1);
            Fixtures.elsewhere(() -> map.put("b", 2));
            transaction.commit();
        }
        try (Transaction transaction = plait.begin()) {
            map.put("a", 3);
            Fixtures.elsewhere(() -> map.set("a", 4));
            assertThat(catchThrowableOfType(ConflictException.class, transaction::commit)
                            .key())
                    .isEqualTo("a");
        }
        assertThat(map).isEqualTo(Map.of("a", 4, "b", 2));
    }

    @Test
    void mergeIsAtomicOnAHotKey() throws Exception {
        Fixtures.inParallel(16, thread -> IntStream.range(0, 50).forEach(i -> map.merge("hot", 1, Integer::sum)));
        assertThat(map.get("hot")).isEqualTo(800);
    }

    @Test
    void putOnAHotKeyNeverConflictsAndReturnsEachValueOnce() throws Exception {
        Set<Integer> replaced = ConcurrentHashMap.newKeySet();
        map.set("hot", -1);
        Fixtures.inParallel(
                16, thread -> IntStream.range(0, 50).forEach(i -> replaced.add(map.put("hot", thread * 50 + i))));
        assertThat(replaced).hasSize(800).doesNotContain(map.get("hot"));
        assertThat(plait.statistics().conflicts()).isZero();
    }

    @Test
    void putOverAnUnreadableValueSaysWhetherItWrote() {
        SharedMap<String, Point> points = SharedMap.open(plait, "m", String.class, Point.class);
        Point point = new Point(1, 2);
        map.set("k", 1);
        plait.transact(() -> {
            assertThatThrownBy(() -> points.put("k", point)).isInstanceOf(CodecException.class);
            assertThat(map.get("k")).isEqualTo(1);
        });
        OutcomeUnknownException landed =
                catchThrowableOfType(OutcomeUnknownException.class, () -> points.put("k", point));
        assertThat(plait.log().outcome(landed.token())).hasValue(plait.address());
        assertThat(points.get("k")).isEqualTo(point);
    }

    @Test
    void bulkWritesAreAllOrNothing() {
        map.putAll(Map.of("a", 1, "b", 2));
        Map<String, Integer> withNull = new TreeMap<>(Map.of("a", 9));
        withNull.put("z", null);
        assertThatThrownBy(() -> map.putAll(withNull)).isInstanceOf(NullPointerException.class);
        assertThatThrownBy(() -> map.replaceAll((key, value) -> 10 / (2 - value)))
                .isInstanceOf(ArithmeticException.class);
        assertThat(map).isEqualTo(Map.of("a", 1, "b", 2));
    }

    @Test
    void iteratorStandsOnOneSnapshot() {
        map.putAll(Map.of("a", 1, "b", 2));
        Iterator<Integer> values = map.values().iterator();
        map.clear();
        map.set("c", 3);
        assertThat(values).toIterable().containsExactly(1, 2);
    }

    @Test
    void valuesAreComparedByEqualsWhereTheirBytesDiffer() {
        SharedMap<Point, Set<String>> sets = SharedMap.open(plait, "s", Point.class, new TypeToken<Set<String>>() {});
        sets.set(new Point(1, 2), new LinkedHashSet<>(List.of("a", "b")));
        assertThat(sets.remove(new Point(1, 2), new LinkedHashSet<>(List.of("b", "a"))))
                .isTrue();
        assertThat(sets).isEmpty();
    }

    @Test
    void arraysAreComparedByContentAndNeverShared() {
        SharedMap<String, byte[]> blobs = SharedMap.open(plait, "b", String.class, byte[].class);
        byte[] value = {1};
        blobs.set("k", value);
        value[0] = 2;
        blobs.get("k")[0] = 3;
        blobs.values().iterator().next()[0] = 4;
        assertThat(blobs.replace("k", new byte[] {1}, new byte[] {5})).isTrue();
    }

    @Test
    void everySearchForAValueComparesAsReplaceDoes() {
        SharedMap<String, byte[]> blobs = SharedMap.open(plait, "blobs", String.class, byte[].class);
        blobs.set("a", new byte[] {1});
        assertThat(blobs.containsValue(new byte[] {1})).isTrue();
        assertThat(blobs.values().contains(new byte[] {1})).isTrue();
        assertThat(blobs.values().remove(new byte[] {2})).isFalse();
        assertThat(blobs.values().remove(new byte[] {1})).isTrue();
        assertThat(blobs.isEmpty()).isTrue();

        SharedMap<String, WithoutEquals> beans = SharedMap.open(plait, "beans", String.class, WithoutEquals.class);
        beans.set("a", new WithoutEquals());
        assertThat(beans.containsValue(new WithoutEquals())).isTrue();
        assertThat(beans.entrySet().contains(Map.entry("a", new WithoutEquals())))
                .isTrue();
    }

    static final class WithoutEquals {
        int size = 3;
    }
}

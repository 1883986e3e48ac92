package dev.plait.runtime.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.runtime.CodecException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CopierTest {
    private static final Codecs CODECS = new Codecs(Map.of());

    @SuppressWarnings("unchecked")
    private static <T> T copy(T value) {
        return (T) CODECS.copier(Object.class).copy(value);
    }

    record Frozen(String name, List<Instant> times) {}

    @Test
    void immutableValuesAreNotCopied() {
        for (Object value : List.of(
                "a",
                1L,
                TimeUnit.DAYS,
                ZoneId.of("Asia/Tokyo"),
                List.of("a"),
                new Frozen("a", List.of(Instant.EPOCH)))) {
            assertThat(copy(value)).isSameAs(value);
        }
    }

    @Test
    @SuppressWarnings("UnnecessaryMethodReference") // A lambda is what is copied.
    void viewsBecomeSnapshots() {
        TreeMap<String, List<Integer>> map = new TreeMap<>(Comparator.comparing(String::length));
        map.put("aa", new ArrayList<>(List.of(1)));
        NavigableSet<String> keys = copy(map.navigableKeySet());
        Collection<List<Integer>> values = copy(Collections.unmodifiableCollection(map.values()));
        Set<Map.Entry<String, List<Integer>>> entries = copy(map.entrySet());
        Iterator<List<Integer>> iterator = copy(map.values().iterator());
        Stream<List<Integer>> stream = copy(map.values().stream());
        IntStream numbers = copy(map.get("aa").stream().mapToInt(number -> number));
        Optional<List<Integer>> optional = copy(Optional.of(map.get("aa")));
        Iterable<Integer> lambda = copy(map.get("aa")::iterator);
        map.get("aa").clear();
        map.clear();
        keys.add("b");
        assertThat(keys).containsExactly("b", "aa");
        assertThat(values).containsExactly(List.of(1)).isUnmodifiable();
        assertThat(entries).containsExactly(Map.entry("aa", List.of(1)));
        assertThat(iterator.next()).containsExactly(1);
        assertThat(stream).containsExactly(List.of(1));
        assertThat(numbers).containsExactly(1);
        assertThat(optional).contains(List.of(1));
        assertThat(lambda).containsExactly(1);
    }

    @Test
    void hashMapKeepsItsPresentOrder() {
        Map<Integer, Integer> map = new HashMap<>(1024);
        List.of(17, 2, 33).forEach(key -> map.put(key, key));
        assertThat(copy(map).keySet()).containsExactlyElementsOf(map.keySet());
    }

    @Test
    void lambdaThatHoldsStateIsRefused() {
        List<String> state = new ArrayList<>();
        Runnable escape = state::clear;
        assertThatThrownBy(() -> copy(escape))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining("a lambda cannot be copied");
    }
}

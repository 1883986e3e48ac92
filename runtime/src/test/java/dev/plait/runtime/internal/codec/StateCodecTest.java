package dev.plait.runtime.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.runtime.Codec;
import dev.plait.runtime.StoredWith;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings({"UnusedVariable", "JdkObsolete"}) // Fields are read by the codec.
class StateCodecTest {
    private static final Codecs CODECS = new Codecs(Map.of());

    /** Copying and storing make the same promises. */
    @SuppressWarnings("unchecked")
    private static <T> T duplicate(T state, boolean stored) {
        StateCodec<Object> codec = CODECS.state(state.getClass());
        return (T) (stored ? codec.decode(codec.encode(state), field -> {}) : codec.copy(state));
    }

    static class Kinds {
        final Map<String, Integer> reversed = new TreeMap<>(Comparator.reverseOrder());
        final Set<String> byLength =
                new TreeSet<>(Comparator.comparing(String::length).reversed());
        final Map<String, Integer> recent = new LinkedHashMap<>(4, 0.75f, true);
        final Map<String, Integer> bounded = new LinkedHashMap<>() {
            @Override
            protected boolean removeEldestEntry(Map.Entry<String, Integer> eldest) {
                return size() > 2;
            }
        };
        final Queue<Integer> queue = new PriorityQueue<>(Comparator.reverseOrder());
        final Map<TimeUnit, Integer> enums = new EnumMap<>(TimeUnit.class);
        final List<String> items = new ArrayList<>();
        final List<String> readOnly = Collections.unmodifiableList(items);
        final List<String> fixed = Arrays.asList("a");
        final Set<String> frozen = Set.of("a", "b", "c");
        final Collection<String> hashed = new HashSet<>();

        void add(String key) {
            Stream.of(reversed, recent, bounded).forEach(map -> map.put(key, 0));
            Stream.of(byLength, items).forEach(collection -> collection.add(key));
            queue.add(key.length());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void collectionsKeepTheirKindAndOrder(boolean stored) {
        Kinds original = new Kinds();
        original.add("b");
        original.add("aaa");
        Kinds copy = duplicate(original, stored);
        copy.add("cc");
        copy.recent.put("b", 1);
        assertThat(copy.reversed.keySet()).containsExactly("cc", "b", "aaa");
        assertThat(copy.byLength).containsExactly("aaa", "cc", "b");
        assertThat(copy.recent.keySet()).containsExactly("aaa", "cc", "b");
        assertThat(copy.bounded.keySet()).containsExactly("aaa", "cc");
        assertThat(copy.queue.peek()).isEqualTo(3);
        assertThat(copy.enums).isInstanceOf(EnumMap.class);
        assertThat(copy.hashed).isExactlyInstanceOf(HashSet.class);
        assertThat(copy.readOnly).containsExactly("b", "aaa", "cc").isUnmodifiable();
        assertThat(copy.frozen).containsExactlyElementsOf(original.frozen).isUnmodifiable();
        assertThat(copy.fixed.set(0, "b")).isEqualTo("a");
        assertThat(original.fixed).containsExactly("a");
        assertThat(original.items).hasSize(2);
    }

    static final class Person {
        final Set<Person> friends = new HashSet<>();
        final String name;
        Person next;

        Person(String name) {
            this.name = name;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Person person && name.equals(person.name);
        }

        @Override
        public int hashCode() {
            return name.hashCode();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void cyclesSurviveAlsoThroughHashKeys(boolean stored) {
        Person ann = new Person("ann");
        ann.next = new Person("bob");
        ann.friends.add(ann.next);
        ann.next.friends.add(ann);
        Person copy = duplicate(ann, stored);
        assertThat(copy).isNotSameAs(ann);
        assertThat(copy.friends.iterator().next()).isSameAs(copy.next);
        assertThat(copy.next.friends.contains(copy)).isTrue();
        assertThat(copy.next.friends.iterator().next()).isSameAs(copy);
    }

    @Test
    void longChainIsCopiedButNotStored() {
        Person head = null;
        for (int i = 0; i < 50_000; i++) {
            Person person = new Person("p" + i);
            person.next = head;
            head = person;
        }
        Person first = head;
        assertThat(Stream.iterate(duplicate(first, false), Objects::nonNull, person -> person.next)
                        .count())
                .isEqualTo(50_000);
        assertThatThrownBy(() -> duplicate(first, true)).hasMessageContaining("nested more than 500 deep");
    }

    record Ring(List<Ring> members) {}

    @Test
    void cycleThroughARecordIsCopiedButNotStored() {
        Ring ring = new Ring(new ArrayList<>());
        ring.members().add(ring);
        Ring copy = duplicate(ring, false);
        assertThat(copy.members().get(0)).isSameAs(copy).isNotSameAs(ring);
        assertThatThrownBy(() -> duplicate(ring, true)).hasMessageContaining("a cycle leads back to this Ring");
    }

    static class Cached {
        int value;
        transient List<Integer> cache = new ArrayList<>();
        transient ReentrantLock lock = new ReentrantLock();
        transient Supplier<Integer> current = () -> value;
    }

    @Test
    void transientFieldsAreCopiedButNotStored() {
        Cached original = new Cached();
        original.cache.add(1);
        Cached copy = duplicate(original, false);
        copy.value = 7;
        assertThat(copy.cache).containsExactly(1).isNotSameAs(original.cache);
        assertThat(copy.lock).isNotNull().isNotSameAs(original.lock);
        assertThat(copy.current.get()).isEqualTo(7);
        assertThat(duplicate(original, true).cache).isEmpty();
    }

    static class Leaves {
        byte[] bytes = {1};
        byte[] sameBytes = bytes;
        AtomicLong counter = new AtomicLong(3);
        AtomicLong sameCounter = counter;
        StringBuilder text = new StringBuilder().append('\ud800');
        StringBuilder sameText = text;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void mutableLeavesStayShared(boolean stored) {
        Leaves original = new Leaves();
        Leaves copy = duplicate(original, stored);
        assertThat(copy.bytes).containsExactly(1).isSameAs(copy.sameBytes).isNotSameAs(original.bytes);
        assertThat(copy.counter).hasValue(3).isSameAs(copy.sameCounter).isNotSameAs(original.counter);
        assertThat(copy.text).hasToString("\ud800").isSameAs(copy.sameText).isNotSameAs(original.text);
    }

    @StoredWith(ParentCodec.class)
    static class Parent {}

    static class Child extends Parent {
        int added;
    }

    static class ParentCodec implements Codec<Parent> {
        @Override
        public byte[] encode(Parent value) {
            return new byte[0];
        }

        @Override
        public Parent decode(byte[] bytes) {
            return new Parent();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void codecOfAParentDoesNotSliceItsSubclass(boolean stored) {
        Child child = new Child();
        child.added = 4;
        assertThat(duplicate(child, stored).added).isEqualTo(4);
    }

    static class Swapped {
        Set<String> names = new TreeSet<>(Comparator.comparing(String::length));
    }

    @Test
    void comparatorOtherThanTheInitialOneIsRefused() {
        Swapped state = new Swapped();
        state.names = new TreeSet<>(Comparator.comparing(String::trim));
        assertThatThrownBy(() -> duplicate(state, true))
                .hasMessageStartingWith("Cannot store Swapped.names: its comparator is code");
    }
}

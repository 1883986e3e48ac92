package dev.plait.txn.internal.tree;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TreeTest {
    static Key key(int number) {
        // Odd keys are too long for the head, and tie with their neighbours in it.
        byte[] bytes = ByteBuffer.allocate(number % 2 == 0 ? 9 : 10)
                .putInt(number >> 3)
                .putInt(0)
                .put((byte) (number & 7))
                .array();
        return new Key(bytes, 0, bytes.length);
    }

    static final class Entry extends Key {
        final int number;

        Entry(int number) {
            super(key(number));
            this.number = number;
        }
    }

    static List<Integer> scan(Tree<Entry> tree, int low, int high, boolean reverse) {
        List<Integer> found = new ArrayList<>();
        Cursor<Entry> cursor = tree.cursor(key(low), key(high), reverse, Witness.NONE);
        for (Entry entry = cursor.next(); entry != null; entry = cursor.next()) {
            found.add(entry.number);
        }
        return found;
    }

    @Test
    void keysSortAsUnsignedBytes() {
        Random random = new Random(1);
        for (int i = 0; i < 50_000; i++) {
            byte[][] pair = {new byte[random.nextInt(11)], new byte[random.nextInt(11)]};
            for (byte[] bytes : pair) {
                for (int j = 0; j < bytes.length; j++) {
                    bytes[j] = (byte) (random.nextInt(6) == 0 ? -random.nextInt(3) : 0);
                }
            }
            int order = new Key(pair[0], 0, pair[0].length).compare(new Key(pair[1], 0, pair[1].length));
            assertThat(Integer.signum(order)).isEqualTo(Integer.signum(Arrays.compareUnsigned(pair[0], pair[1])));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 4, 32})
    void agreesWithATreeMapAsItGrowsAndShrinks(int capacity) {
        Tree<Entry> tree = new Tree<>(capacity, capacity);
        TreeMap<Integer, Entry> model = new TreeMap<>();
        Random random = new Random(capacity);
        List<Finger> fingers = List.of(new Finger(), new Finger());
        int number = 0;
        for (int step = 0; step < 60_000; step++) {
            number = random.nextInt(4) == 0
                    ? random.nextInt(2000)
                    : Math.floorMod(number + random.nextInt(-12, 13), 2000);
            assertThat(tree.get(key(number), Witness.NONE)).isSameAs(model.get(number));
            if (random.nextInt(100) < (step / 10_000 % 2 == 0 ? 90 : 1)) {
                Entry fresh = new Entry(number);
                Entry added = tree.getOrAdd(fresh, key -> fresh, Witness.NONE, fingers.get(random.nextInt(2)));
                assertThat(added).isSameAs(model.computeIfAbsent(number, absent -> fresh));
            } else {
                assertThat(tree.remove(new Entry(number))).isFalse();
                Entry entry = model.remove(number);
                assertThat(entry == null || tree.remove(entry)).isTrue();
            }
            if (step % 50 == 0) {
                NavigableSet<Integer> range = model.navigableKeySet().subSet(number, true, number + 300, false);
                assertThat(scan(tree, number, number + 300, false)).isEqualTo(List.copyOf(range));
                assertThat(scan(tree, number, number + 300, true)).isEqualTo(List.copyOf(range.descendingSet()));
            }
        }
    }

    @Test
    void scansSeeEveryLastingKeyOnceWhileLeavesComeAndGo() throws Exception {
        Tree<Entry> tree = new Tree<>(3, 3);
        List<Integer> lasting = IntStream.range(0, 10).map(i -> i * 20).boxed().toList();
        lasting.forEach(number -> tree.getOrAdd(key(number), key -> new Entry(number), Witness.NONE));
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> churn = CompletableFuture.runAsync(() -> {
            Random random = new Random(2);
            while (!done.get()) {
                int from = random.nextInt(10) * 20;
                IntStream.range(from + 1, from + 20)
                        .mapToObj(number -> tree.getOrAdd(key(number), key -> new Entry(number), Witness.NONE))
                        .toList()
                        .forEach(tree::remove);
            }
        });
        try {
            for (int round = 0; round < 20_000; round++) {
                List<Integer> seen = scan(tree, 0, 200, round % 2 == 1);
                if (round % 2 == 1) {
                    Collections.reverse(seen);
                }
                assertThat(seen).isEqualTo(List.copyOf(new TreeSet<>(seen)));
                assertThat(seen.stream().filter(number -> number % 20 == 0).toList())
                        .isEqualTo(lasting);
            }
        } finally {
            done.set(true);
        }
        churn.get();
    }

    @Test
    void threadsWithFingersInTheSameLeavesAgreeOnEveryEntry() {
        Tree<Entry> tree = new Tree<>(32, 3);
        Supplier<List<Entry>> fill = () -> {
            Finger finger = new Finger();
            return IntStream.range(0, 100_000)
                    .mapToObj(number -> tree.getOrAdd(key(number), key -> new Entry(number), Witness.NONE, finger))
                    .toList();
        };
        CompletableFuture<List<Entry>> other = CompletableFuture.supplyAsync(fill);
        assertThat(fill.get().equals(other.join())).isTrue();
        assertThat(scan(tree, 0, 100_000, false)
                        .equals(IntStream.range(0, 100_000).boxed().toList()))
                .isTrue();
    }
}

package dev.plait.integration.collections;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.objects.SharedSortedMap;
import dev.plait.objects.internal.tree.Tuning;
import dev.plait.runtime.ClosedException;
import dev.plait.runtime.UnavailableException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class AsyncWritesTest {
    private final Store store = Store.embedded(new Tuning(20_000, 4));
    private final SharedSortedMap<Integer, String> map = store.sorted(store.plait, "m");

    @AfterEach
    void stop() {
        store.close();
    }

    @Test
    void landInOrderAcrossSplits() {
        List<Integer> order = new ArrayList<>(Store.numbers(8000, 1).keySet());
        Collections.shuffle(order, new Random(1));
        List<Long> moments = new ArrayList<>();
        List<CompletableFuture<Void>> sent = new ArrayList<>();
        for (int key : order) {
            sent.add(map.setAsync(key, "first"));
            sent.add(map.setAsync(key, "second"));
            if (sent.size() % 2000 == 0) {
                sent.get(sent.size() - 2000).join();
                moments.add(store.plait.address());
            }
        }
        sent.forEach(CompletableFuture::join);
        assertThat(map.values()).hasSize(8000).containsOnly("second");
        for (long moment : moments) {
            Set<Integer> then = store.plait.snapshotAt(moment, () -> new HashSet<>(map.keySet()));
            assertThat(then).isNotEmpty().isEqualTo(new HashSet<>(order.subList(0, then.size())));
        }
    }

    @Test
    void badWriteFailsAlone() {
        map.index("number", Integer.class, Integer::parseInt);
        List<CompletableFuture<Void>> sent = IntStream.range(0, 100)
                .mapToObj(i -> map.setAsync(i, i == 60 ? "sixty" : "" + i))
                .toList();
        assertThatThrownBy(sent.get(60)::join).hasCauseInstanceOf(NumberFormatException.class);
        sent.get(99).join();
        assertThat(map).hasSize(99).doesNotContainKey(60);
    }

    @Test
    void retryDoesNotInheritTheFailureThatItAnswers() {
        map.index("length", Integer.class, value -> {
            if (value.isEmpty()) {
                throw new UnavailableException("As if the store were away.");
            }
            return value.length();
        });
        for (int i = 0; i < 500; i++) {
            map.setAsync(1, "")
                    .exceptionallyCompose(failure -> map.setAsync(1, "again"))
                    .join();
        }
        assertThat(map).containsEntry(1, "again");
    }

    @Test
    void callbackMayWaitForALaterWrite() {
        CompletableFuture<CompletableFuture<Void>> later = new CompletableFuture<>();
        Thread caller = Thread.currentThread();
        List<CompletableFuture<Void>> waiting = IntStream.range(0, 50)
                .mapToObj(i -> map.setAsync(i, "").thenRun(() -> {
                    if (!Thread.currentThread().equals(caller)) {
                        later.join().join();
                        map.set(100 + i, "from a callback");
                    }
                }))
                .toList();
        later.complete(map.setAsync(50, ""));
        waiting.forEach(CompletableFuture::join);
        later.join().join();
        assertThat(map.headMap(100)).hasSize(51);
    }

    @Test
    void failWithTheClientAndAreRefusedInATransaction() {
        store.plait.transact(() -> {
            assertThatThrownBy(() -> map.setAsync(1, "")).hasMessageContaining("cannot be part of a transaction");
        });
        store.plait.close();
        assertThatThrownBy(() -> map.setAsync(1, "").join())
                .satisfies(
                        e -> assertThat(e.getCause() == null ? e : e.getCause()).isInstanceOf(ClosedException.class));
    }
}

package dev.plait.integration.collections;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.objects.SharedCounter;
import dev.plait.objects.SharedQueue;
import dev.plait.objects.SharedSortedMap;
import dev.plait.objects.internal.tree.Tuning;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.Transaction;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which transactions get in each other's way, and which do not. */
class ConflictsTest {
    @TempDir
    Path directory;

    private Store store;
    private SharedSortedMap<Integer, String> mine;
    private SharedSortedMap<Integer, String> theirs;

    private void start(Store.Kind kind) {
        store = new Store(kind, directory, new Tuning(2500, 4));
        mine = store.sorted(store.plait, "m");
        mine.putAll(Store.numbers(60, 100));
        theirs = store.sorted(store.client(), "m");
    }

    @AfterEach
    void stop() {
        store.close();
    }

    /** Whether a transaction that does this, and writes something else, survives what happens meanwhile. */
    private boolean commits(Runnable body, Runnable meanwhile) {
        SharedCounter witness = SharedCounter.open(store.plait, "witness", store.view);
        try (Transaction transaction = store.plait.begin()) {
            body.run();
            witness.increment();
            Store.elsewhere(meanwhile);
            transaction.commit();
            return true;
        } catch (ConflictException e) {
            return false;
        }
    }

    private void splitAt(int key) {
        int before = store.leaves("m").size();
        IntStream.range(1, 30).forEach(i -> theirs.set(key + i, "new"));
        assertThat(store.leaves("m")).hasSizeGreaterThan(before + 1);
    }

    @ParameterizedTest
    @EnumSource
    void rangeReadsConflictWithInsertsIntoTheRangeAndPointReadsOnlyWithTheirKey(Store.Kind kind) {
        start(kind);
        Runnable scan = () -> mine.subMap(1000, 3000).forEach((key, value) -> {});
        assertThat(commits(scan, () -> theirs.set(2050, "phantom"))).isFalse();
        assertThat(commits(scan, () -> theirs.set(5050, "far away"))).isTrue();
        assertThat(commits(
                        () -> assertThat(mine.subMap(1001, 1099).isEmpty()).isTrue(),
                        () -> theirs.set(1050, "phantom")))
                .isFalse();
        assertThat(commits(() -> assertThat(mine.size()).isPositive(), () -> theirs.delete(0)))
                .isFalse();
        assertThat(commits(mine::lastKey, () -> theirs.set(9000, "later"))).isFalse();

        assertThat(commits(() -> mine.get(4000), () -> theirs.set(4000, "same")))
                .isFalse();
        assertThat(commits(() -> mine.get(4001), () -> theirs.set(4001, "was absent")))
                .isFalse();
        assertThat(commits(() -> mine.getAll(List.of(100, 4000)), () -> theirs.set(4000, "again")))
                .isFalse();
        assertThat(commits(() -> mine.getAll(List.of(100, 4000)), () -> theirs.set(4001, "beside")))
                .isTrue();
        assertThat(commits(() -> mine.get(4000), theirs::clear)).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void splitDisturbsOnlyItsOwnLeaf(Store.Kind kind) {
        start(kind);
        SharedSortedMap<Integer, String> withoutHints = store.sorted(store.plait, "m");
        assertThat(commits(() -> withoutHints.merge(100, "!", String::concat), () -> splitAt(3000)))
                .isTrue();
        assertThat(commits(() -> mine.set(4000, "blind"), () -> splitAt(4000))).isFalse();
        // That left this handle's hint stale, which must neither hide a write nor cost the transaction.
        Runnable writeAndRead = () -> {
            mine.set(4020, "own");
            assertThat(mine.get(4020)).isEqualTo("own");
        };
        assertThat(commits(writeAndRead, () -> {})).isTrue();
        assertThat(theirs.getAll(List.of(100, 4000, 4020))).isEqualTo(Map.of(100, "100!", 4000, "4000", 4020, "own"));
    }

    @ParameterizedTest
    @EnumSource
    void writeAfterASplitThatTheSnapshotHasNotSeenIsRetried(Store.Kind kind) {
        start(kind);
        AtomicInteger runs = new AtomicInteger();
        store.plait.transact(() -> {
            assertThat(mine.get(0)).isEqualTo("0");
            if (runs.incrementAndGet() == 1) {
                Store.elsewhere(() -> {
                    splitAt(3000);
                    assertThat(mine.get(3020)).isEqualTo("new");
                });
            }
            mine.set(3020, "own");
            assertThat(mine.get(3020)).isEqualTo("own");
        });
        assertThat(runs).hasValue(2);
        assertThat(theirs.get(3020)).isEqualTo("own");
    }

    @ParameterizedTest
    @EnumSource
    void longScanSeesOneMomentAndAbortsNobody(Store.Kind kind) {
        start(kind);
        Map<Integer, String> seen = new TreeMap<>();
        store.plait.snapshot(() -> mine.forEach((key, value) -> {
            seen.put(key, value);
            Store.elsewhere(() -> {
                theirs.merge(5900 - key, "!", String::concat);
                theirs.putIfAbsent(5901 - key, "new");
            });
        }));
        assertThat(seen).isEqualTo(Store.numbers(60, 100));
        assertThat(store.plait.statistics().conflicts()).isZero();
        assertThat(commits(() -> mine.merge(0, "?", String::concat), () -> theirs.forEach((key, value) -> {})))
                .isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void addsAndOffersNeverConflict(Store.Kind kind) {
        start(kind);
        SharedCounter counter = SharedCounter.open(store.plait, "c", store.view);
        SharedQueue<Integer> queue = SharedQueue.open(store.plait, "q", Integer.class, store.view);
        assertThat(commits(() -> counter.add(2), () -> counter.set(10))).isTrue();
        assertThat(commits(counter::get, counter::increment)).isFalse();
        assertThat(counter.addAndGet(-3)).isEqualTo(10);
        assertThat(commits(() -> queue.offer(2), () -> queue.offer(1))).isTrue();
        assertThat(commits(() -> queue.offer(3), () -> assertThat(queue.poll()).isEqualTo(1)))
                .isTrue();
        assertThat(queue).containsExactly(2, 3);

        queue.clear();
        long conflicts = store.plait.statistics().conflicts();
        Set<Integer> taken = ConcurrentHashMap.newKeySet();
        Store.inParallel(
                4,
                thread -> IntStream.range(0, 25).forEach(i -> {
                    store.plait.transact(() -> {
                        counter.increment();
                        queue.offer(thread * 25 + i);
                    });
                    taken.add(queue.remove());
                }));
        assertThat(taken).hasSize(100);
        assertThat(counter.get()).isEqualTo(110);
        assertThat(store.plait.statistics().conflicts()).isEqualTo(conflicts);
    }
}

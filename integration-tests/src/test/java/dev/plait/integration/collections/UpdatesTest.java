package dev.plait.integration.collections;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.objects.MapEvent;
import dev.plait.objects.SharedIndex;
import dev.plait.objects.SharedMap;
import dev.plait.objects.SharedSortedMap;
import dev.plait.objects.Update;
import dev.plait.runtime.Codec;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.Transaction;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.View;
import dev.plait.runtime.Watch;
import dev.plait.server.PlaitServer;
import dev.plait.server.internal.PortBlock;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UpdatesTest {
    @TempDir
    Path directory;

    private Store store = Store.embedded(Store.SMALL);

    @AfterEach
    void stop() {
        store.close();
    }

    private SharedSortedMap<Integer, Long> numbers(Plait plait) {
        return SharedSortedMap.open(plait, "numbers", Integer.class, Long.class, store.view);
    }

    private static CompletableFuture<Void> elsewhere(Runnable work) {
        return CompletableFuture.runAsync(work, task -> new Thread(task).start());
    }

    @Test
    void numbersOfEveryWidthComeOutAsInJava() {
        SharedSortedMap<Integer, Long> map = numbers(store.plait);
        LongStream.of(0, 23, 255, 65_535, (1L << 32) - 1, Long.MAX_VALUE)
                .flatMap(edge -> LongStream.of(edge, edge - 1, ~edge, ~edge - 1))
                .forEach(value -> {
                    map.set(0, value);
                    assertThat(map.updateAndGet(0, Update.add(1))).isEqualTo(value + 1);
                    assertThat(map.updateAndGet(0, Update.add(-1))).isEqualTo(value);
                    assertThat(map.updateAndGet(0, Update.max(7))).isEqualTo(Math.max(value, 7));
                    assertThat(map.updateAndGet(0, Update.min(100))).isEqualTo(Math.min(Math.max(value, 7), 100));
                });
        map.updateAll(Map.of(1, Update.add(-3), 2, Update.max(-4), 3, Update.min(5)));
        assertThat(map.tailMap(1)).isEqualTo(Map.of(1, -3L, 2, -4L, 3, 5L));
    }

    @Test
    void anArrayGrowsToHoldItsNumber() {
        SharedMap<String, byte[]> map = SharedMap.open(store.plait, "rows", String.class, byte[].class);
        assertThat(map.updateAndGet("new", Update.addAt(1, 258))).containsExactly(0, 0, 0, 0, 0, 0, 0, 1, 2);
        map.update("new", Update.addAt(256, -1));
        ByteBuffer row = ByteBuffer.wrap(map.get("new"));
        assertThat(List.of(row.capacity(), row.getLong(1), row.getLong(256))).isEqualTo(List.of(264, 258L, -1L));
        assertThatThrownBy(() -> Update.addAt(257, 1)).hasMessageContaining("must be from 0");
    }

    @ParameterizedTest
    @EnumSource(Store.Kind.class)
    void rivalsLoseNothingWhileLeavesSplit(Store.Kind kind) {
        store.close();
        store = new Store(kind, directory, Store.SMALL);
        List<CompletableFuture<Void>> rivals = IntStream.range(0, 3)
                .mapToObj(rival -> numbers(store.client()))
                .map(map -> elsewhere(() -> IntStream.rangeClosed(1, 40).forEach(key -> {
                    map.update(0, Update.add(1));
                    map.updateAll(Map.of(key, Update.add(2), -1, Update.add(-2)));
                })))
                .toList();
        rivals.forEach(CompletableFuture::join);

        SharedSortedMap<Integer, Long> map = numbers(store.plait);
        assertThat(map.headMap(1)).isEqualTo(Map.of(-1, -240L, 0, 120L));
        assertThat(map.tailMap(1).values()).hasSize(40).containsOnly(6L);
    }

    @Test
    void aTransactionSeesItsUpdateAndConflictsOnlyIfItReads() {
        SharedSortedMap<Integer, Long> map = numbers(store.plait);
        try (Transaction blind = store.plait.begin()) {
            map.update(0, Update.add(1));
            elsewhere(() -> map.update(0, Update.add(10))).join();
            blind.commit();
        }
        try (Transaction reading = store.plait.begin()) {
            map.update(0, Update.add(1));
            assertThat(map.get(0)).isEqualTo(12);
            elsewhere(() -> map.update(0, Update.add(10))).join();
            assertThatThrownBy(reading::commit).isInstanceOf(ConflictException.class);
        }
        assertThat(map.get(0)).isEqualTo(21);
    }

    @Test
    void indexesAndCodecsOfTheirOwnAreKept() {
        SharedSortedMap<Integer, Long> map = numbers(store.plait);
        map.update(0, Update.add(1));
        SharedIndex<Long, Integer, Long> byValue = map.index("value", Long.class, value -> value);
        map.updateAll(Map.of(0, Update.add(1), 1, Update.max(2)));
        assertThat(byValue.range(null, null)).containsExactly(Map.entry(0, 2L), Map.entry(1, 2L));

        Codec<byte[]> raw = new Codec<>() {
            @Override
            public byte[] encode(byte[] value) {
                if (value[0] != 9) {
                    throw new IllegalArgumentException("not a row");
                }
                return value;
            }

            @Override
            public byte[] decode(byte[] bytes) {
                return bytes;
            }
        };
        SharedMap<String, byte[]> rows =
                SharedMap.openEncoded(store.plait, "raw", TypeToken.of(String.class), raw, View.remote());
        rows.set("a", new byte[] {9});
        assertThat(rows.updateAndGet("a", Update.addAt(0, 1))).containsExactly(9, 0, 0, 0, 0, 0, 0, 1);
    }

    @Test
    void aValueOfAnotherTypeStaysAsItIs() {
        SharedSortedMap<Integer, String> texts = store.sorted(store.plait, "numbers");
        texts.set(0, "seven");
        numbers(store.plait).update(0, Update.add(1));
        assertThatThrownBy(() -> numbers(store.plait).updateAndGet(0, Update.add(1)))
                .hasMessageContaining("not a Long");
        assertThat(texts.get(0)).isEqualTo("seven");
    }

    @Test
    void aWatchOutlastsAnOutageBetweenTwoUpdates() throws Exception {
        BlockingQueue<Map<Integer, Long>> heard = new LinkedBlockingQueue<>();
        CompletableFuture<Void> away = new CompletableFuture<>();
        try (PortBlock ports = PortBlock.take()) {
            PlaitServer.Builder builder = PlaitServer.builder().data(directory).listen("127.0.0.1:" + ports.first());
            PlaitServer first = builder.start();
            try (Plait writer = Plait.connect(first.url());
                    Plait hasty = Plait.builder(first.url())
                            .timeout(Duration.ofSeconds(2))
                            .connect()) {
                SharedSortedMap<Integer, Long> map = numbers(writer);
                long start = writer.address();
                map.set(0, 1L);
                map.update(0, Update.add(1));
                map.get(0);
                numbers(hasty).watchAfter(start, event -> {
                    heard.add(event.written());
                    away.join();
                });
                assertThat(heard.poll(30, TimeUnit.SECONDS)).isEqualTo(Map.of(0, 1L));
                first.close();
                away.complete(null);
                assertThat(heard.poll(2500, TimeUnit.MILLISECONDS)).isNull();
                try (PlaitServer second = builder.start()) {
                    assertThat(heard.poll(30, TimeUnit.SECONDS)).isEqualTo(Map.of(0, 2L));
                }
            } finally {
                first.close();
            }
        }
    }

    @Test
    void aWatchHearsEachResult() throws InterruptedException {
        SharedSortedMap<Integer, Long> map = numbers(store.plait);
        long start = store.plait.address();
        map.update(0, Update.add(1));
        map.update(5, Update.add(1));
        map.updateAll(Map.of(0, Update.add(2), 1, Update.min(4)));
        BlockingQueue<MapEvent<Integer, Long>> events = new LinkedBlockingQueue<>();
        try (Watch watch = map.headMap(5).watchAfter(start, events::add)) {
            assertThat(events.poll(30, TimeUnit.SECONDS).written()).isEqualTo(Map.of(0, 1L));
            assertThat(events.poll(30, TimeUnit.SECONDS).written()).isEqualTo(Map.of(0, 3L, 1, 4L));
        }
    }
}

package dev.plait.integration.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.plait.integration.objects.Fixtures.Counter;
import dev.plait.integration.objects.Fixtures.Stock;
import dev.plait.runtime.Change;
import dev.plait.runtime.Children;
import dev.plait.runtime.ClosedException;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.LogEntry;
import dev.plait.runtime.Plait;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.View;
import dev.plait.runtime.Watch;
import dev.plait.runtime.Watcher;
import dev.plait.runtime.Watches;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WatchesTest extends WithServer {
    private static <T> T next(BlockingQueue<T> queue) throws InterruptedException {
        T item = queue.poll(30, TimeUnit.SECONDS);
        assertThat(item).isNotNull();
        return item;
    }

    private static long amountOf(Change change) {
        return change.steps().get(0).argument(0, long.class);
    }

    @Test
    void transactionsChangesComeTogetherInOrderAndOnlyForTheFamily() throws Exception {
        Stock stock = plait.open("s", Stock.class);
        Counter child = Children.of(stock).open("child", Counter.class);
        Counter stranger = plait.open("s2", Counter.class);
        Plait other = newClient();
        BlockingQueue<Change> changes = new LinkedBlockingQueue<>();
        BlockingQueue<Change> all = new LinkedBlockingQueue<>();
        Watch watch = other.watches().object(other.open("s", Stock.class), other.address(), changes::add);
        other.watches().allObjects(other.address(), all::add);

        stranger.add(1);
        plait.transact(() -> {
            stock.add("tea", 3);
            stranger.add(1);
            child.add(2);
        });
        plait.delete("s");

        Change first = next(changes);
        assertThat(first.steps()).map(Object::toString).containsExactly("s add(String,int)", "s/child add(long)");
        assertThat(first.steps().get(0).argument(0, String.class)).isEqualTo("tea");
        assertThat(next(changes).steps())
                .map(Change.Step::kind)
                .containsExactly(Change.Kind.DELETION, Change.Kind.DELETION);
        assertThat(List.of(next(all), next(all), next(all)))
                .map(change -> change.steps().size())
                .containsExactly(1, 3, 2);
        watch.close();
        assertThat(watch.ended()).isCompleted();
    }

    @Test
    void watchOutlastsARestartAndResumesFromItsAddress() throws Exception {
        Counter counter = plait.open("c", Counter.class);
        BlockingQueue<Change> changes = new LinkedBlockingQueue<>();
        Watch watch = plait.watches().object(counter, plait.address(), changes::add);
        counter.add(1);
        assertThat(amountOf(next(changes))).isEqualTo(1);
        restart();
        counter.add(2);
        Change second = next(changes);
        assertThat(amountOf(second)).isEqualTo(2);

        Fixtures.await(() -> watch.address() >= second.address());
        watch.close();
        counter.add(3);
        plait.watches().object(counter, watch.address(), changes::add);
        counter.add(4);
        assertThat(List.of(amountOf(next(changes)), amountOf(next(changes)))).containsExactly(3L, 4L);
    }

    @Test
    void subscriberThatWasAwayGetsEveryChangeOrIsToldOfTheGap() throws Exception {
        Counter counter = plait.open("c", Counter.class);
        long stoppedAt = plait.address();
        for (int i = 0; i < 200; i++) {
            counter.next();
        }
        // Enough that is trimmed for the segments with the counter's first entries to go.
        for (int i = 0; i < 48; i++) {
            plait.log().append("ballast", new byte[1 << 20]);
        }
        plait.log().trim("ballast", plait.log().tail("ballast"));
        Fixtures.trimAll(url);
        Fixtures.await(() -> catchThrowable(() -> plait.watches()
                                .object(counter, stoppedAt, change -> {})
                                .ended()
                                .get(200, TimeUnit.MILLISECONDS))
                        instanceof ExecutionException ended
                && ended.getCause() instanceof TrimmedException);
        restart();

        AtomicLong mirrored = new AtomicLong(-1);
        plait.watches().object(counter, stoppedAt, new Watcher<>() {
            @Override
            public void onChange(Change change) {
                mirrored.incrementAndGet();
            }

            @Override
            public void onGap(long through) {
                mirrored.set(plait.snapshotAt(through, counter::count));
            }
        });
        counter.next();
        Fixtures.await(() -> mirrored.get() == 201);

        BlockingQueue<Long> gaps = new LinkedBlockingQueue<>();
        Watcher<LogEntry> gapsOnly = new Watcher<>() {
            @Override
            public void onChange(LogEntry entry) {}

            @Override
            public void onGap(long through) {
                gaps.add(through);
            }
        };
        plait.watches().stream("ballast", 0, gapsOnly);
        assertThat(next(gaps)).isEqualTo(plait.log().tail("ballast"));
        plait.watches().log(0, gapsOnly);
        assertThat(next(gaps)).isPositive();
    }

    @Test
    void listenersThatBlockOrThrowHarmOnlyThemselves() throws Exception {
        Counter counter = plait.open("c", Counter.class);
        long start = plait.address();
        CountDownLatch gate = new CountDownLatch(1);
        List<AtomicLong> sums = Stream.generate(AtomicLong::new).limit(9).toList();
        for (AtomicLong sum : sums.subList(1, sums.size())) {
            plait.watches().object(counter, start, change -> {
                Uninterruptibles.awaitUninterruptibly(gate);
                sum.addAndGet(amountOf(change));
            });
        }
        Watch broken = plait.watches().object(counter, start, change -> {
            throw new IllegalStateException("mine");
        });
        plait.watches().object(counter, start, change -> sums.get(0).addAndGet(amountOf(change)));

        int writes = 5000;
        CompletableFuture.allOf(IntStream.range(0, writes)
                        .mapToObj(i -> plait.runAsync(counter, c -> c.add(1)))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
        Fixtures.await(() -> sums.get(0).get() == writes);
        assertThatThrownBy(() -> broken.ended().get(30, TimeUnit.SECONDS)).hasRootCauseMessage("mine");
        assertThat(broken.address()).isEqualTo(start);
        gate.countDown();
        Fixtures.await(() -> sums.stream().allMatch(sum -> sum.get() == writes));
    }

    @Test
    void mirrorGivesTheStateAndThenExactlyTheLaterChanges() throws Exception {
        Counter written = plait.open("c", Counter.class);
        Plait other = newClient();
        Counter watched = other.open("c", Counter.class);
        AtomicLong mirrored = new AtomicLong();
        List<Long> values = new CopyOnWriteArrayList<>();
        Fixtures.inParallel(2, thread -> {
            for (int i = 0; thread == 0 && i < 300; i++) {
                written.add(1);
            }
            if (thread == 1) {
                Fixtures.await(() -> watched.count() > 20);
                other.watches()
                        .mirror(
                                watched,
                                Counter::count,
                                state -> mirrored.set(state.value()),
                                change -> mirrored.addAndGet(amountOf(change)));
                other.watches().value(watched, counter -> counter.count() / 10, seen -> values.add(seen.value()));
            }
        });
        written.add(1000);
        Fixtures.await(() -> mirrored.get() >= 1300 && values.contains(130L));
        assertThat(mirrored).hasValue(1300);
        assertThat(values).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void writeThatMissedItsObjectIsNotShown() throws Exception {
        Counter stale = plait.open("c", Counter.class);
        Plait other = newClient();
        other.delete("c");
        Counter successor = other.open("c", Counter.class);
        BlockingQueue<Change> changes = new LinkedBlockingQueue<>();
        other.watches().object(successor, other.address(), changes::add);
        assertThat(plait.runAsync(stale, counter -> counter.add(5))).failsWithin(Duration.ofSeconds(30));
        successor.add(6);
        assertThat(amountOf(next(changes))).isEqualTo(6);
    }

    @Test
    void awaitEndsWithItsConditionItsTimeAnInterruptOrTheClient() throws Exception {
        Plait other = newClient();
        Counter counter = other.open("c", Counter.class);
        Duration minute = Duration.ofMinutes(1);
        assertThat(other.watches().await(counter, c -> c.count() > 0, Duration.ofMillis(30)))
                .isFalse();
        Thread writer = new Thread(() -> IntStream.range(0, 20)
                .forEach(i -> plait.open("c", Counter.class).add(1)));
        writer.start();
        assertThat(other.watches().await(counter, c -> c.count() == 20, minute)).isTrue();
        writer.join();

        assertThatThrownBy(() -> other.watches()
                        .await(
                                counter,
                                c -> {
                                    Thread.currentThread().interrupt();
                                    return false;
                                },
                                minute))
                .isInstanceOf(InterruptedCallException.class);
        assertThat(Thread.interrupted()).isTrue();

        CountDownLatch tested = new CountDownLatch(1);
        CompletableFuture<Boolean> waiting = CompletableFuture.supplyAsync(
                () -> other.watches()
                        .await(
                                counter,
                                c -> {
                                    tested.countDown();
                                    return false;
                                },
                                minute),
                task -> new Thread(task).start());
        tested.await();
        other.close();
        assertThatThrownBy(waiting::join).hasCauseInstanceOf(ClosedException.class);
    }

    @Test
    void mistakesAreNamed() {
        Counter counter = plait.open("c", Counter.class);
        Watches watches = plait.watches();
        assertThatThrownBy(() -> watches.object(counter, 99, change -> {})).hasMessageContaining("the log ends at");
        assertThatThrownBy(() -> watches.object(new Counter(), 0, change -> {}))
                .hasMessageContaining("did not come from");
        assertThatThrownBy(() -> watches.object(plait.open("c", Counter.class, View.at(1)), 0, change -> {}))
                .hasMessageContaining("historical");
        assertThatThrownBy(() -> plait.transact(() -> watches.await(counter, c -> true, Duration.ZERO)))
                .hasMessageContaining("outside");
    }

    @Test
    void aWaiterForOneArgumentSleepsThroughOtherCalls() throws Exception {
        Counter counter = plait.open("c", Counter.class);
        counter.add(1);
        Plait other = newClient();
        Counter watched = other.open("c", Counter.class);
        BlockingQueue<Long> seen = new LinkedBlockingQueue<>();
        long awaited = 0x1234_5678_9abcL;
        CompletableFuture<Boolean> done = CompletableFuture.supplyAsync(() -> other.collectionSupport()
                .awaitCall(watched, awaited, c -> seen.add(c.count()) && c.count() > awaited, Duration.ofMinutes(1)));
        assertThat(next(seen)).isEqualTo(1);

        IntStream.range(0, 20).forEach(i -> counter.add(1));
        counter.add(awaited);

        assertThat(done.get(30, TimeUnit.SECONDS)).isTrue();
        assertThat(seen).containsExactly(21 + awaited);
    }
}

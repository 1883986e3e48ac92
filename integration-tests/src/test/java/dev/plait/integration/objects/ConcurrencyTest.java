package dev.plait.integration.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.examples.Account;
import dev.plait.integration.objects.Fixtures.Counter;
import dev.plait.integration.process.Programs;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.Accessor;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.Plait;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.internal.client.Call;
import dev.plait.server.PlaitServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag(Programs.ALONE)
class ConcurrencyTest extends WithStore {
    private static void transferAndAudit(List<Plait> clients, ExecutorService pool, int threads, int rounds)
            throws Exception {
        for (int i = 0; i < 5; i++) {
            clients.get(0).open("a" + i, Account.class).deposit(100);
            SharedMap.open(clients.get(0), "mirror", Integer.class, Long.class).set(i, 100L);
        }
        Fixtures.inParallel(pool, threads, thread -> {
            Plait client = clients.get(thread % clients.size());
            List<Account> accounts = IntStream.range(0, 5)
                    .mapToObj(i -> client.open("a" + i, Account.class))
                    .toList();
            SharedMap<Integer, Long> mirror = SharedMap.open(client, "mirror", Integer.class, Long.class);
            Random random = new Random(thread);
            for (int round = 0; round < rounds; round++) {
                int from = random.nextInt(5);
                int to = random.nextInt(5);
                long amount = random.nextInt(60);
                client.transact(() -> {
                    // Opacity: even an attempt that is going to be refused sees a consistent store.
                    assertThat(mirror.get(from)).isEqualTo(accounts.get(from).balance());
                    if (accounts.get(from).pay(accounts.get(to), amount)) {
                        mirror.merge(from, -amount, Long::sum);
                        mirror.merge(to, amount, Long::sum);
                    }
                });
                client.snapshot(() -> {
                    List<Long> balances =
                            accounts.stream().map(Account::balance).toList();
                    assertThat(balances).allMatch(balance -> balance >= 0).containsExactlyElementsOf(mirror.values());
                    assertThat(balances.stream().mapToLong(balance -> balance).sum())
                            .isEqualTo(500);
                });
            }
        });
        pool.shutdown();
    }

    @Test
    void concurrentTransfersKeepEverySnapshotWhole() throws Exception {
        transferAndAudit(List.of(plait), Executors.newCachedThreadPool(), 8, 100);
    }

    @Test
    void twoClientsOfAServerTransferSafely(@TempDir Path directory) throws Exception {
        try (PlaitServer server = Fixtures.server(directory);
                Plait one = Plait.connect(server.url());
                Plait two = Plait.connect(server.url())) {
            transferAndAudit(List.of(one, two), Executors.newCachedThreadPool(), 8, 50);
        }
    }

    @Test
    void virtualThreadsTransferSafely(@TempDir Path directory) throws Exception {
        Path jdk = Runtime.version().feature() >= 21 ? Programs.THIS_JDK : Programs.otherJdk();

        // Some races show only in optimized code.
        Programs.Result result = Programs.run(
                directory, Programs.java(jdk, "-XX:TieredStopAtLevel=4", OnVirtualThreads.class.getName()));

        assertThat(result.status()).as(result.err()).isZero();
    }

    public static final class OnVirtualThreads {
        public static void main(String[] args) throws Exception {
            Object pool =
                    Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
            try (Plait plait = Plait.connect("mem:")) {
                transferAndAudit(List.of(plait), (ExecutorService) pool, 200, 2);
            }
        }
    }

    @Test
    void readSeesEveryWriteAcknowledgedToAnotherClient(@TempDir Path directory) throws Exception {
        try (PlaitServer server = Fixtures.server(directory);
                Plait writer = Plait.connect(server.url());
                Plait reader = Plait.connect(server.url())) {
            Counter written = writer.open("c", Counter.class);
            Counter read = reader.open("c", Counter.class);
            Fixtures.inParallel(12, thread -> {
                for (int i = 0; i < 150; i++) {
                    long acknowledged = written.next();
                    assertThat(read.count()).isGreaterThanOrEqualTo(acknowledged);
                }
            });
        }
    }

    @Test
    @SuppressWarnings("FutureReturnValueIgnored") // The interceptor hands it to the client.
    void readersShareARoundTripButNeverOneSentEarlier() throws Exception {
        AtomicBoolean hold = new AtomicBoolean();
        AtomicInteger reads = new AtomicInteger();
        CompletableFuture<Runnable> release = new CompletableFuture<>();
        try (Plait client = Fixtures.intercepted("mem:", (method, proceed) -> {
            if (method.equals("isCurrent")) {
                return false;
            }
            reads.addAndGet(method.equals("read") ? 1 : 0);
            if (method.equals("read") && hold.getAndSet(false)) {
                Object stale = ((Call<?>) proceed.call()).await();
                Call<Object> held = new Call<>(call -> {});
                release.complete(() -> held.complete(stale));
                return held;
            }
            return proceed.call();
        })) {
            Counter counter = client.open("c", Counter.class);
            assertThat(counter.count()).isZero();
            hold.set(true);
            reads.set(0);
            CompletableFuture<Long> early =
                    CompletableFuture.supplyAsync(counter::count, task -> new Thread(task).start());
            Runnable answer = release.get();
            counter.add(1);
            List<Long> seen = new CopyOnWriteArrayList<>();
            List<Thread> late = Stream.generate(() -> new Thread(() -> seen.add(counter.count())))
                    .limit(10)
                    .toList();
            late.forEach(Thread::start);
            Fixtures.await(() -> late.stream().allMatch(thread -> thread.getState() == Thread.State.WAITING));
            answer.run();
            for (Thread thread : late) {
                thread.join();
            }
            assertThat(early.get()).isBetween(0L, 1L);
            assertThat(seen).hasSize(10).containsOnly(1L);
            assertThat(reads).hasValue(2);
        }
    }

    @Test
    void stormOfBlindWritersStarvesNobody() throws Exception {
        Counter hot = plait.open("hot", Counter.class);
        Counter done = plait.open("done", Counter.class);
        AtomicBoolean stop = new AtomicBoolean();
        Fixtures.inParallel(4, thread -> {
            while (thread > 0 && !stop.get()) {
                hot.add(1);
            }
            try {
                for (int i = 0; thread == 0 && i < 5; i++) {
                    plait.transact(() -> {
                        hot.count();
                        // Long enough that, without a turn, a writer always gets in between.
                        Thread.sleep(20);
                        done.add(1);
                    });
                }
            } finally {
                stop.set(true);
            }
        });
        assertThat(done.count()).isEqualTo(5);
        assertThat(plait.statistics().conflicts()).isPositive();
    }

    @Test
    void interruptLeavesTheClientUsable() {
        Counter counter = plait.open("c", Counter.class);
        counter.add(1);
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> plait.transact(() -> counter.add(1))).isInstanceOf(InterruptedCallException.class);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(counter.next()).isEqualTo(2);
    }

    static class Visited {
        private long count;

        @Mutator
        void add() {
            count++;
        }

        @Accessor
        long visit(Runnable visitor) {
            visitor.run();
            return count;
        }
    }

    /** Its accessors run one at a time. */
    static class Cached extends Visited {
        @SuppressWarnings("unused")
        private transient String cache;
    }

    @ParameterizedTest
    @ValueSource(classes = {Visited.class, Cached.class})
    void accessorThatDoesNotReturnHoldsNobodyPastTheTimeoutOrAnInterrupt(Class<? extends Visited> type)
            throws Exception {
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        try (Plait client = Plait.builder("mem:").timeout(Duration.ofSeconds(1)).connect()) {
            Visited object = client.open("v", type);
            CompletableFuture<Boolean> entered = new CompletableFuture<>();
            Thread stuck = new Thread(() -> object.visit(() -> {
                entered.complete(true);
                release.completeOnTimeout(true, 10, TimeUnit.SECONDS).join();
            }));
            stuck.start();
            entered.get();
            if (type == Visited.class) {
                object.add();
            }
            assertThatThrownBy(() -> object.visit(() -> {}))
                    .isInstanceOf(UnavailableException.class)
                    .hasMessageContainingAll(type.getName(), "has not returned");
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> object.visit(() -> {})).isInstanceOf(InterruptedCallException.class);
            assertThat(Thread.interrupted()).isTrue();
            release.complete(true);
            stuck.join();
            assertThat(object.visit(() -> {})).isEqualTo(type == Visited.class ? 1 : 0);
        }
    }
}

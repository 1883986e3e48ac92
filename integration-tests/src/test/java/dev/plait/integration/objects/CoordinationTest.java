package dev.plait.integration.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.integration.objects.Fixtures.Counter;
import dev.plait.integration.process.Programs;
import dev.plait.objects.Delivery;
import dev.plait.objects.IdGenerator;
import dev.plait.objects.LeaderElection;
import dev.plait.objects.Lease;
import dev.plait.objects.LeaseLostException;
import dev.plait.objects.SharedLock;
import dev.plait.objects.SharedQueue;
import dev.plait.objects.SharedReadWriteLock;
import dev.plait.objects.SharedSemaphore;
import dev.plait.runtime.Plait;
import dev.plait.runtime.View;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(Programs.ALONE)
class CoordinationTest extends WithServer {
    private static final Duration SHORT = Duration.ofSeconds(1);

    /** Long enough that a busy machine does not lose it. */
    private static final Duration STURDY = Duration.ofSeconds(4);

    private final AtomicBoolean paused = new AtomicBoolean();

    private static <T> T elsewhere(Callable<T> work) throws Exception {
        return begin(work).get(30, TimeUnit.SECONDS);
    }

    private static <T> FutureTask<T> begin(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }

    /** A client whose background threads stand still while {@link #paused} is set. */
    private Plait pausable() {
        return own(Fixtures.intercepted(url, (method, proceed) -> {
            while (paused.get() && Thread.currentThread().getName().equals("plait-leases")) {
                Thread.sleep(5);
            }
            return proceed.call();
        }));
    }

    private void awaitEntries(String object, long after, int count) throws InterruptedException {
        Fixtures.await(() -> plait.log().read("object:" + object, after, 100).size() >= count);
    }

    @Test
    void lockExcludesThreadsAndClientsAndItsTokensRise() throws Exception {
        List<SharedLock> locks = List.of(SharedLock.open(plait, "l"), SharedLock.open(newClient(), "l"));
        List<Long> tokens = new ArrayList<>();
        AtomicInteger inside = new AtomicInteger();
        Fixtures.inParallel(6, thread -> {
            SharedLock lock = locks.get(thread % 2);
            for (int i = 0; i < 25; i++) {
                lock.lock();
                try {
                    assertThat(inside.incrementAndGet()).isEqualTo(1);
                    assertThat(lock.tryLock()).isTrue();
                    tokens.add(lock.token());
                    lock.unlock();
                    inside.decrementAndGet();
                } finally {
                    lock.unlock();
                }
            }
        });
        assertThat(tokens).hasSize(150).isSorted().doesNotHaveDuplicates();
        assertThat(locks.get(0).isLocked()).isFalse();
        assertThatThrownBy(locks.get(0)::unlock).isInstanceOf(IllegalMonitorStateException.class);

        plait.delete("l");
        SharedLock reborn = SharedLock.open(plait, "l");
        assertThat(reborn.tryLock()).isTrue();
        assertThat(reborn.token()).isGreaterThan(tokens.get(149));
    }

    @Test
    void holderThatIsPausedPastItsLeaseCannotCommit() throws Exception {
        Plait sleeper = pausable();
        SharedLock stale = SharedLock.open(sleeper, "l", SHORT);
        Counter counter = sleeper.open("c", Counter.class);
        CompletableFuture<Long> lost = new CompletableFuture<>();
        stale.onLost(lost::complete);
        assertThat(stale.tryLock(30, TimeUnit.SECONDS)).isTrue();
        SharedLock rival = SharedLock.open(plait, "l");

        assertThatThrownBy(() -> sleeper.transact(() -> {
                    stale.check();
                    counter.add(1);
                    paused.set(true);
                    assertThat(elsewhere(() -> rival.tryLock(25, TimeUnit.SECONDS) && lost.isDone()))
                            .isTrue();
                }))
                .isInstanceOf(LeaseLostException.class);
        assertThat(counter.count()).isZero();
        assertThat(lost).isCompletedWithValue(stale.token());
        assertThat(stale.isHeldByCurrentThread()).isFalse();
        assertThatThrownBy(stale::lock).isInstanceOf(LeaseLostException.class);

        paused.set(false);
        stale.unlock();
        assertThat(stale.tryLock()).isFalse();
    }

    @Test
    void renewalsAndWaitersAbortNoTransactionUnderTheLock() throws Exception {
        SharedLock lock = SharedLock.open(plait, "l", STURDY);
        SharedLock rival = SharedLock.open(newClient(), "l");
        Counter counter = plait.open("c", Counter.class);
        assertThat(lock.tryLock()).isTrue();
        AtomicInteger attempts = new AtomicInteger();
        plait.transact(() -> {
            attempts.incrementAndGet();
            lock.check();
            counter.add(1);
            assertThat(elsewhere(() -> rival.tryLock(1500, TimeUnit.MILLISECONDS)))
                    .isFalse();
        });
        assertThat(attempts).hasValue(1);
        assertThatThrownBy(() -> plait.transact(() -> lock.unlock())).hasMessageContaining("outside");
    }

    @Test
    void interruptedOrTimedOutAcquireLeavesNothingBehind() throws Exception {
        SharedLock lock = SharedLock.open(plait, "l");
        SharedLock rival = SharedLock.open(newClient(), "l");
        Random random = new Random(1);
        for (int round = 0; round < 60; round++) {
            boolean held = round % 2 == 0;
            if (held) {
                assertThat(lock.tryLock(30, TimeUnit.SECONDS)).isTrue();
                assertThat(rival.tryLock(random.nextInt(3), TimeUnit.MILLISECONDS))
                        .isFalse();
            }
            Thread victim = new Thread(() -> {
                try {
                    while (true) {
                        rival.lockInterruptibly();
                        rival.unlock();
                    }
                } catch (InterruptedException e) {
                    // As intended.
                }
            });
            victim.start();
            LockSupport.parkNanos(random.nextInt(3_000_000));
            victim.interrupt();
            victim.join();
            if (held) {
                lock.unlock();
            }
        }
        // A claim that was left would last as long as its client, which is still renewing.
        assertThat(lock.tryLock(20, TimeUnit.SECONDS)).isTrue();
    }

    @Test
    void restartsNeitherEndALiveLeaseNorKeepADeadOne() throws Exception {
        Lease live = Lease.grant(plait, Duration.ofSeconds(20));
        long dead = Lease.grant(pausable(), SHORT).id();
        paused.set(true);
        for (int restarts = 0; Lease.isAlive(plait, dead); restarts++) {
            assertThat(restarts).isLessThan(30);
            long before = plait.address();
            // One life of the server is too short for the whole lease.
            Fixtures.await(() -> plait.address() >= before + 3 || !Lease.isAlive(plait, dead));
            restart();
        }
        paused.set(false);
        live.check();
        assertThat(live.isValid()).isTrue();
        live.close();
        assertThatThrownBy(live::check).isInstanceOf(LeaseLostException.class);
    }

    @Test
    void readersShareAndAWaitingWriterIsNotOvertaken() throws Exception {
        SharedReadWriteLock mine = SharedReadWriteLock.open(plait, "rw");
        SharedReadWriteLock theirs = SharedReadWriteLock.open(newClient(), "rw");
        assertThat(mine.writeLock().tryLock() && mine.readLock().tryLock()).isTrue();
        assertThat(theirs.readLock().tryLock()).isFalse();
        mine.writeLock().unlock();
        assertThatThrownBy(() -> mine.writeLock().check(mine.readLock().token()))
                .isInstanceOf(LeaseLostException.class);
        assertThat(theirs.readLock().tryLock()).isTrue();
        theirs.readLock().unlock();
        assertThatThrownBy(mine.writeLock()::lock).hasMessageContaining("wait for itself");

        long before = plait.address();
        FutureTask<Boolean> writer = begin(() -> theirs.writeLock().tryLock(30, TimeUnit.SECONDS));
        awaitEntries("rw", before, 1);
        assertThat(theirs.readLock().tryLock()).isFalse();
        mine.readLock().unlock();
        assertThat(writer.get()).isTrue();
    }

    @Test
    void semaphoreCountsAndAClosedClientsPermitsComeBack() throws Exception {
        Plait other = newClient();
        SharedSemaphore mine = SharedSemaphore.open(plait, "s", 3);
        CountDownLatch lost = new CountDownLatch(1);
        SharedSemaphore.open(other, "s", 3, Duration.ofHours(1)).acquire(2).onLost(lost::countDown);
        try (SharedSemaphore.Permits one = mine.acquire()) {
            one.check();
            assertThat(mine.tryAcquire(1, Duration.ZERO)).isEmpty();
        }
        assertThat(mine.availablePermits()).isEqualTo(1);
        other.close();
        lost.await();
        assertThat(mine.tryAcquire(3, Duration.ZERO)).isPresent();
        assertThatThrownBy(() -> mine.acquire(4)).hasMessageContaining("1 to 3");
        assertThatThrownBy(() -> SharedSemaphore.open(plait, "s", 4)).hasMessageContaining("has 3 permits");
        assertThatThrownBy(() -> SharedLock.open(plait, "s")).hasMessageContaining("SharedSemaphore");
    }

    @Test
    void leaderThatStallsIsDeposedBeforeTheNextIsElectedAndStandsAgain() throws Exception {
        BlockingQueue<String> events = new LinkedBlockingQueue<>();
        Function<String, LeaderElection.Listener> listener = label -> new LeaderElection.Listener() {
            @Override
            public void onElected(long token) {
                events.add("+" + label);
            }

            @Override
            public void onDeposed() {
                events.add("-" + label);
            }
        };
        LeaderElection election = LeaderElection.open(plait, "e");
        List<String> watched = new CopyOnWriteArrayList<>();
        election.watch(
                leader -> watched.add(leader.map(LeaderElection.Leader::label).orElse("")));
        try (LeaderElection.Candidacy first =
                LeaderElection.open(pausable(), "e", STURDY).join("a", listener.apply("a"))) {
            assertThat(events.take()).isEqualTo("+a");
            long token = election.leader().orElseThrow().token();
            try (LeaderElection.Candidacy second = election.join("b", listener.apply("b"))) {
                paused.set(true);
                assertThat(List.of(events.take(), events.take())).containsExactly("-a", "+b");
                assertThat(second.isLeader() && !first.isLeader()).isTrue();
                assertThatThrownBy(() -> election.check(token)).isInstanceOf(LeaseLostException.class);
                Fixtures.await(() -> watched.contains("b"));
                paused.set(false);
            }
            assertThat(List.of(events.take(), events.take())).containsExactly("-b", "+a");
        }
        assertThat(election.leader()).isEmpty();
    }

    @Test
    void idsAreNeverRepeatedEvenAfterAFailedTransaction() throws Exception {
        IdGenerator mine = IdGenerator.open(plait, "ids");
        List<IdGenerator> generators = List.of(mine, IdGenerator.open(newClient(), "ids"));
        Set<Long> ids = ConcurrentHashMap.newKeySet();
        assertThatThrownBy(() -> plait.transact(() -> {
                    ids.add(mine.next());
                    throw new IllegalStateException();
                }))
                .isInstanceOf(IllegalStateException.class);
        Fixtures.inParallel(
                4,
                thread -> IntStream.range(0, 5000)
                        .forEach(i -> ids.add(generators.get(thread % 2).next())));
        assertThat(ids).hasSize(20_001).allMatch(id -> id > 0);
    }

    @Test
    void takeWaitsAndEachElementGoesToOneTaker() throws Exception {
        SharedQueue<Integer> offered = SharedQueue.open(plait, "q", Integer.class);
        SharedQueue<Integer> taken = SharedQueue.open(newClient(), "q", Integer.class);
        assertThat(taken.poll(10, TimeUnit.MILLISECONDS)).isNull();
        List<Integer> got = new CopyOnWriteArrayList<>();
        Fixtures.inParallel(4, thread -> {
            for (int i = 0; i < (thread == 0 ? 90 : 30); i++) {
                assertThat(thread == 0 ? offered.offer(i) : got.add(taken.take()))
                        .isTrue();
            }
        });
        assertThat(got).hasSize(90).doesNotHaveDuplicates();
        Thread.currentThread().interrupt();
        assertThatThrownBy(taken::take).isInstanceOf(InterruptedException.class);
    }

    @Test
    void elementThatIsNotAcknowledgedIsDeliveredAgainAndWorkedOnOnce() throws Exception {
        Plait sleeper = pausable();
        SharedQueue<String> mine = SharedQueue.open(plait, "q", String.class);
        Counter done = plait.open("done", Counter.class);
        mine.addAll(List.of("a", "b"));
        try (Delivery<String> dropped = mine.receive()) {
            assertThat(dropped.element()).isEqualTo("a");
            assertThat(mine).containsExactly("b");
        }
        Delivery<String> stale = SharedQueue.open(sleeper, "q", String.class, View.local())
                .receive(Duration.ZERO, SHORT)
                .orElseThrow();
        paused.set(true);

        for (String expected : List.of("b", "a")) {
            try (Delivery<String> delivery = mine.receive()) {
                assertThat(delivery.element()).isEqualTo(expected);
                plait.transact(() -> {
                    done.add(1);
                    delivery.ack();
                });
            }
        }
        assertThatThrownBy(() -> sleeper.transact(() -> {
                    sleeper.open("done", Counter.class).add(1);
                    stale.ack();
                }))
                .isInstanceOf(LeaseLostException.class);
        paused.set(false);
        stale.close();
        assertThat(done.count()).isEqualTo(2);
        assertThat(mine.receive(Duration.ofMillis(600))).isEmpty();
    }

    @Test
    void interruptCostsATakerNoElement() throws Exception {
        SharedQueue<Integer> queue = SharedQueue.open(plait, "q", Integer.class);
        queue.addAll(IntStream.range(0, 2000).boxed().toList());
        AtomicInteger taken = new AtomicInteger();
        for (int round = 0; round < 40; round++) {
            int before = taken.get();
            Thread taker = new Thread(() -> {
                try {
                    while (queue.take() >= 0) {
                        taken.incrementAndGet();
                    }
                } catch (InterruptedException e) {
                    // As intended.
                }
            });
            taker.start();
            Fixtures.await(() -> taken.get() > before || before == 2000);
            taker.interrupt();
            taker.join();
        }
        assertThat(taken.get() + queue.size()).isEqualTo(2000);
    }

    @Test
    void deliveryThatIsClosedBeforeItsAcknowledgementCommitsIsNotWorkedOn() throws Exception {
        SharedQueue<String> queue = SharedQueue.open(plait, "q", String.class);
        Counter done = plait.open("done", Counter.class);
        queue.add("a");
        Delivery<String> delivery = queue.receive();
        assertThatThrownBy(() -> plait.transact(() -> {
                    done.add(1);
                    delivery.ack();
                    Fixtures.elsewhere(delivery::close);
                }))
                .hasMessageContaining("already");
        assertThat(done.count()).isZero();
        assertThat(queue).containsExactly("a");
    }
}

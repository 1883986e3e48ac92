package dev.plait.integration.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.objects.SharedMap;
import dev.plait.protocol.internal.thread.Waits;
import dev.plait.runtime.Accessor;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.Plait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Clients, each with a connection of its own, that keep using a map, a counter, a queue and a lock. */
final class Load implements AutoCloseable {
    private static final int KEYS = 4;

    public static class Counter {
        private long count;

        @Accessor
        public long get() {
            return count;
        }

        @Mutator
        public void add(long amount) {
            count += amount;
        }

        @MutatorAccessor
        public long addAndGet(long amount) {
            count += amount;
            return count;
        }
    }

    public static class ShortQueue {
        private final List<Long> items = new ArrayList<>();

        @MutatorAccessor
        public boolean offer(long item) {
            return items.size() < KEYS && items.add(item);
        }

        @MutatorAccessor
        public long poll() {
            return items.isEmpty() ? 0 : items.remove(0);
        }
    }

    public static class Lock {
        private long owner;

        @MutatorAccessor
        public boolean pass(long from, long to) {
            boolean held = owner == from;
            owner = held ? to : owner;
            return held;
        }
    }

    private final History history = new History();
    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    private final List<Thread> threads = new ArrayList<>();
    private final AtomicLong values = new AtomicLong();
    private final AtomicIntegerArray calls;
    private volatile boolean stopped;

    Load(List<String> urls) {
        calls = new AtomicIntegerArray(urls.size());
        for (String url : urls) {
            Client client = new Client(threads.size(), url);
            threads.add(new Thread(client::run, "load-" + client.number));
        }
        threads.forEach(Thread::start);
    }

    /** Waits until every client has made some more calls. */
    void awaitProgress() throws InterruptedException {
        for (int client = 0; client < calls.length(); client++) {
            int index = client;
            int goal = calls.get(client) + 40;
            Eventually.holds(
                    "client " + client + " makes progress", () -> calls.get(index) >= goal || !failures.isEmpty());
        }
        assertNoFailure();
    }

    /** Stops, has a new client read everything, and returns a history that Porcupine has accepted. */
    List<History.Event> finish(String url) throws Exception {
        awaitProgress();
        close();
        assertNoFailure();
        Client last = new Client(calls.length(), url);
        try (Plait ignored = last.plait) {
            last.readEverything();
        }
        Porcupine.assertAccepts(history.events());
        return history.events();
    }

    private void assertNoFailure() {
        assertThat(failures).as("what callers saw").isEmpty();
    }

    @Override
    public void close() {
        stopped = true;
        threads.forEach(thread -> Waits.join(thread, TimeUnit.SECONDS.toNanos(10)));
        threads.forEach(Thread::interrupt);
    }

    private final class Client {
        final int number;
        final Plait plait;
        final Random random;
        final SharedMap<Long, Long> map;
        final Counter counter;
        final ShortQueue queue;
        final Lock lock;

        Client(int number, String url) {
            this.number = number;
            random = new Random(number);
            plait = Plait.builder(url).timeout(Duration.ofSeconds(90)).connect();
            map = SharedMap.open(plait, "map", Long.class, Long.class);
            counter = plait.open("counter", Counter.class);
            queue = plait.open("queue", ShortQueue.class);
            lock = plait.open("lock", Lock.class);
        }

        void run() {
            try (plait) {
                while (!stopped) {
                    callOnce();
                    calls.incrementAndGet(number);
                    // Leaves the cores to the nodes, and the history small enough to check.
                    LockSupport.parkNanos(2_000_000);
                }
            } catch (RuntimeException | Error e) {
                failures.add(e);
            }
        }

        void callOnce() {
            long key = random.nextInt(KEYS);
            long other = (key + 1 + random.nextInt(KEYS - 1)) % KEYS;
            long value = values.incrementAndGet();
            long me = number + 1L;
            switch (random.nextInt(11)) {
                case 0 -> history.record("map", "get", List.of(key), () -> List.of(get(key)));
                case 1 -> history.record("map", "set", List.of(key, value), () -> nothing(() -> map.set(key, value)));
                case 2 ->
                    history.record("map", "move", List.of(key, other, value), () -> List.of(move(key, other, value)));
                case 3 -> readMap();
                case 4 -> readCounter();
                case 5 -> history.record("counter", "add", List.of(value), () -> nothing(() -> counter.add(value)));
                case 6 ->
                    history.record("counter", "addAndGet", List.of(value), () -> List.of(counter.addAndGet(value)));
                case 7 -> history.record("queue", "offer", List.of(value), () -> flag(queue.offer(value)));
                case 8 -> poll();
                case 9 -> history.record("lock", "replace", List.of(0L, 0L, me), () -> flag(lock.pass(0, me)));
                default -> history.record("lock", "replace", List.of(0L, me, 0L), () -> flag(lock.pass(me, 0)));
            }
        }

        void readEverything() {
            readMap();
            readCounter();
            IntStream.range(0, KEYS).forEach(i -> poll());
        }

        private void readMap() {
            history.record(
                    "map",
                    "getAll",
                    List.of(),
                    () -> plait.snapshot(
                            () -> LongStream.range(0, KEYS).mapToObj(this::get).toList()));
        }

        private void readCounter() {
            history.record("counter", "get", List.of(0L), () -> List.of(counter.get()));
        }

        private void poll() {
            history.record("queue", "poll", List.of(), () -> List.of(queue.poll()));
        }

        private long get(long key) {
            return map.getOrDefault(key, 0L);
        }

        private long move(long from, long to, long replacement) {
            return plait.transact(() -> {
                long moved = get(from);
                map.set(to, moved);
                map.set(from, replacement);
                return moved;
            });
        }
    }

    private static List<Long> nothing(Runnable call) {
        call.run();
        return List.of();
    }

    private static List<Long> flag(boolean set) {
        return List.of(set ? 1L : 0L);
    }
}

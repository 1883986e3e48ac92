package dev.plait.integration.objects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.CallContext;
import dev.plait.runtime.ConflictKey;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.Plait;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.LogClients;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.engine.Engine;
import dev.plait.runtime.internal.life.Catalog;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.life.SnapshotTable;
import dev.plait.runtime.internal.life.Trimmer;
import dev.plait.runtime.internal.view.Background;
import dev.plait.runtime.internal.view.ViewSettings;
import dev.plait.server.PlaitServer;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** What the tests of shared objects have in common. */
final class Fixtures {
    private Fixtures() {}

    interface Task {
        void run(int thread) throws Exception;
    }

    interface Interceptor {
        Object intercept(String method, Callable<Object> proceed) throws Exception;
    }

    interface ArgumentInterceptor {
        Object intercept(String method, Object[] arguments, Callable<Object> proceed) throws Exception;
    }

    static void inParallel(int threads, Task task) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            inParallel(pool, threads, task);
        } finally {
            pool.shutdownNow();
        }
    }

    static void inParallel(ExecutorService pool, int threads, Task task) throws Exception {
        List<Callable<Object>> tasks = IntStream.range(0, threads)
                .<Callable<Object>>mapToObj(thread -> () -> {
                    task.run(thread);
                    return null;
                })
                .toList();
        for (Future<Object> future : pool.invokeAll(tasks)) {
            future.get();
        }
    }

    /** Runs to its end on another thread, and so outside the caller's transaction. */
    static void elsewhere(Runnable work) {
        CompletableFuture.runAsync(work, task -> new Thread(task).start()).join();
    }

    static PlaitServer server(Path directory) {
        return PlaitServer.builder().data(directory).listen("127.0.0.1:0").start();
    }

    static LogAccess interceptedLog(String url, ArgumentInterceptor interceptor) {
        LogAccess real = LogClients.connect(url, Duration.ofSeconds(30), true);
        return (LogAccess) Proxy.newProxyInstance(
                LogAccess.class.getClassLoader(), new Class<?>[] {LogAccess.class}, (proxy, method, arguments) -> {
                    try {
                        return interceptor.intercept(method.getName(), arguments, () -> method.invoke(real, arguments));
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    /** A real client whose every request to the log passes the interceptor. */
    static Plait intercepted(String url, Interceptor interceptor) {
        return intercepted(url, (method, arguments, proceed) -> interceptor.intercept(method, proceed));
    }

    static Plait intercepted(String url, ArgumentInterceptor interceptor) {
        return new Engine(
                interceptedLog(url, interceptor),
                new Codecs(Map.of()),
                new ViewSettings(
                        Clock.systemUTC(),
                        1 << 26,
                        ViewSettings.CHECKPOINT_BYTES,
                        new Background(),
                        stream -> true,
                        null));
    }

    /** A client that checkpoints every few kilobytes, before the read that passes a point returns. */
    static Plait checkpointing(String url) {
        return checkpointing(url, Clock.systemUTC());
    }

    static Plait checkpointing(String url, Clock clock) {
        LogAccess log = LogClients.connect(url, Duration.ofSeconds(30), true);
        return new Engine(
                log, new Codecs(Map.of()), new ViewSettings(clock, 1 << 26, 4096, Runnable::run, stream -> true, null));
    }

    /** Trims every object as if the history window had passed. */
    static void trimAll(String url) {
        try (LogAccess log = LogClients.connect(url, Duration.ofSeconds(30), true)) {
            trimAll(log);
        }
    }

    static void trimAll(LogAccess log) {
        SnapshotTable.Table snapshots = new SnapshotTable(log).read();
        for (ObjectName name : new Catalog(log).page("", "")) {
            new Trimmer(log).trim(name, Long.MAX_VALUE, snapshots);
        }
    }

    /** What Plait logs while the work runs. */
    static String logOf(Runnable work) {
        PrintStream original = System.err;
        ByteArrayOutputStream captured = new ByteArrayOutputStream();
        System.setErr(new PrintStream(captured, true, UTF_8));
        try {
            work.run();
        } finally {
            System.setErr(original);
        }
        return captured.toString(UTF_8);
    }

    static void await(BooleanSupplier condition) throws InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
        while (!condition.getAsBoolean()) {
            assertThat(deadline - System.nanoTime()).as("time left to wait").isPositive();
            Thread.sleep(2);
        }
    }

    static final class MovableClock extends Clock {
        volatile Instant now = Instant.parse("2030-01-01T00:00:00.123456789Z");

        @Override
        public Instant instant() {
            return now;
        }

        @Override
        public ZoneId getZone() {
            return ZoneOffset.UTC;
        }

        @Override
        public Clock withZone(ZoneId zone) {
            throw new UnsupportedOperationException();
        }
    }

    static class Counter {
        private long count;

        @Accessor
        long count() {
            return count;
        }

        @Mutator
        void add(long amount) {
            count += amount;
        }

        @MutatorAccessor
        long next() {
            return ++count;
        }
    }

    /** Keyed, and without a fork. */
    static class Stock {
        private final Map<String, Integer> levels = new TreeMap<>();
        private final Map<String, Instant> counted = new TreeMap<>();

        @Accessor
        int level(@ConflictKey String item) {
            return levels.getOrDefault(item, 0);
        }

        @Accessor
        int kinds() {
            return levels.size();
        }

        @Mutator
        void add(@ConflictKey String item, int amount) {
            levels.merge(item, amount, Integer::sum);
        }

        @Mutator
        void copy(@ConflictKey String from, @ConflictKey String to) {
            levels.put(to, levels.getOrDefault(from, 0));
        }

        @Mutator
        void sumInto(String item) {
            levels.put(item, levels.values().stream().mapToInt(level -> level).sum());
        }

        @MutatorAccessor
        Instant stamp(@ConflictKey String item) {
            counted.put(item, CallContext.now());
            return counted.get(item);
        }

        @Accessor
        Instant stampOf(@ConflictKey String item) {
            return counted.get(item);
        }
    }
}

package dev.plait.benchmarks.internal;

import dev.plait.cli.internal.ScratchDirectory;
import dev.plait.objects.SharedLock;
import dev.plait.runtime.Plait;
import java.io.Closeable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.retry.RetryOneTime;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Each contender has a connection of its own. Both servers sync every write, and the two take turns. */
@Command(
        name = "locks",
        description = "Lock and unlock, alone and among 16 clients, beside Curator's InterProcessMutex.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class LocksCommand implements Callable<Integer> {
    private static final List<String> HEAP = List.of("-Xmx1g");
    private static final int CONTENDERS = 16;

    @Mixin
    private Report report;

    private interface Step {
        void run() throws Exception;
    }

    private record Contender(Step lock, Step unlock, Closeable client) {}

    @Override
    public Integer call() throws Exception {
        Map<String, List<Contender>> systems = new LinkedHashMap<>();
        try (ScratchDirectory plaitData = ScratchDirectory.create("plait-locks");
                ScratchDirectory zooData = ScratchDirectory.create("plait-locks");
                ServerProcess plait = ServerProcess.start(plaitData.path(), HEAP);
                ServerProcess zoo = new ServerProcess(listen -> Jvms.java(
                        HEAP, ZooKeeperNode.class.getName(), zooData.path().toString()))) {
            try {
                systems.put(
                        "plait",
                        Stream.generate(() -> plait(plait.url()))
                                .limit(CONTENDERS)
                                .toList());
                systems.put(
                        "curator",
                        Stream.generate(() -> curator(zoo.url()))
                                .limit(CONTENDERS)
                                .toList());
                compare("lock/" + CONTENDERS + "-contenders", systems, CONTENDERS);
                compare("lock/uncontended", systems, 1);
            } finally {
                for (Contender contender :
                        systems.values().stream().flatMap(List::stream).toList()) {
                    contender.client().close();
                }
            }
        }
        return 0;
    }

    private static Contender plait(String url) {
        Plait plait = Plait.connect(url);
        SharedLock lock = SharedLock.open(plait, "lock");
        return new Contender(lock::lock, lock::unlock, plait::close);
    }

    private static Contender curator(String url) {
        CuratorFramework client =
                CuratorFrameworkFactory.newClient(url.substring(ZooKeeperRows.SCHEME.length()), new RetryOneTime(100));
        client.start();
        InterProcessMutex mutex = new InterProcessMutex(client, "/lock");
        return new Contender(mutex::acquire, mutex::release, client);
    }

    private void compare(String name, Map<String, List<Contender>> systems, int count) throws Exception {
        Map<String, List<Double>> rates = new LinkedHashMap<>();
        int warmUps = report.quick ? 0 : 8;
        for (int round = -warmUps; round < (report.quick ? 1 : 3); round++) {
            for (Map.Entry<String, List<Contender>> system : systems.entrySet()) {
                double rate = rate(system.getValue().subList(0, count), Duration.ofMillis(report.quick ? 500 : 3000));
                report.progress(String.format(
                        Locale.ROOT, "%s on %s%s: %.0f", name, system.getKey(), round < 0 ? ", warming up" : "", rate));
                if (round >= 0) {
                    rates.computeIfAbsent(system.getKey(), first -> new ArrayList<>())
                            .add(rate);
                }
            }
        }
        rates.forEach((system, samples) -> report.figure(name, system, "throughput", "op/s", samples));
    }

    private static double rate(List<Contender> contenders, Duration time) throws Exception {
        AtomicInteger inside = new AtomicInteger();
        AtomicLong holds = new AtomicLong();
        long start = System.nanoTime();
        List<Callable<Boolean>> tasks = contenders.stream()
                .<Callable<Boolean>>map(contender -> () -> {
                    do {
                        contender.lock().run();
                        if (inside.incrementAndGet() != 1) {
                            throw new IllegalStateException("Two held the lock at once.");
                        }
                        holds.incrementAndGet();
                        inside.decrementAndGet();
                        contender.unlock().run();
                    } while (System.nanoTime() - start < time.toNanos());
                    return true;
                })
                .toList();
        ExecutorService threads = Executors.newFixedThreadPool(tasks.size());
        try {
            for (Future<Boolean> task : threads.invokeAll(tasks)) {
                task.get();
            }
        } finally {
            threads.shutdownNow();
        }
        return holds.get() * 1e9 / (System.nanoTime() - start);
    }
}

package dev.plait.benchmarks.internal.objects;

import dev.plait.benchmarks.internal.Load;
import dev.plait.benchmarks.internal.Report;
import dev.plait.benchmarks.internal.ServerProcess;
import dev.plait.cli.internal.ScratchDirectory;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.View;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A fresh server with its data directory, and what the cases have in common. */
final class Bench implements AutoCloseable {
    static final int VALUE_BYTES = 1024;

    final ServerProcess server;
    private final Queue<Plait> clients = new ConcurrentLinkedQueue<>();

    private final ScratchDirectory data = ScratchDirectory.create("plait-objects");

    Bench(List<String> heap, String... options) throws IOException {
        try {
            server = ServerProcess.start(data.path(), heap, options);
        } catch (IOException | RuntimeException e) {
            data.close();
            throw e;
        }
    }

    /** It is closed with the server, if not before. */
    Plait connect() {
        Plait client = Plait.connect(server.url());
        clients.add(client);
        return client;
    }

    static SharedMap<Long, byte[]> map(Plait plait) {
        return map(plait, View.remote());
    }

    static SharedMap<Long, byte[]> map(Plait plait, View view) {
        return SharedMap.open(plait, "map", Long.class, byte[].class, view);
    }

    /** A new client's map, in which each of so many keys has a value with itself as the tag. */
    SharedMap<Long, byte[]> filled(int keys) {
        SharedMap<Long, byte[]> map = map(connect());
        load(keys, i -> map.setAsync((long) i, value(i)));
        return map;
    }

    /** Random bytes, after a tag that tells a reader which value it has. */
    static byte[] value(long tag) {
        byte[] value = new byte[VALUE_BYTES];
        ThreadLocalRandom.current().nextBytes(value);
        return ByteBuffer.wrap(value).putLong(tag).array();
    }

    static void requireTag(byte @Nullable [] value, long tag) {
        if (value == null || ByteBuffer.wrap(value).getLong() != tag) {
            throw new PlaitException("The map does not hold what was written.");
        }
    }

    /** Starts that many writes in order, and waits for all of them. */
    static void load(int count, IntFunction<CompletableFuture<?>> write) {
        load(i -> i < count, write);
    }

    static void load(IntPredicate goesOn, IntFunction<CompletableFuture<?>> write) {
        Deque<CompletableFuture<?>> pending = new ArrayDeque<>();
        for (int i = 0; goesOn.test(i); i++) {
            pending.add(write.apply(i));
            while (!pending.isEmpty() && pending.peek().isDone()) {
                pending.remove().join();
            }
        }
        pending.forEach(CompletableFuture::join);
    }

    /** Runs each task on a thread of its own, and throws if any does. */
    static void inParallel(List<Runnable> tasks) {
        Load.inParallel(tasks.size(), task -> tasks.get(task).run());
    }

    /** Does some work while another load runs, and returns what that achieved. */
    static Load.Result beside(Supplier<Load.Result> load, Runnable work) {
        CompletableFuture<Load.Result> result = CompletableFuture.supplyAsync(load, task -> new Thread(task).start());
        work.run();
        return result.join();
    }

    static void report(Report report, String name, Load.Result result) {
        if (result.failures() > 0) {
            throw new PlaitException(name + " read something other than what was written.");
        }
        report.figure(name, "throughput", "op/s", result.opsPerSecond());
        report.figure(name, "latency-p50", "us", result.medianMicros());
        report.figure(name, "latency-p99", "us", result.p99Micros());
    }

    static long anyKey(int count) {
        return ThreadLocalRandom.current().nextLong(count);
    }

    static double secondsSince(long startNanos) {
        return (System.nanoTime() - startNanos) / 1e9;
    }

    /** The lengths of all the server's files. One that goes meanwhile has none. */
    double diskMiB() {
        return bytesUnder(data.path().toFile()) / 1048576.0;
    }

    private static long bytesUnder(File file) {
        File[] children = file.listFiles();
        return children == null
                ? file.length()
                : Arrays.stream(children).mapToLong(Bench::bytesUnder).sum();
    }

    @Override
    public void close() throws IOException {
        clients.forEach(Plait::close);
        server.close();
        data.close();
    }
}

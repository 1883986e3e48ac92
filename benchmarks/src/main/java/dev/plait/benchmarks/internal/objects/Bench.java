package dev.plait.benchmarks.internal.objects;

import dev.plait.benchmarks.internal.ServerProcess;
import dev.plait.cli.internal.ScratchDirectory;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A fresh server with its data directory, and what the cases have in common. */
final class Bench implements AutoCloseable {
    static final int VALUE_BYTES = 1024;

    final ServerProcess server;

    private final ScratchDirectory data = ScratchDirectory.create("plait-objects");

    Bench(List<String> heap, String... options) throws IOException {
        try {
            server = ServerProcess.start(data.path(), heap, options);
        } catch (IOException | RuntimeException e) {
            data.close();
            throw e;
        }
    }

    Plait connect() {
        return Plait.connect(server.url());
    }

    static SharedMap<Long, byte[]> map(Plait plait) {
        return SharedMap.open(plait, "map", Long.class, byte[].class);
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
    static void load(int count, IntFunction<CompletableFuture<Void>> write) {
        Deque<CompletableFuture<Void>> pending = new ArrayDeque<>();
        for (int i = 0; i < count; i++) {
            pending.add(write.apply(i));
            while (!pending.isEmpty() && pending.peek().isDone()) {
                pending.remove().join();
            }
        }
        pending.forEach(CompletableFuture::join);
    }

    /** Runs each task on a thread of its own, and throws if any does. */
    static void inParallel(List<Runnable> tasks) {
        CompletableFuture.allOf(tasks.stream()
                        .map(task -> CompletableFuture.runAsync(task, run -> new Thread(run).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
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
        server.close();
        data.close();
    }
}

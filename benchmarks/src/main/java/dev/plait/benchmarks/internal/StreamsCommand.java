package dev.plait.benchmarks.internal;

import dev.plait.cli.internal.ScratchDirectory;
import dev.plait.runtime.Append;
import dev.plait.runtime.Log;
import dev.plait.runtime.Plait;
import dev.plait.runtime.StreamItem;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Gives each stream an entry, kills the server, and reads every stream back. */
@Command(name = "streams", description = "Hold a million streams in a server with a 512 MiB heap.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class StreamsCommand implements Callable<Integer> {
    private static final int READERS = 32;

    @Mixin
    private Report report;

    @Option(names = "--streams", paramLabel = "N", description = "How many (default: 1000000).")
    private @Nullable Integer streams;

    @Override
    public Integer call() throws IOException, InterruptedException {
        int count = report.count("--streams", streams, 1_000_000, 20_000);
        String name = "streams/" + count;
        try (ScratchDirectory data = ScratchDirectory.create("plait-streams");
                ServerProcess server = ServerProcess.start(data.path(), List.of("-Xmx512m"));
                Plait plait = Plait.connect(server.url())) {
            long start = System.nanoTime();
            append(plait.log(), count);
            report.figure(name, "plait", "throughput", "op/s", List.of(count / secondsSince(start)));
            report.figure(name, "plait", "live-heap", "MiB", List.of(server.liveHeapMiB()));

            start = System.nanoTime();
            server.killAndRestart();
            report.figure(name, "plait", "restart", "s", List.of(secondsSince(start)));

            start = System.nanoTime();
            readBack(plait.log(), count);
            report.figure(name, "plait", "cold-reads", "op/s", List.of(count / secondsSince(start)));
        }
        return 0;
    }

    private static void append(Log log, int count) {
        ArrayDeque<CompletableFuture<Long>> window = new ArrayDeque<>();
        for (int i = 0; i < count; i++) {
            window.add(log.appendAsync(Append.to(stream(i), payload(i))));
            if (window.size() > 10_000) {
                window.remove().join();
            }
        }
        window.forEach(CompletableFuture::join);
    }

    private static void readBack(Log log, int count) {
        AtomicInteger next = new AtomicInteger();
        Runnable reader = () -> {
            for (int i; (i = next.getAndIncrement()) < count; ) {
                List<StreamItem> items = log.read(stream(i), 0, 2);
                if (items.size() != 1 || !Arrays.equals(items.get(0).data(), payload(i))) {
                    throw new IllegalStateException(stream(i) + " does not hold what was written");
                }
            }
        };
        CompletableFuture.allOf(IntStream.range(0, READERS)
                        .mapToObj(i -> CompletableFuture.runAsync(reader, task -> new Thread(task).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }

    private static String stream(int index) {
        return "customers/" + index + "/orders";
    }

    private static byte[] payload(int index) {
        return ByteBuffer.allocate(100).putInt(index).array();
    }

    private static double secondsSince(long startNanos) {
        return (System.nanoTime() - startNanos) / 1e9;
    }
}

package dev.plait.benchmarks.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.blob.BlobStore;
import dev.plait.cli.internal.ScratchDirectory;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Sends one large blob of random bytes through {@code plait blob} with a small heap, and back, and deletes it. */
@Command(
        name = "blob",
        description = "Put, get and collect a blob far larger than the heap; then put one beside small writes.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class BlobCommand implements Callable<Integer> {
    private static final int BLOCK_BYTES = 1_000_000;
    private static final String CASE = "blob/128m-heap";

    @Mixin
    private Report report;

    @Option(names = "--megabytes", paramLabel = "N", description = "Default: 5000, or 200 with --quick.")
    private @Nullable Integer givenMegabytes;

    @Override
    public Integer call() throws IOException, InterruptedException {
        int megabytes = report.count("--megabytes", givenMegabytes, 5000, 200);
        try (ScratchDirectory data = ScratchDirectory.create("plait-blob");
                ServerProcess server = ServerProcess.start(data.path(), report.heap("512m"));
                Plait plait = Plait.connect(server.url())) {
            BlobStore blobs = BlobStore.open(plait);
            report.figure(CASE, "put", "MB/s", put(server.url(), megabytes));
            report.figure(CASE, "throughput", "MB/s", get(server.url(), megabytes));
            report.figure(CASE, "disk", "MB", megabytesIn(data.path()));

            blobs.delete("large");
            blobs.setRetention(Duration.ZERO);
            long start = System.nanoTime();
            blobs.collect();
            report.figure(CASE, "collect", "s", (System.nanoTime() - start) / 1e9);
            Thread.sleep(report.size(20_000, 2_000));
            report.figure(CASE, "disk-after", "MB", megabytesIn(data.path()));

            besideSmallWrites(plait, server.url(), Math.min(megabytes, 500));
        }
        return 0;
    }

    private void besideSmallWrites(Plait plait, String url, int megabytes) throws InterruptedException {
        SharedMap<Long, Long> small = SharedMap.open(plait, "small", Long.class, Long.class);
        var unused = latencies(small, after(report.size(20, 1)));
        show("small-writes/alone", latencies(small, after(report.size(5, 1))));

        CompletableFuture<Double> put =
                CompletableFuture.supplyAsync(() -> put(url, megabytes), task -> new Thread(task).start());
        while (!put.isDone() && plait.log().streams(BlobStore.OBJECT, "", 1).isEmpty()) {
            Thread.sleep(10);
        }
        show("small-writes/upload", latencies(small, put::isDone));
        report.figure("small-writes/upload", "put", "MB/s", put.join());
    }

    private static double put(String url, int megabytes) {
        try {
            long start = System.nanoTime();
            Process process = command("put", url);
            try (OutputStream out = process.getOutputStream()) {
                for (int i = 0; i < megabytes; i++) {
                    out.write(block(i));
                }
            }
            return rateOnSuccess(process, megabytes, start);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static double get(String url, int megabytes) throws IOException {
        long start = System.nanoTime();
        Process process = command("get", url);
        try (InputStream in = process.getInputStream()) {
            for (int i = 0; i <= megabytes; i++) {
                if (!Arrays.equals(in.readNBytes(BLOCK_BYTES), i < megabytes ? block(i) : new byte[0])) {
                    throw new PlaitException("The blob did not come back as it was, at megabyte " + i + ".");
                }
            }
        }
        return rateOnSuccess(process, megabytes, start);
    }

    private static Process command(String verb, String url) throws IOException {
        return Jvms.start(
                Jvms.java(List.of("-Xmx128m"), "dev.plait.cli.Main", "blob", verb, "--url", url, "large", "-"));
    }

    private static double rateOnSuccess(Process process, int megabytes, long startNanos) {
        if (process.onExit().join().exitValue() != 0) {
            throw new PlaitException("plait blob failed; its own message is above.");
        }
        return megabytes * 1e9 / (System.nanoTime() - startNanos);
    }

    private static byte[] block(int number) {
        byte[] block = new byte[BLOCK_BYTES];
        new SplittableRandom(number).nextBytes(block);
        return block;
    }

    private static BooleanSupplier after(int seconds) {
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
        return () -> System.nanoTime() - end > 0;
    }

    /** Of one writer that waits for each answer, in milliseconds and in order of size. */
    private static List<Double> latencies(SharedMap<Long, Long> map, BooleanSupplier done) {
        List<Double> millis = new ArrayList<>();
        do {
            long start = System.nanoTime();
            map.set(millis.size() % 1000L, start);
            millis.add((System.nanoTime() - start) / 1e6);
        } while (!done.getAsBoolean());
        Collections.sort(millis);
        return millis;
    }

    private void show(String name, List<Double> sortedMillis) {
        report.figure(name, "p50", "ms", sortedMillis.get(sortedMillis.size() / 2));
        report.figure(name, "p99", "ms", sortedMillis.get(sortedMillis.size() * 99 / 100));
    }

    private static double megabytesIn(Path directory) {
        return Arrays.stream(requireNonNull(directory.toFile().listFiles()))
                        .mapToLong(File::length)
                        .sum()
                / 1e6;
    }
}

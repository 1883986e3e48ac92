package dev.plait.benchmarks.internal.block;

import dev.plait.block.VolumeClient;
import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.device.RingDevice;
import dev.plait.codec.internal.io.Ring.Operation;
import io.netty.buffer.ByteBuf;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import lombok.RequiredArgsConstructor;

/** Median times of reading one random block, one at a time, in microseconds. Each follows as many reads to warm up. */
@RequiredArgsConstructor
final class Latencies {
    private static final int REQUEST_BYTES = 30;
    private static final int REPLY_BYTES = 13 + Blocks.SIZE;

    private final int count;
    private final long blocks;
    private final SplittableRandom random = new SplittableRandom(1);

    private interface Step {
        void run() throws IOException;
    }

    double device(Path file, boolean direct) throws IOException {
        ByteBuf block = Blocks.allocate(1);
        try (RingDevice device = new RingDevice(file, direct)) {
            return median(() -> device.run(Operation.READ, random.nextLong(blocks), 1, block)
                    .check());
        } finally {
            block.release();
        }
    }

    /** Two threads and blocking sockets, with messages of the native protocol's sizes. */
    double echo() throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket near = new Socket(listener.getInetAddress(), listener.getLocalPort());
                Socket far = listener.accept()) {
            near.setTcpNoDelay(true);
            far.setTcpNoDelay(true);
            new Thread(() -> answer(far)).start();
            byte[] bytes = new byte[REPLY_BYTES];
            return median(() -> {
                near.getOutputStream().write(bytes, 0, REQUEST_BYTES);
                if (near.getInputStream().readNBytes(bytes, 0, REPLY_BYTES) < REPLY_BYTES) {
                    throw new EOFException();
                }
            });
        }
    }

    private void answer(Socket far) {
        byte[] bytes = new byte[REPLY_BYTES];
        try {
            for (int i = 0; i < 2 * count && far.getInputStream().readNBytes(bytes, 0, REQUEST_BYTES) > 0; i++) {
                far.getOutputStream().write(bytes);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The caller waits for each future, so a read passes between its thread and the client's twice. */
    double joined(VolumeClient volume) throws IOException {
        return median(() -> read(volume).join());
    }

    /** Each read is made where the one before it completes. */
    double chained(VolumeClient volume) {
        long[] times = new long[2 * count];
        CompletableFuture<Double> result = new CompletableFuture<>();
        chain(volume, times, 0, result);
        return result.join();
    }

    private void chain(VolumeClient volume, long[] times, int index, CompletableFuture<Double> result) {
        long start = System.nanoTime();
        var unused = read(volume).whenComplete((bytes, failure) -> {
            times[index] = System.nanoTime() - start;
            if (failure != null) {
                result.completeExceptionally(failure);
            } else if (index + 1 == times.length) {
                result.complete(median(times));
            } else {
                chain(volume, times, index + 1, result);
            }
        });
    }

    private CompletableFuture<byte[]> read(VolumeClient volume) {
        return volume.read(random.nextLong(blocks) * Blocks.SIZE, Blocks.SIZE);
    }

    private double median(Step step) throws IOException {
        long[] times = new long[2 * count];
        for (int i = 0; i < times.length; i++) {
            long start = System.nanoTime();
            step.run();
            times[i] = System.nanoTime() - start;
        }
        return median(times);
    }

    private double median(long[] times) {
        Arrays.sort(times, count, times.length);
        return times[count + count / 2] / 1000.0;
    }
}

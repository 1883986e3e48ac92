package dev.plait.block.internal.store;

import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.device.Device;
import dev.plait.block.internal.device.Loop;
import dev.plait.block.internal.device.Status;
import dev.plait.codec.internal.io.Ring.Operation;
import io.netty.buffer.ByteBuf;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import lombok.AccessLevel;
import lombok.RequiredArgsConstructor;

/** Measures a device: random reads of one block, 32 at a time, of free space that it has just written. */
@RequiredArgsConstructor(access = AccessLevel.PRIVATE)
public final class Probe {
    private static final int DEPTH = 32;
    private static final int EXTENTS = 32;
    private static final int TRIALS = 5;
    private static final long TRIAL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Loop loop;
    private final Device.Queue queue;
    private final long[] blocks;
    private final SplittableRandom random = new SplittableRandom(1);
    private long reads;

    /** It blocks. Returns nine tenths of the best trial's rate, since latency climbs steeply beyond that. */
    public static int ceiling(Pool pool, Loop loop, Device.Queue queue) {
        int[] extents = IntStream.range(0, EXTENTS)
                .map(i -> pool.allocate(false))
                .filter(extent -> extent >= 0)
                .toArray();
        ByteBuf noise = Blocks.allocate(Blocks.MAX_RUN);
        new SplittableRandom(1).longs(noise.capacity() / 8).forEach(noise.clear()::writeLong);
        LongStream.Builder written = LongStream.builder().add(0);
        for (int extent : extents) {
            for (long at = 0; at < pool.extentBlocks; at += Blocks.MAX_RUN) {
                long first = (long) extent * pool.extentBlocks + at;
                if (pool.device.run(Operation.WRITE, first, Blocks.MAX_RUN, noise) == Status.OK) {
                    LongStream.range(first, first + Blocks.MAX_RUN).forEach(written);
                }
            }
        }
        noise.release();
        long[] blocks = written.build().toArray();
        double best = IntStream.range(0, TRIALS)
                .mapToDouble(i -> new Probe(loop, queue, blocks).trial())
                .max()
                .orElseThrow();
        Arrays.stream(extents).forEach(pool::free);
        return (int) Math.max(1, 0.9 * best);
    }

    private double trial() {
        CompletableFuture<Double> rate = new CompletableFuture<>();
        loop.execute(() -> {
            long start = loop.nanoTime();
            Join all = new Join(status -> rate.complete(reads * 1e9 / (loop.nanoTime() - start)));
            for (int i = 0; i < DEPTH; i++) {
                read(Blocks.allocate(1), start + TRIAL_NANOS, all.part());
            }
            all.close();
        });
        return rate.join();
    }

    private void read(ByteBuf into, long until, Consumer<Status> done) {
        queue.submit(Operation.READ, blocks[random.nextInt(blocks.length)], 1, into, status -> {
            reads++;
            if (status == Status.OK && loop.nanoTime() < until) {
                read(into, until, done);
            } else {
                into.release();
                done.accept(status);
            }
        });
    }
}

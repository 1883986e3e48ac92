package dev.plait.block;

import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.device.Device;
import dev.plait.block.internal.device.RingDevice;
import dev.plait.block.internal.device.Status;
import dev.plait.block.internal.net.Sockets;
import dev.plait.codec.internal.io.Ring.Operation;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.EventLoopGroup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** What every device must do. It needs no JUnit, so that a guest can run it on an NVMe namespace. */
final class DeviceSuite {
    private DeviceSuite() {}

    public static void main(String[] args) throws Exception {
        check(() -> new RingDevice(Path.of(args[0]), true), Long.parseLong(args[1]));
        System.out.println("The device works.");
    }

    static void check(Callable<Device.Real> opener, long blocks) throws Exception {
        // More than a ring holds, of every length, up to the device's last block.
        List<long[]> runs = new ArrayList<>();
        for (long end = blocks; runs.size() < 300; end -= Blocks.MAX_RUN) {
            int count = runs.size() < Blocks.MAX_RUN ? runs.size() + 1 : 1;
            runs.add(new long[] {end - count, count});
        }
        EventLoopGroup loops = Sockets.loops(1, "test");
        try (Device.Real device = opener.call()) {
            try {
                expect(device.blocks() == blocks, "It has " + device.blocks() + " blocks");
                expectLocked(opener);
                Device.Queue queue = device.queue(loops.next());
                transfer(loops, queue, Operation.WRITE, runs);
                CompletableFuture<Status> synced = new CompletableFuture<>();
                loops.execute(() -> queue.submit(Operation.SYNC, 0, 0, null, synced::complete));
                synced.join().check();
                transfer(loops, queue, Operation.READ, runs);
            } finally {
                loops.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly();
            }
        }
        try (Device.Real device = opener.call()) {
            device.run(Operation.RELEASE, blocks - Blocks.MAX_RUN, Blocks.MAX_RUN - 1, null)
                    .check();
            ByteBuf last = Blocks.zeroed(1);
            device.run(Operation.READ, blocks - 1, 1, last).check();
            expect(last.equals(content(runs.get(0))), "The last block has not lasted");
            last.release();
        }
    }

    private static void expectLocked(Callable<Device.Real> opener) throws Exception {
        try (Device.Real second = opener.call()) {
            expect(false, "It can be opened twice");
        } catch (IOException e) {
            expect(e.getMessage().contains("Another gateway"), e.getMessage());
        }
    }

    private static void transfer(EventLoopGroup loops, Device.Queue queue, Operation operation, List<long[]> runs) {
        List<ByteBuf> buffers =
                runs.stream().map(run -> Blocks.zeroed((int) run[1])).toList();
        List<CompletableFuture<Status>> results = Stream.generate(CompletableFuture<Status>::new)
                .limit(runs.size())
                .toList();
        loops.execute(() -> {
            for (int i = 0; i < runs.size(); i++) {
                if (operation == Operation.WRITE) {
                    buffers.get(i).clear().writeBytes(content(runs.get(i)));
                }
                queue.submit(operation, runs.get(i)[0], (int) runs.get(i)[1], buffers.get(i), results.get(i)::complete);
            }
        });
        for (int i = 0; i < runs.size(); i++) {
            results.get(i).join().check();
            expect(buffers.get(i).equals(content(runs.get(i))), "Other bytes are at block " + runs.get(i)[0]);
            buffers.get(i).release();
        }
    }

    private static ByteBuf content(long[] run) {
        byte[] bytes = new byte[(int) run[1] * Blocks.SIZE];
        new SplittableRandom(run[0]).nextBytes(bytes);
        return Unpooled.wrappedBuffer(bytes);
    }

    private static void expect(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise);
        }
    }
}

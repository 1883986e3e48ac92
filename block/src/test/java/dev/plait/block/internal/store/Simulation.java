package dev.plait.block.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.device.Device;
import dev.plait.block.internal.device.Loop;
import dev.plait.block.internal.device.Status;
import dev.plait.codec.internal.io.Ring.Operation;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A loop, a clock and a device, all driven by one seed. Operations overtake each other, and a power cut tears sectors. */
public final class Simulation implements Loop, Device, Device.Queue {
    final Random random;
    private final long blocks;
    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));
    private final Map<Long, byte[]> durable = new HashMap<>();
    final Map<Long, byte[]> visible = new HashMap<>();
    private final List<Write> unsynced = new ArrayList<>();
    private long now;
    private long order;
    boolean failsSyncs;
    boolean isFull;

    private record Event(long at, long order, Runnable task) {}

    private static final class Write {
        long block;
        byte[] bytes;
        long endedAt = Long.MAX_VALUE;
    }

    public Simulation(long seed, long blocks) {
        random = new Random(seed);
        this.blocks = blocks;
    }

    @Override
    public void execute(Runnable task) {
        later(0, task);
    }

    @Override
    public void later(long delayNanos, Runnable task) {
        events.add(new Event(now + delayNanos, order++, task));
    }

    @Override
    public long nanoTime() {
        return now;
    }

    public void pass(long nanos) {
        long end = now + nanos;
        while (!events.isEmpty() && events.peek().at <= end) {
            step();
        }
        now = end;
    }

    void step() {
        Event next = events.remove();
        now = next.at;
        next.task.run();
    }

    void runUntil(BooleanSupplier done) {
        long deadline = now + 60_000_000_000L;
        while (!done.getAsBoolean()) {
            assertThat(now).as("the time at which it is still waiting").isLessThan(deadline);
            step();
        }
    }

    <T> T await(Consumer<Consumer<T>> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        work.accept(result::complete);
        runUntil(result::isDone);
        return result.join();
    }

    /** The process dies, and the cache lives on. */
    void kill() {
        events.clear();
        unsynced.removeIf(write -> write.endedAt == Long.MAX_VALUE);
    }

    void cutPower() {
        events.clear();
        for (Write write : unsynced) {
            int fate = random.nextInt(3);
            byte[] block =
                    durable.getOrDefault(write.block, new byte[Blocks.SIZE]).clone();
            for (int at = 0; at < Blocks.SIZE; at += 16) {
                if (fate == 0 || (fate == 1 && random.nextBoolean())) {
                    System.arraycopy(write.bytes, at, block, at, 16);
                }
            }
            durable.put(write.block, block);
        }
        unsynced.clear();
        visible.clear();
        visible.putAll(durable);
    }

    @Override
    public long blocks() {
        return blocks;
    }

    @Override
    public Status run(Operation operation, long block, int count, ByteBuf buffer) {
        return begin(operation, block, count, buffer).get();
    }

    @Override
    public void submit(Operation operation, long block, int count, ByteBuf buffer, Consumer<Status> done) {
        Supplier<Status> end = begin(operation, block, count, buffer);
        later(1 + random.nextInt(random.nextInt(20) == 0 ? 3_000_000 : 100_000), () -> done.accept(end.get()));
    }

    private Supplier<Status> begin(Operation operation, long first, int count, ByteBuf buffer) {
        assertThat(first >= 0 && first + count <= blocks && count <= Blocks.MAX_RUN)
                .isTrue();
        long begun = order++;
        if (operation == Operation.SYNC) {
            return () -> sync(begun);
        }
        if (operation == Operation.READ) {
            return () -> {
                for (int i = 0; i < count; i++) {
                    buffer.setBytes(i * Blocks.SIZE, visible.getOrDefault(first + i, new byte[Blocks.SIZE]));
                }
                return Status.OK;
            };
        }
        if (isFull) {
            return () -> Status.NO_SPACE;
        }
        List<Write> writes = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Write write = new Write();
            write.block = first + i;
            write.bytes =
                    buffer == null ? new byte[Blocks.SIZE] : ByteBufUtil.getBytes(buffer, i * Blocks.SIZE, Blocks.SIZE);
            writes.add(write);
        }
        unsynced.addAll(writes);
        return () -> {
            for (Write write : writes) {
                write.endedAt = order++;
                visible.put(write.block, write.bytes);
            }
            return Status.OK;
        };
    }

    private Status sync(long begun) {
        if (failsSyncs) {
            return Status.IO;
        }
        unsynced.stream()
                .filter(write -> write.endedAt < begun)
                .forEach(write -> durable.put(write.block, write.bytes));
        unsynced.removeIf(write -> write.endedAt < begun);
        return Status.OK;
    }

    @Override
    public void close() {}
}

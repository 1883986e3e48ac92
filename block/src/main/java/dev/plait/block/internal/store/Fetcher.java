package dev.plait.block.internal.store;

import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.device.Status;
import io.netty.buffer.ByteBuf;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Reads the bytes of slots, in as few operations as their locations allow. It checks nothing. */
@RequiredArgsConstructor
final class Fetcher {
    private final Medium medium;
    private final Extents extents;

    /** Fills the buffer from index 0, with zeroes for a null. If all are null, it calls back at once. */
    void fetch(@Nullable Slot[] slots, ByteBuf into, Consumer<Status> done) {
        Join join = new Join(done);
        for (int first = 0, count; first < slots.length; first += count) {
            Slot slot = slots[first];
            count = 1;
            if (slot == null) {
                into.setZero(first * Blocks.SIZE, Blocks.SIZE);
                continue;
            }
            long room = Math.min(medium.maxRun(), extents.size - slot.location() % extents.size);
            while (count < room && first + count < slots.length && follows(slot, count, slots[first + count])) {
                count++;
            }
            Extents.Extent extent = extents.at(slot.location());
            extents.read(extent, 1);
            Consumer<Status> part = join.part();
            ByteBuf run = count == slots.length ? into : into.slice(first * Blocks.SIZE, count * Blocks.SIZE);
            medium.read(slot.location(), slot.address(), run, status -> {
                extents.read(extent, -1);
                part.accept(status);
            });
        }
        join.close();
    }

    private static boolean follows(Slot first, int distance, @Nullable Slot next) {
        return next != null && next.location() == first.location() + distance && next.address() == first.address();
    }
}

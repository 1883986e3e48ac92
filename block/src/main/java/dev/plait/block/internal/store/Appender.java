package dev.plait.block.internal.store;

import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.device.Loop;
import dev.plait.block.internal.device.Status;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Fills extents front to back. All that arrives in one turn goes to the medium together, whatever blocks it is for. */
@RequiredArgsConstructor
final class Appender {
    private static final long RETRY_NANOS = 1_000_000;
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(20);

    private final Loop loop;
    private final Medium medium;
    private final Extents extents;
    private final boolean forCompaction;

    /** Asked when there is no space: whether waiting may help. */
    private final BooleanSupplier mayGetSpace;

    private final ArrayDeque<Append> waiting = new ArrayDeque<>();
    private Extents.@Nullable Extent open;
    private int filled;
    private boolean due;

    /** Hears where each block has gone. The extents are held only during the call. */
    interface Placed {
        void accept(Status status, long[] locations, long[] addresses);
    }

    @RequiredArgsConstructor
    private static final class Append {
        final ByteBuf data;
        final long[] locations;
        final long[] addresses;
        final long since;
        final Placed done;
        final List<Extents.Extent> held = new ArrayList<>(1);
        int sent;
        int unfinishedParts = 1;
        Status status = Status.OK;
    }

    private record Part(Append append, int first, int count) {}

    /** The data is whole blocks from index 0, and must stay until the callback. */
    void append(ByteBuf data, int blocks, Placed done) {
        waiting.add(new Append(data, new long[blocks], new long[blocks], loop.nanoTime(), done));
        if (!due) {
            due = true;
            loop.execute(this::drain);
        }
    }

    private void drain() {
        while (!waiting.isEmpty()) {
            Extents.Extent extent = open == null ? openNext() : open;
            if (extent != null) {
                writeRun(extent);
            } else if (mayGetSpace.getAsBoolean() && loop.nanoTime() - waiting.element().since < PATIENCE_NANOS) {
                loop.later(RETRY_NANOS, this::drain);
                return;
            } else {
                finishPart(waiting.remove(), Status.NO_SPACE);
            }
        }
        due = false;
    }

    private Extents.@Nullable Extent openNext() {
        int number = medium.allocate(forCompaction);
        if (number >= 0) {
            open = extents.add(number);
            filled = 0;
            extents.hold(open, 1);
        }
        return open;
    }

    private void writeRun(Extents.Extent extent) {
        long location = (long) extent.number * extents.size + filled;
        int room = Math.min(medium.maxRun(), extents.size - filled);
        List<Part> parts = new ArrayList<>();
        int blocks = 0;
        while (blocks < room && !waiting.isEmpty()) {
            Append append = waiting.element();
            int count = Math.min(room - blocks, append.locations.length - append.sent);
            parts.add(new Part(append, append.sent, count));
            for (int i = 0; i < count; i++) {
                append.locations[append.sent++] = location + blocks++;
            }
            append.held.add(extent);
            extents.hold(extent, 1);
            if (append.sent == append.locations.length) {
                waiting.remove();
            } else {
                append.unfinishedParts++;
            }
        }
        ByteBuf run = Blocks.allocate(blocks).clear();
        parts.forEach(part -> run.writeBytes(part.append.data, part.first * Blocks.SIZE, part.count * Blocks.SIZE));
        filled += blocks;
        if (filled == extents.size) {
            seal();
        }
        medium.write(location, run, (status, address) -> {
            run.release();
            for (Part part : parts) {
                Arrays.fill(part.append.addresses, part.first, part.first + part.count, address);
                finishPart(part.append, status);
            }
        });
    }

    private void finishPart(Append append, Status status) {
        append.status = append.status.and(status);
        if (--append.unfinishedParts == 0) {
            append.done.accept(append.status, append.locations, append.addresses);
            append.held.forEach(extent -> extents.hold(extent, -1));
        }
    }

    /** Gives up the rest of the open extent, if there is one. */
    private void seal() {
        if (open != null) {
            extents.hold(open, -1);
            open = null;
        }
    }

    /** Lets go of the open extent if all that was written to it has died. */
    void sealIfDead() {
        if (open != null && waiting.isEmpty() && extents.isDead(open)) {
            seal();
        }
    }
}

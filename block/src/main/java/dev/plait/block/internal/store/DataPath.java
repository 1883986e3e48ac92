package dev.plait.block.internal.store;

import static java.util.Objects.requireNonNull;

import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.device.Loop;
import dev.plait.block.internal.device.Status;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.BitSet;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/** Carries out requests. No two that change the same block run at once. */
@Slf4j
@RequiredArgsConstructor
final class DataPath {
    private static final int FILL_BYTES = 1 << 20;
    private static final int MAP_REGIONS = 4096;
    private static final int MAP_RUNS = 16384;

    private final long family;
    private final Loop loop;
    private final Tree tree;
    private final Fetcher fetcher;
    private final Appender appender;

    /** Null if the volume has been removed, or ends before that byte. Either can happen while a request runs. */
    private @Nullable Layer head(long volume, long endExclusive) {
        Shape.Head head = tree.shape().heads().get(volume);
        return head == null || endExclusive > head.sizeBytes() ? null : tree.layer(head.layer());
    }

    void run(Request request, Consumer<Status> done) {
        long end = request.offset + request.length;
        Layer head = request.offset < 0 || end < 0 ? null : head(request.volume, end);
        if (head == null || request.length == 0) {
            done.accept(head == null ? Status.OUT_OF_RANGE : Status.OK);
            return;
        }
        switch (request.kind) {
            case READ -> read(request, head, done);
            case WRITE -> write(request.volume, request.offset, request.data, request.metadata, done);
            case DISCARD, FILL -> zero(request, request.offset, done);
            case SWAP -> swap(request, head, done);
            case MAP -> {
                request.result = map(head, request.offset, end);
                done.accept(Status.OK);
            }
            case FLUSH -> throw new IllegalArgumentException("A flush is the journal's.");
        }
    }

    private void read(Request request, Layer head, Consumer<Status> done) {
        ByteBuf blocks = Blocks.allocate((int) (request.endBlock() - request.firstBlock()));
        load(head, request.firstBlock(), blocks, request.metadata, status -> {
            int skipped = (int) (request.offset % Blocks.SIZE);
            request.result = blocks.setIndex(skipped, skipped + (int) request.length);
            done.accept(status);
        });
    }

    /** Fills a buffer with blocks of a volume, and checks them. */
    private void load(Layer head, long first, ByteBuf into, long @Nullable [] metadata, Consumer<Status> done) {
        @Nullable Slot[] slots = new Slot[into.capacity() / Blocks.SIZE];
        for (int i = 0; i < slots.length; i++) {
            slots[i] = tree.find(head, first + i);
        }
        fetcher.fetch(slots, into, status -> {
            for (int i = 0; status == Status.OK && i < slots.length; i++) {
                Slot slot = slots[i];
                if (slot != null && slot.checksum() != checksum(first + i, into, i)) {
                    log.error(
                            "Block {} of a volume of family {} is damaged, at location {}. Writing it anew mends it.",
                            first + i,
                            family,
                            slot.location());
                    done.accept(Status.IO);
                    return;
                }
                if (metadata != null) {
                    metadata[i] = slot == null ? 0 : slot.metadata();
                }
            }
            done.accept(status);
        });
    }

    private int checksum(long block, ByteBuf blocks, int index) {
        return Blocks.checksum(family, block, blocks, index * Blocks.SIZE, Blocks.SIZE);
    }

    private void write(long volume, long offset, ByteBuf data, long @Nullable [] metadata, Consumer<Status> done) {
        long end = offset + data.readableBytes();
        long first = offset / Blocks.SIZE;
        int count = (int) (Blocks.covering(end) - first);
        if (data.readableBytes() == count * Blocks.SIZE) {
            store(volume, first, end, data, metadata, done);
            return;
        }
        Layer head = requireNonNull(head(volume, end));
        ByteBuf whole = Blocks.allocate(count);
        Consumer<Status> release = status -> {
            whole.release();
            done.accept(status);
        };
        Join edges = new Join(status -> {
            if (status == Status.OK) {
                whole.setBytes((int) (offset % Blocks.SIZE), data, 0, data.readableBytes());
                store(volume, first, end, whole, null, release);
            } else {
                release.accept(status);
            }
        });
        if (offset % Blocks.SIZE != 0 || count == 1) {
            load(head, first, whole.slice(0, Blocks.SIZE), null, edges.part());
        }
        if (end % Blocks.SIZE != 0 && count > 1) {
            load(head, first + count - 1, whole.slice((count - 1) * Blocks.SIZE, Blocks.SIZE), null, edges.part());
        }
        edges.close();
    }

    /** The blocks enter the tree in one turn, and so the journal in one commit. */
    private void store(
            long volume, long first, long end, ByteBuf blocks, long @Nullable [] metadata, Consumer<Status> done) {
        appender.append(blocks, blocks.readableBytes() / Blocks.SIZE, (status, locations, addresses) -> {
            Layer head = head(volume, end);
            for (int i = 0; status == Status.OK && head != null && i < locations.length; i++) {
                long own = metadata == null ? 0 : metadata[i];
                tree.put(head, first + i, new Slot(locations[i], addresses[i], checksum(first + i, blocks, i), own));
            }
            done.accept(head == null ? Status.OUT_OF_RANGE : status);
        });
    }

    private void swap(Request request, Layer head, Consumer<Status> done) {
        ByteBuf present = Blocks.allocate(1);
        load(head, request.firstBlock(), present, null, status -> {
            boolean expected = ByteBufUtil.equals(present, 0, request.data, 0, Blocks.SIZE);
            present.release();
            if (status == Status.OK && expected) {
                ByteBuf next = request.data.slice(Blocks.SIZE, Blocks.SIZE);
                store(request.volume, request.firstBlock(), request.offset + Blocks.SIZE, next, request.metadata, done);
            } else {
                done.accept(status.and(Status.MISMATCH));
            }
        });
    }

    /** Takes one step a turn, however long the range is. */
    private void zero(Request request, long from, Consumer<Status> done) {
        long end = request.offset + request.length;
        Layer head = head(request.volume, end);
        if (head == null) {
            done.accept(Status.OUT_OF_RANGE);
            return;
        }
        boolean discards = request.kind == Request.Kind.DISCARD;
        boolean whole = from % Blocks.SIZE == 0 && end - from >= Blocks.SIZE;
        int step = discards ? Blocks.SIZE : FILL_BYTES;
        long to = discards && whole
                ? tree.discardSome(head, from / Blocks.SIZE, end / Blocks.SIZE) * Blocks.SIZE
                : Math.min(end, from - from % step + step);
        Consumer<Status> next = status -> {
            if (status != Status.OK || to == end) {
                done.accept(status);
            } else {
                loop.later(0, () -> zero(request, to, done));
            }
        };
        if (discards && (whole || tree.find(head, from / Blocks.SIZE) == null)) {
            next.accept(Status.OK);
        } else {
            write(request.volume, from, Unpooled.wrappedBuffer(new byte[(int) (to - from)]), null, next);
        }
    }

    /** It may stop before the end, but covers at least a byte. */
    private static ByteBuf map(Layer head, long offset, long requestedEnd) {
        long end = Math.min(requestedEnd, offset - offset % Blocks.SIZE + (1L << 32) - Blocks.SIZE);
        ByteBuf runs = Unpooled.buffer();
        long at = offset;
        for (int regions = 0; at < end && regions < MAP_REGIONS && runs.readableBytes() < 8 * MAP_RUNS; regions++) {
            long start = Math.min(head.nextRegion(at / Blocks.SIZE), Blocks.covering(end));
            at = addRun(runs, at, Math.min(end, start * Blocks.SIZE), false);
            BitSet visible = head.visible(start);
            while (at < end && at / Blocks.SIZE < start + Region.BLOCKS) {
                int index = (int) (at / Blocks.SIZE - start);
                boolean data = visible.get(index);
                int next = data ? visible.nextClearBit(index) : visible.nextSetBit(index);
                at = addRun(runs, at, Math.min(end, (start + (next < 0 ? Region.BLOCKS : next)) * Blocks.SIZE), data);
            }
        }
        return runs;
    }

    private static long addRun(ByteBuf runs, long from, long to, boolean data) {
        if (to <= from) {
            return from;
        }
        int last = runs.writerIndex() - 8;
        int flag = data ? 1 : 0;
        if (last >= 0 && runs.getInt(last + 4) == flag) {
            runs.setInt(last, runs.getInt(last) + (int) (to - from));
        } else {
            runs.writeInt((int) (to - from)).writeInt(flag);
        }
        return to;
    }
}

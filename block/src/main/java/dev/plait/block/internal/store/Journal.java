package dev.plait.block.internal.store;

import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.device.Loop;
import dev.plait.block.internal.device.Status;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;

/**
 * Commits a tree's records, one batch at a time, and keeps the journal short with checkpoints. A flush that arrives during
 * a commit shares the next one.
 */
@RequiredArgsConstructor
final class Journal {
    /** With this much uncommitted, a commit starts and upkeep rests. */
    private static final int BATCH_BYTES = 4 << 20;

    private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final int EMPTIED_BLOCKS = 1 << 15;

    private final Loop loop;
    private final Medium medium;
    private final Tree tree;
    private final Extents extents;

    /** Hears the end of every commit, before those who wait for it. */
    private final Consumer<Status> observer;

    private List<Consumer<Status>> waiting = new ArrayList<>();
    private boolean committing;
    private boolean freeing;
    private long lastCommit;

    /** Whether the last commit found no space. */
    private boolean stuck;

    /** Whether the uncommitted records open a checkpoint, and whether they close one. */
    private boolean opens;

    private boolean closes;

    /** The layer and block from which the checkpoint goes on, or 0 if none is being written. */
    private int nextLayer;

    private long nextBlock;

    /** What the last checkpoint left. Holes and shapes can make that more than the live blocks explain. */
    private long settledBytes;

    void flush(Consumer<Status> done) {
        waiting.add(done);
        commit();
    }

    boolean isIdle() {
        return !committing;
    }

    boolean isFreeing() {
        return !stuck && (freeing || !extents.emptied.isEmpty());
    }

    boolean isBehind() {
        return tree.records.readableBytes() >= BATCH_BYTES;
    }

    /** Then writers have to wait. */
    boolean isFarBehind() {
        return tree.records.readableBytes() >= 8 * BATCH_BYTES;
    }

    boolean isStuck() {
        return stuck;
    }

    void commitIfDue() {
        boolean hasWork = tree.records.isReadable() || !extents.emptied.isEmpty() || closes;
        if (committing || !hasWork) {
            return;
        }
        boolean urgent = isBehind()
                || (long) extents.emptied.size() * extents.size >= Math.max(EMPTIED_BLOCKS, extents.liveBlocks / 4)
                || (!extents.emptied.isEmpty() && medium.isShort());
        if ((urgent && !stuck) || loop.nanoTime() - lastCommit > INTERVAL_NANOS) {
            commit();
        }
    }

    private void commit() {
        if (committing) {
            return;
        }
        committing = true;
        List<Consumer<Status>> flushes = waiting;
        waiting = new ArrayList<>();
        if (!tree.records.isReadable() && !closes) {
            List<Integer> emptied = takeEmptied();
            loop.execute(() -> end(Status.OK, flushes, emptied));
            return;
        }
        // Each commit takes space, so a client that flushes all the time must not outrun the checkpoint.
        if (isCheckpointing()) {
            checkpointSome();
        }
        List<Integer> emptied = takeEmptied();
        ByteBuf batch = Unpooled.copiedBuffer(tree.records);
        tree.records.clear();
        Shape shape = tree.shape();
        boolean opening = opens;
        boolean closing = closes;
        opens = false;
        closes = false;
        medium.commit(batch, opening, closing, status -> {
            if (status == Status.NO_SPACE) {
                byte[] later = ByteBufUtil.getBytes(tree.records);
                tree.records.clear().writeBytes(batch, 0, batch.writerIndex()).writeBytes(later);
                opens = opening;
                closes |= closing;
            } else if (closing) {
                settledBytes = medium.journalBytes();
            } else if (!closes && !isCheckpointing() && isTooLong()) {
                openCheckpoint(shape);
            }
            end(status, flushes, emptied);
        });
    }

    private List<Integer> takeEmptied() {
        List<Integer> emptied = List.copyOf(extents.emptied);
        extents.emptied.clear();
        freeing = !emptied.isEmpty();
        return emptied;
    }

    private void end(Status status, List<Consumer<Status>> flushes, List<Integer> emptied) {
        committing = false;
        freeing = false;
        stuck = status != Status.OK;
        lastCommit = loop.nanoTime();
        emptied.forEach(stuck ? extents.emptied::add : medium::free);
        if (stuck && status != Status.NO_SPACE) {
            flushes.addAll(waiting);
            waiting.clear();
        }
        observer.accept(status);
        flushes.forEach(flush -> flush.accept(status));
        if (!waiting.isEmpty()) {
            commit();
        }
    }

    private boolean isTooLong() {
        long needed = Math.max(settledBytes / 2, extents.liveBlocks * Records.PUT_BYTES);
        return medium.journalBytes() > 2 * needed + 2L * extents.size * Blocks.SIZE;
    }

    /** A replay that starts here must first meet the shape that the uncommitted records start from. */
    private void openCheckpoint(Shape committed) {
        byte[] later = ByteBufUtil.getBytes(tree.records);
        Records.shape(tree.records.clear(), committed);
        tree.records.writeBytes(later);
        opens = true;
        nextLayer = 1;
        nextBlock = 0;
    }

    boolean isCheckpointing() {
        return nextLayer != 0;
    }

    /** Restates a region's worth of blocks, or ends the checkpoint. */
    void checkpointSome() {
        int enough = tree.records.readableBytes() + Region.BLOCKS * Records.PUT_BYTES;
        while (isCheckpointing() && tree.records.readableBytes() < enough) {
            Map.Entry<Integer, Layer> layer = tree.layers().ceilingEntry(nextLayer);
            if (layer == null) {
                nextLayer = 0;
                closes = true;
                return;
            }
            Map.Entry<Long, Region> region =
                    layer.getValue().regions.ceilingEntry(layer.getKey() == nextLayer ? nextBlock : 0);
            if (region != null) {
                tree.restate(layer.getValue(), region.getKey(), region.getValue());
            }
            nextLayer = region == null ? layer.getKey() + 1 : layer.getKey();
            nextBlock = region == null ? 0 : region.getKey() + Region.BLOCKS;
        }
    }
}

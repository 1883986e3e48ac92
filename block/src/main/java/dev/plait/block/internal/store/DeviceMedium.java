package dev.plait.block.internal.store;

import static java.util.Objects.requireNonNull;

import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.device.Device;
import dev.plait.block.internal.device.Loop;
import dev.plait.block.internal.device.Status;
import dev.plait.codec.internal.io.Ring.Operation;
import dev.plait.runtime.PlaitException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A local family's share of a {@link Pool}. Its journal is a chain of frames, one block each, in extents of its own.
 *
 * <pre>
 * checksum:4 next:8 length:2 endsCommit:1 records      the checksum starts from that of the frame before
 * </pre>
 *
 * A commit writes frames, syncs, writes the first copy of the {@link Root}, syncs, and writes the second. So all that a root
 * leads to was durable before it, and recovery never has to guess:
 *
 * <pre>
 * one copy is torn, damaged or older    the other holds
 * a frame fails its checksum            damage, never a torn write: the family is refused
 * a block fails its checksum            damage: reading it is an error
 * </pre>
 */
public final class DeviceMedium implements Medium {
    private static final int HEADER_BYTES = 15;
    private static final int PAYLOAD_BYTES = Blocks.SIZE - HEADER_BYTES;

    private final Pool pool;
    private final Loop loop;
    private final Device.Queue queue;
    private Root root;

    private final ArrayDeque<Integer> journalExtents = new ArrayDeque<>();

    /** Where the next frame goes, or 0 before the first. */
    private long tail;

    /** The root as it will be once the checkpoint that is being written is whole. */
    private @Nullable Root checkpoint;

    private boolean reclaiming;

    DeviceMedium(Pool pool, Loop loop, Device.Queue queue, Root root) {
        this.pool = pool;
        this.loop = loop;
        this.queue = queue;
        this.root = root;
    }

    @Override
    public int extentBlocks() {
        return pool.extentBlocks;
    }

    @Override
    public int maxRun() {
        return Blocks.MAX_RUN;
    }

    @Override
    public void replay(Consumer<ByteBuf> commits) {
        ByteBuf records = Unpooled.buffer();
        ByteBuf run = Unpooled.EMPTY_BUFFER;
        int checksum = root.firstSeed();
        tail = root.first();
        for (long i = 0; i < root.frames(); i++) {
            if (!run.isReadable()) {
                run = pool.read(tail, (int) Math.min(maxRun(), extentBlocks() - tail % extentBlocks()));
            }
            ByteBuf frame = run.readSlice(Blocks.SIZE);
            checksum = checksumOf(frame, 0, checksum);
            if (frame.getInt(0) != checksum || (i == root.frames() - 1 && checksum != root.lastChecksum())) {
                throw new PlaitException("Its journal is damaged at block " + tail + " of the device.");
            }
            noteJournalExtent(tail);
            tail = frame.getLong(4);
            records.writeBytes(frame, HEADER_BYTES, frame.getUnsignedShort(12));
            if (frame.getBoolean(14)) {
                commits.accept(records);
                records.clear();
            }
        }
        if (tail != 0) {
            noteJournalExtent(tail);
        }
    }

    private void noteJournalExtent(long location) {
        int extent = (int) (location / extentBlocks());
        if (journalExtents.isEmpty() || journalExtents.getLast() != extent) {
            pool.claim(extent);
            journalExtents.add(extent);
        }
    }

    private int checksumOf(ByteBuf frames, int at, int seed) {
        return Blocks.checksum(pool.id ^ root.family(), seed, frames, at + 4, Blocks.SIZE - 4);
    }

    @Override
    public void keepOnly(Set<Integer> extents) {
        extents.forEach(pool::claim);
    }

    @Override
    public int allocate(boolean forCompaction) {
        return pool.allocate(forCompaction);
    }

    @Override
    public void free(int extent) {
        pool.free(extent);
    }

    @Override
    public boolean isShort() {
        return pool.isShort();
    }

    @Override
    public void setReclaiming(boolean now) {
        if (now != reclaiming) {
            reclaiming = now;
            pool.reclaiming.addAndGet(now ? 1 : -1);
        }
    }

    @Override
    public boolean isAnyReclaiming() {
        return pool.reclaiming.get() > 0;
    }

    /** The device is locked, and only its gateway can give a family away. */
    @Override
    public boolean isOwned() {
        return true;
    }

    @Override
    public void write(long location, ByteBuf blocks, Written done) {
        queue.submit(
                Operation.WRITE, location, blocks.capacity() / Blocks.SIZE, blocks, status -> done.accept(status, 0));
    }

    @Override
    public void read(long location, long address, ByteBuf blocks, Consumer<Status> done) {
        queue.submit(Operation.READ, location, blocks.capacity() / Blocks.SIZE, blocks, done);
    }

    @Override
    public void commit(ByteBuf records, boolean opens, boolean closes, Consumer<Status> done) {
        int frames = Math.max(1, (records.readableBytes() + PAYLOAD_BYTES - 1) / PAYLOAD_BYTES);
        List<Integer> taken = new ArrayList<>();
        Consumer<Status> giveUp = status -> {
            taken.forEach(pool::free);
            done.accept(status);
        };
        // One more than there are frames: the last has to say where the next will be.
        long[] places = new long[frames + 1];
        for (int i = 0; i <= frames; i++) {
            places[i] = i == 0 ? tail : places[i - 1] + 1;
            if (places[i] == 0 || (i > 0 && places[i] % extentBlocks() == 0)) {
                int extent = pool.take();
                if (extent < 0) {
                    loop.execute(() -> giveUp.accept(Status.NO_SPACE));
                    return;
                }
                taken.add(extent);
                places[i] = (long) extent * extentBlocks();
            }
        }
        ByteBuf blocks = Blocks.zeroed(frames);
        int last = frame(records, places, blocks);
        Root opened = opens ? startingAt(places[0]) : checkpoint;
        Root whole = root.frames() == 0 ? startingAt(places[0]) : closes ? requireNonNull(opened) : root;
        Root next = extended(whole, frames, last);
        Join written = new Join(status -> {
            blocks.release();
            if (status != Status.OK) {
                giveUp.accept(status);
                return;
            }
            publish(next, published -> {
                if (published == Status.OK) {
                    checkpoint = closes || opened == null ? null : extended(opened, frames, last);
                    advance(next, places[frames], taken);
                }
                done.accept(published);
            });
        });
        for (int first = 0, count; first < frames; first += count) {
            count = (int) Math.min(Math.min(maxRun(), frames - first), extentBlocks() - places[first] % extentBlocks());
            ByteBuf run = blocks.slice(first * Blocks.SIZE, count * Blocks.SIZE);
            queue.submit(Operation.WRITE, places[first], count, run, written.part());
        }
        written.close();
    }

    /** Cuts the records into frames, and returns the last one's checksum. */
    private int frame(ByteBuf records, long[] places, ByteBuf blocks) {
        int checksum = root.lastChecksum();
        for (int i = 0; i < places.length - 1; i++) {
            int at = i * Blocks.SIZE;
            int length = Math.min(PAYLOAD_BYTES, records.readableBytes() - i * PAYLOAD_BYTES);
            blocks.setLong(at + 4, places[i + 1]).setShort(at + 12, length).setBoolean(at + 14, i == places.length - 2);
            blocks.setBytes(at + HEADER_BYTES, records, i * PAYLOAD_BYTES, length);
            checksum = checksumOf(blocks, at, checksum);
            blocks.setInt(at, checksum);
        }
        return checksum;
    }

    private Root startingAt(long location) {
        return new Root(
                root.index(), root.family(), root.commits(), location, root.lastChecksum(), 0, root.lastChecksum());
    }

    private Root extended(Root from, int frames, int last) {
        return new Root(
                root.index(),
                root.family(),
                root.commits() + 1,
                from.first(),
                from.firstSeed(),
                from.frames() + frames,
                last);
    }

    private void publish(Root next, Consumer<Status> done) {
        ByteBuf block = Blocks.zeroed(1).setBytes(0, ByteBufUtil.getBytes(next.encode(pool.id)));
        int place = Pool.rootBlock(next.index());
        List<Consumer<Consumer<Status>>> steps = List.of(
                this::sync,
                then -> queue.submit(Operation.WRITE, place, 1, block, then),
                this::sync,
                then -> queue.submit(Operation.WRITE, place + 1, 1, block, then));
        inOrder(steps.iterator(), status -> {
            block.release();
            done.accept(status);
        });
    }

    private static void inOrder(Iterator<Consumer<Consumer<Status>>> steps, Consumer<Status> done) {
        steps.next().accept(status -> {
            if (status == Status.OK && steps.hasNext()) {
                inOrder(steps, done);
            } else {
                done.accept(status == Status.OK ? status : Status.IO);
            }
        });
    }

    private void sync(Consumer<Status> done) {
        var unused = pool.sync(ended -> queue.submit(Operation.SYNC, 0, 0, null, ended))
                .thenAcceptAsync(done, loop);
    }

    private void advance(Root next, long nextTail, List<Integer> taken) {
        root = next;
        tail = nextTail;
        journalExtents.addAll(taken);
        while (journalExtents.element() != root.first() / extentBlocks()) {
            pool.free(journalExtents.remove());
        }
    }

    @Override
    public long journalBytes() {
        return root.frames() * Blocks.SIZE;
    }

    /** Erases a family that has been closed, and frees its extents. It blocks. */
    public void erase(List<Integer> dataExtents) {
        pool.erase(root);
        journalExtents.forEach(pool::free);
        dataExtents.forEach(pool::free);
    }
}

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
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A device, as the local families share it. Loops meet here only for an extent, once in 128 blocks.
 *
 * <pre>
 * blocks 0 and 1    the label, twice: magic:8 format:4 extentBlocks:4 roots:4 id:8 store:8 blocks:8 checksum:4
 * then              two blocks for each {@link Root}
 * then              extents, of data or of a journal
 * </pre>
 *
 * Nothing says which extents are free. They are those that no journal accounts for, so every family is replayed before
 * any may write.
 */
public final class Pool {
    public static final int EXTENT_BLOCKS = 128;

    private static final long MAGIC = 0x506c616974566f6cL; // PlaitVol
    private static final int FORMAT = 1;
    private static final int LABEL_BYTES = 44;
    private static final int MAX_ROOTS = 4096;
    private static final int MIN_EXTENTS = 32;
    private static final int PROBED_BLOCKS = 256;

    final Device device;
    final int extentBlocks;
    public final long id;
    private final int roots;
    private final int extents;
    private final Map<Long, Root> found = new HashMap<>();
    private final BitSet usedRoots = new BitSet();
    private final BitSet used = new BitSet();

    /** Free extents whose space the file system or drive beneath has not been given back. */
    private final BitSet unreleased = new BitSet();

    private int lowestFree;
    private volatile int free;
    private volatile int families;
    final AtomicInteger reclaiming = new AtomicInteger();

    /** After a failed sync nothing is known of what the device holds. */
    private volatile boolean failed;

    private final Queue<CompletableFuture<Status>> syncs = new ConcurrentLinkedQueue<>();

    /**
     * Formats a blank device, and with {@code force} any that is not this store's.
     *
     * @param name for messages
     */
    public Pool(Device device, String name, long store, boolean force, int newExtentBlocks, long newId) {
        this.device = device;
        if (device.blocks() < (long) MIN_EXTENTS * newExtentBlocks) {
            throw new PlaitException(
                    name + " is too small. Give a device of at least " + MIN_EXTENTS * newExtentBlocks / 256 + " MiB.");
        }
        ByteBuf label = readLabel(0).or(() -> readLabel(1)).orElse(null);
        if (label == null || (force && label.getLong(28) != store)) {
            if (!force && !(isBlank(0) && isBlank(device.blocks() - PROBED_BLOCKS))) {
                throw new PlaitException(
                        name + " holds data that is not Plait's. Check the path, or add --force to erase it.");
            }
            int newRoots = (int) Math.min(MAX_ROOTS, device.blocks() / newExtentBlocks / 8);
            label = Unpooled.buffer()
                    .writeLong(MAGIC)
                    .writeInt(FORMAT)
                    .writeInt(newExtentBlocks)
                    .writeInt(newRoots);
            label.writeLong(newId).writeLong(store).writeLong(device.blocks());
            label.writeInt(Blocks.checksum(0, 0, label, 0, LABEL_BYTES));
            writeBoth(0, label);
        }
        if (label.getInt(8) != FORMAT) {
            throw new PlaitException(
                    name + " has format " + label.getInt(8) + ", and this Plait reads " + FORMAT + ". Upgrade Plait.");
        }
        if (label.getLong(28) != store) {
            throw new PlaitException(
                    name + " holds the volumes of another store. Check --url, or add --force to erase them.");
        }
        if (label.getLong(36) > device.blocks()) {
            throw new PlaitException(name + " is smaller than when it was formatted. Put the whole of it back.");
        }
        extentBlocks = label.getInt(12);
        roots = label.getInt(16);
        id = label.getLong(20);
        extents = (int) Math.min(Integer.MAX_VALUE, device.blocks() / extentBlocks);
        lowestFree = (rootBlock(roots) + extentBlocks - 1) / extentBlocks;
        used.set(0, lowestFree);
        free = extents - lowestFree;
        readRoots();
    }

    private Optional<ByteBuf> readLabel(int block) {
        ByteBuf label = read(block, 1);
        boolean sound =
                label.getLong(0) == MAGIC && label.getInt(LABEL_BYTES) == Blocks.checksum(0, 0, label, 0, LABEL_BYTES);
        return sound ? Optional.of(label) : Optional.empty();
    }

    /** Partition tables, file systems and RAID all leave their marks in the first or last MiB. */
    private boolean isBlank(long first) {
        return IntStream.range(0, PROBED_BLOCKS / Blocks.MAX_RUN)
                .allMatch(i ->
                        read(first + (long) i * Blocks.MAX_RUN, Blocks.MAX_RUN).forEachByte(b -> b == 0) < 0);
    }

    private void readRoots() {
        for (int index = 0; index < roots; index++) {
            ByteBuf copies = read(rootBlock(index), 2);
            Root root = Root.newer(Root.read(id, index, copies, 0), Root.read(id, index, copies, Blocks.SIZE));
            if (root != null) {
                if (!ByteBufUtil.equals(copies, 0, copies, Blocks.SIZE, Blocks.SIZE)) {
                    writeBoth(rootBlock(index), root.encode(id));
                }
                found.put(root.family(), root);
                usedRoots.set(index);
            }
        }
        families = found.size();
        // After kill -9 the roots may be in a cache alone, and extents are about to be reused on their word.
        sync();
    }

    static int rootBlock(int index) {
        return 2 + 2 * index;
    }

    /** It blocks, and returns a copy on the heap. */
    ByteBuf read(long block, int count) {
        ByteBuf blocks = Blocks.allocate(count);
        try {
            check(device.run(Operation.READ, block, count, blocks));
            return Unpooled.copiedBuffer(blocks);
        } finally {
            blocks.release();
        }
    }

    /** One after the other, so that a power cut leaves one whole. */
    private void writeBoth(long first, ByteBuf content) {
        ByteBuf block = Blocks.zeroed(1).setBytes(0, content, 0, content.writerIndex());
        try {
            // The sound copy may be either, so the other goes first.
            boolean firstIsRight = ByteBufUtil.equals(read(first, 1), block);
            for (int i = firstIsRight ? 1 : 0; i < 2; i++) {
                check(device.run(Operation.WRITE, first + i, 1, block));
                sync();
            }
        } finally {
            block.release();
        }
    }

    private void sync() {
        check(sync(ended -> ended.accept(device.run(Operation.SYNC, 0, 0, null)))
                .join());
    }

    /**
     * The kernel reports a lost write to one caller only, whichever family's it was. So a sync counts only once those that
     * ran beside it have succeeded too.
     */
    CompletableFuture<Status> sync(Consumer<Consumer<Status>> operation) {
        CompletableFuture<Status> own = new CompletableFuture<>();
        syncs.add(own);
        operation.accept(status -> {
            if (status != Status.OK) {
                failed = true;
            }
            own.complete(status);
            syncs.removeIf(CompletableFuture::isDone);
        });
        return own.thenCompose(status -> CompletableFuture.allOf(syncs.toArray(CompletableFuture<?>[]::new)))
                .thenApply(ended -> failed ? Status.IO : Status.OK);
    }

    private static void check(Status status) {
        if (status != Status.OK) {
            throw new PlaitException(status.message);
        }
    }

    /** The families that were on the device when it was opened, and have not been opened or erased since. */
    public synchronized Set<Long> unopened() {
        return new TreeSet<>(found.keySet());
    }

    /** The family's medium, which is empty if the device does not have it. */
    public synchronized DeviceMedium open(long family, Loop loop, Device.Queue queue) {
        Root root = found.remove(family);
        if (root == null) {
            int index = usedRoots.nextClearBit(0);
            if (index >= roots || spare() < 0) {
                throw new PlaitException(
                        "The gateway's device has no room for another volume. Remove one, or attach this one through another gateway.");
            }
            usedRoots.set(index);
            families++;
            root = Root.empty(index, family);
        }
        return new DeviceMedium(this, loop, queue, root);
    }

    /** Erases a family that has not been opened. It blocks. */
    public void erase(long family) {
        Root root;
        synchronized (this) {
            root = requireNonNull(found.remove(family));
        }
        erase(root);
    }

    void erase(Root root) {
        writeBoth(rootBlock(root.index()), Unpooled.EMPTY_BUFFER);
        synchronized (this) {
            usedRoots.clear(root.index());
            families--;
        }
    }

    /** What journals may need, so that discards and removals work on a full device. */
    private int journalReserve() {
        return extents / 24 + 2 + 4 * families;
    }

    /** How many extents writers may still take. */
    int spare() {
        return free - journalReserve() - Math.min(extents / 64, 256) - 2;
    }

    boolean isShort() {
        return spare() < Math.min(extents / 16, 1024);
    }

    int allocate(boolean forCompaction) {
        synchronized (this) {
            return (forCompaction ? free > journalReserve() : spare() > 0) ? take() : -1;
        }
    }

    /** The lowest, so that a file stays small. It is -1 if there is none. */
    synchronized int take() {
        if (free == 0) {
            return -1;
        }
        lowestFree = used.nextClearBit(lowestFree);
        claim(lowestFree);
        return lowestFree;
    }

    synchronized void claim(int extent) {
        if (extent < 0 || extent >= extents || used.get(extent)) {
            throw new PlaitException("Its journal names extent " + extent + ", which is not its own.");
        }
        used.set(extent);
        unreleased.clear(extent);
        free--;
    }

    synchronized void free(int extent) {
        giveBack(extent);
        unreleased.set(extent);
    }

    private synchronized void giveBack(int extent) {
        used.clear(extent);
        lowestFree = Math.min(lowestFree, extent);
        free++;
    }

    /** Changes whenever extents are taken or freed, almost surely. */
    public int freeExtents() {
        return free;
    }

    /** Gives one free extent's space back to what lies beneath, and returns whether there was one. It blocks. */
    public boolean releaseOne() {
        int extent;
        synchronized (this) {
            extent = unreleased.length() - 1;
            if (extent < 0 || spare() < 2) {
                return false;
            }
            claim(extent);
        }
        var unused = device.run(Operation.RELEASE, (long) extent * extentBlocks, extentBlocks, null);
        giveBack(extent);
        return true;
    }
}

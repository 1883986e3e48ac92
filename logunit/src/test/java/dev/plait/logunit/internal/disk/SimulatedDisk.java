package dev.plait.logunit.internal.disk;

import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.SyncFailedException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * A disk with a page cache, for one thread. A power loss keeps or undoes, by the seed, each unsynced sector, file size
 * and directory operation. What was opened or mounted before a crash is dead after it; the disk itself lives on.
 */
public final class SimulatedDisk implements Disk {
    private static final int SECTOR_BYTES = 512;

    private final Random random;
    private Map<String, Inode> names = new TreeMap<>();
    private final Map<String, Inode> durableNames = new TreeMap<>();
    private final List<Consumer<Map<String, Inode>>> unsyncedOperations = new ArrayList<>();
    private Mount mount = new Mount();
    private boolean failNextSync;
    private boolean full;
    private long capacityBytes = Long.MAX_VALUE;
    private long changesLeft = Long.MAX_VALUE;
    private long syncs;
    private long bytesRead;
    private long bytesWritten;

    public SimulatedDisk(long seed) {
        random = new Random(seed);
    }

    /** A power loss. */
    public void crash() {
        for (Consumer<Map<String, Inode>> operation : unsyncedOperations) {
            if (random.nextBoolean()) {
                operation.accept(durableNames);
            }
        }
        unsyncedOperations.clear();
        names = new TreeMap<>(durableNames);
        names.values().forEach(Inode::losePower);
        kill();
    }

    /** The death of the process alone: the page cache lives on, and is no more durable than it was. */
    public void kill() {
        mount = new Mount();
        changesLeft = Long.MAX_VALUE;
    }

    /** Lets so many more writes, syncs and directory operations through, then fails all until a crash or kill. */
    public void stopAfter(long changes) {
        changesLeft = changes;
    }

    public boolean stopped() {
        return changesLeft < 0;
    }

    /** As on Linux, the bytes of the failed sync stay readable and count as clean, so a power loss takes them. */
    public void failNextSync() {
        failNextSync = true;
    }

    /** Whether a crash or a failed sync is waiting to happen. */
    public boolean isArmed() {
        return failNextSync || changesLeft < Integer.MAX_VALUE;
    }

    /** Calls off the faults that have not happened yet, and makes room. */
    public void disarm() {
        failNextSync = false;
        full = false;
        capacityBytes = Long.MAX_VALUE;
        changesLeft = stopped() ? changesLeft : Long.MAX_VALUE;
    }

    /** While it is full no file is created or grows, whatever is deleted. */
    public void setFull(boolean full) {
        this.full = full;
    }

    /** Limits the sum of the files' sizes. */
    public void setCapacity(long bytes) {
        capacityBytes = bytes;
    }

    public void flipBit(String name, long position, int bit) {
        Inode inode = names.get(name);
        Objects.checkIndex(position, inode.size);
        inode.cached[(int) position] ^= (byte) (1 << bit);
        if (position < inode.durable.length) {
            inode.durable[(int) position] ^= (byte) (1 << bit);
        }
    }

    /** Makes reads fail, as on a bad sector, at the first place where each file holds these bytes. */
    public void spoilSectorOf(byte[] needle) {
        list().forEach(name -> names.get(name).badAt = indexOf(name, needle));
    }

    /** Flips a bit at the first place where each file holds these bytes, and returns how many files do. */
    public int flipBitIn(byte[] needle) {
        int files = 0;
        for (String name : list()) {
            int at = indexOf(name, needle);
            if (at >= 0) {
                flipBit(name, at + random.nextInt(needle.length), random.nextInt(8));
                files++;
            }
        }
        return files;
    }

    /** Where the file first holds these bytes, or -1. */
    public int indexOf(String name, byte[] needle) {
        Inode inode = names.get(name);
        for (int at = 0; at + needle.length <= inode.size; at++) {
            if (Arrays.equals(inode.cached, at, at + needle.length, needle, 0, needle.length)) {
                return at;
            }
        }
        return -1;
    }

    public byte[] contents(String name) {
        return Arrays.copyOf(names.get(name).cached, names.get(name).size);
    }

    /** Durably replaces a file, or removes it if the bytes are null. */
    public void setContents(String name, byte[] bytes) {
        unsyncedOperations.forEach(operation -> operation.accept(durableNames));
        unsyncedOperations.clear();
        names.remove(name);
        durableNames.remove(name);
        if (bytes != null) {
            Inode inode = new Inode();
            inode.cached = bytes.clone();
            inode.durable = bytes.clone();
            inode.size = bytes.length;
            names.put(name, inode);
            durableNames.put(name, inode);
        }
    }

    public long usedBytes() {
        return names.values().stream().mapToLong(inode -> inode.size).sum();
    }

    public long syncs() {
        return syncs;
    }

    public long bytesWritten() {
        return bytesWritten;
    }

    public long bytesRead() {
        return bytesRead;
    }

    /** How many files have been opened since the last crash or kill, and not closed. */
    public int openFiles() {
        return mount.openFiles;
    }

    @Override
    public Disk mount() {
        return mount;
    }

    @Override
    public String location() {
        return "the simulated disk";
    }

    @Override
    public List<String> list() {
        return List.copyOf(names.keySet());
    }

    @Override
    public DiskFile open(String name) throws IOException {
        return mount.open(name);
    }

    @Override
    public DiskFile openOrCreate(String name) throws IOException {
        return mount.openOrCreate(name);
    }

    @Override
    public void rename(String from, String to) throws IOException {
        mount.rename(from, to);
    }

    @Override
    public void delete(String name) throws IOException {
        mount.delete(name);
    }

    @Override
    public void sync() throws IOException {
        mount.sync();
    }

    @Override
    public void close() {}

    private void needSpace(long bytes) throws DiskFullException {
        if (full || (capacityBytes != Long.MAX_VALUE && usedBytes() + bytes > capacityBytes)) {
            throw new DiskFullException("The simulated disk is full. Free some space on it, or trim streams.");
        }
    }

    private final class Inode {
        byte[] cached = {};
        byte[] durable = {};
        int size;
        int badAt = -1;
        final BitSet dirty = new BitSet();

        void persist(int newSize, BooleanSupplier survives) {
            if (newSize != durable.length) {
                durable = Arrays.copyOf(durable, newSize);
            }
            dirty.stream().map(sector -> sector * SECTOR_BYTES).forEach(at -> {
                if (at < newSize && survives.getAsBoolean()) {
                    System.arraycopy(cached, at, durable, at, Math.min(SECTOR_BYTES, newSize - at));
                }
            });
            dirty.clear();
        }

        void losePower() {
            double share = new double[] {0, 0.5, 0.9, 1}[random.nextInt(4)];
            int newSize = random.nextBoolean() ? size : durable.length + random.nextInt(size - durable.length + 1);
            persist(newSize, () -> random.nextDouble() < share);
            cached = durable.clone();
            size = newSize;
        }
    }

    private final class Mount implements Disk {
        int openFiles;

        void checkAlive() throws IOException {
            if (mount != this || stopped()) {
                throw new IOException("the machine has crashed");
            }
        }

        void beforeChange() throws IOException {
            if (mount == this) {
                changesLeft--;
            }
            checkAlive();
        }

        void beforeSync(Runnable onFailure) throws IOException {
            beforeChange();
            syncs++;
            if (failNextSync) {
                failNextSync = false;
                onFailure.run();
                throw new SyncFailedException("a sync failed: Input/output error");
            }
        }

        void change(Consumer<Map<String, Inode>> operation) throws IOException {
            beforeChange();
            operation.accept(names);
            unsyncedOperations.add(operation);
        }

        Inode existing(String name) throws IOException {
            checkAlive();
            if (!names.containsKey(name)) {
                throw new FileNotFoundException(name + " is missing");
            }
            return names.get(name);
        }

        @Override
        public String location() {
            return SimulatedDisk.this.location();
        }

        @Override
        public List<String> list() throws IOException {
            checkAlive();
            return SimulatedDisk.this.list();
        }

        @Override
        public DiskFile open(String name) throws IOException {
            Handle handle = new Handle(this, existing(name));
            openFiles++;
            return handle;
        }

        @Override
        public DiskFile openOrCreate(String name) throws IOException {
            checkAlive();
            if (!names.containsKey(name)) {
                needSpace(0);
                Inode inode = new Inode();
                change(directory -> directory.put(name, inode));
            }
            return open(name);
        }

        @Override
        public void rename(String from, String to) throws IOException {
            Inode inode = existing(from);
            change(directory -> {
                directory.remove(from);
                directory.put(to, inode);
            });
        }

        @Override
        public void delete(String name) throws IOException {
            change(directory -> directory.remove(name));
        }

        @Override
        public void sync() throws IOException {
            beforeSync(() -> {});
            unsyncedOperations.forEach(operation -> operation.accept(durableNames));
            unsyncedOperations.clear();
        }

        @Override
        public void close() {}
    }

    private final class Handle implements DiskFile {
        private final Mount owner;
        private final Inode inode;
        private boolean closed;

        Handle(Mount owner, Inode inode) {
            this.owner = owner;
            this.inode = inode;
        }

        private void checkOpen() throws IOException {
            owner.checkAlive();
            if (closed) {
                throw new IOException("the file is closed");
            }
        }

        @Override
        public long size() throws IOException {
            checkOpen();
            return inode.size;
        }

        @Override
        public void read(long position, byte[] into, int offset, int length) throws IOException {
            if (position + length > size()) {
                throw new EOFException("a file ends before byte " + (position + length));
            }
            if (inode.badAt >= position && inode.badAt < position + length) {
                throw new IOException("Input/output error");
            }
            bytesRead += length;
            System.arraycopy(inode.cached, (int) position, into, offset, length);
        }

        @Override
        public void write(long position, byte[] from, int offset, int length) throws IOException {
            extend(position + length);
            bytesWritten += length;
            System.arraycopy(from, offset, inode.cached, (int) position, length);
            inode.dirty.set((int) position / SECTOR_BYTES, (int) (position + length + SECTOR_BYTES - 1) / SECTOR_BYTES);
        }

        @Override
        public void extend(long size) throws IOException {
            checkOpen();
            owner.beforeChange();
            if (size > inode.size) {
                needSpace(size - inode.size);
                if (size > inode.cached.length) {
                    inode.cached = Arrays.copyOf(inode.cached, (int) Math.max(size, inode.size * 3L / 2));
                }
                inode.size = (int) size;
            }
        }

        @Override
        public void sync() throws IOException {
            checkOpen();
            owner.beforeSync(inode.dirty::clear);
            inode.persist(inode.size, () -> true);
        }

        @Override
        public void close() {
            if (!closed) {
                closed = true;
                owner.openFiles--;
            }
        }
    }
}

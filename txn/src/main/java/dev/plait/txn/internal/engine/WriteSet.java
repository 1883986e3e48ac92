package dev.plait.txn.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.TooLargeException;
import dev.plait.txn.internal.codec.Input;
import dev.plait.txn.internal.codec.Output;
import dev.plait.txn.internal.tree.Tree;
import java.util.Arrays;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** The new values of one run, encoded and waiting for its commit, and the placeholders that it has put into trees. */
final class WriteSet {
    /** One transaction's redo has to fit one entry of the log. */
    static final int MAX_BYTES = 8 << 20;

    private static final Comparator<Write> LOCK_ORDER =
            Comparator.<Write>comparingInt(write -> write.shelf.id()).thenComparing((a, b) -> a.cell.compare(b.cell));

    /** Up to this many writes are searched one by one. */
    private static final int FEW = 4;

    private static final class Write {
        final Shelf shelf;
        final Cell cell;
        int offset;

        /** Negative for a delete. */
        int length;

        /** The next in its bucket. */
        @Nullable
        Write next;

        Write(Shelf shelf, Cell cell) {
            this.shelf = shelf;
            this.cell = cell;
        }
    }

    private record Placeholder(
            Tree<Cell> tree, Cell cell, @Nullable Placeholder next) {}

    /** The values, one after the other. */
    final Output arena;

    private Write[] writes = new Write[FEW];
    private int count;

    /** A hash table of the writes, which unlike a HashMap needs no further object for each. */
    private @Nullable Write[] buckets = new Write[1];

    private @Nullable Placeholder placeholders;
    private int redoBytes = Redo.OVERHEAD_BYTES;
    private int valueBytes;

    /** The writes from {@code unlocked} up to {@code locked} are locked. */
    private int unlocked;

    private int locked;

    WriteSet(byte[] space) {
        arena = new Output(space);
    }

    boolean isEmpty() {
        return count == 0;
    }

    boolean has(Cell cell) {
        return find(cell) != null;
    }

    /** The new value of a cell that this set has, or null for a delete. */
    @Nullable
    Input valueOf(Cell cell) {
        Write write = requireNonNull(find(cell));
        return write.length < 0 ? null : new Input(arena.array(), write.offset, write.length);
    }

    /** What a write would add to the redo. A negative length means a delete. */
    int growth(Cell cell, int length) {
        Write earlier = find(cell);
        return Math.max(0, length)
                + (earlier == null ? cell.length() + Redo.OVERHEAD_BYTES : -Math.max(0, earlier.length));
    }

    void checkRoom(long growth) {
        if (redoBytes + growth > MAX_BYTES) {
            throw new TooLargeException("The transaction would write " + (redoBytes + growth)
                    + " bytes, with its keys and" + " index entries, and the limit is 8 MiB. Split it into several.");
        }
    }

    /** Takes a value that lies in the arena. */
    void stage(Shelf shelf, Cell cell, int offset, int length) {
        Write write = find(cell);
        if (write == null) {
            write = add(shelf, cell);
            redoBytes += cell.length() + Redo.OVERHEAD_BYTES;
        }
        int growth = Math.max(0, length) - Math.max(0, write.length);
        redoBytes += growth;
        valueBytes += growth;
        write.offset = offset;
        write.length = length;
    }

    /** Squeezes out values that were replaced or refused, so that rewriting one row many times takes no more memory. */
    void tidy() {
        if (arena.size() > 2L * valueBytes + MAX_BYTES) {
            byte[] old = Arrays.copyOf(arena.array(), arena.size());
            arena.truncate(0);
            for (int i = 0; i < count; i++) {
                int offset = arena.size();
                arena.putRaw(old, writes[i].offset, Math.max(0, writes[i].length));
                writes[i].offset = offset;
            }
        }
    }

    void addPlaceholder(Shelf shelf, Cell cell) {
        placeholders = new Placeholder(shelf.tree(), cell, placeholders);
    }

    void discardPlaceholders() {
        for (Placeholder one = placeholders; one != null; one = one.next) {
            one.cell.discardIfUnused(one.tree);
        }
    }

    /**
     * Phase 1 of the commit. Waiting for a lock is safe only in the global order, but most commits never wait, so the
     * writes are sorted only once a lock is found taken.
     *
     * @return the newest TID among the cells, or -1 if one has left its tree
     */
    long lock() {
        while (locked < count && writes[locked].cell.tryLock()) {
            locked++;
        }
        if (locked < count) {
            unlock();
            Arrays.sort(writes, 0, count, LOCK_ORDER);
            for (; locked < count; locked++) {
                writes[locked].cell.lock();
            }
        }
        long newest = 0;
        for (int i = 0; i < locked; i++) {
            long word = writes[i].cell.word();
            if (Tids.isUnhooked(word)) {
                return -1;
            }
            newest = Math.max(newest, word);
        }
        return Tids.withoutStatus(newest);
    }

    void unlock() {
        for (int i = unlocked; i < locked; i++) {
            writes[i].cell.unlock();
        }
        unlocked = 0;
        locked = 0;
    }

    /** Phase 3 of the commit. Each cell is unlocked as soon as it is written. */
    void install(long tid, Epoch epoch, Harvest harvest) {
        while (unlocked < locked) {
            Write write = writes[unlocked];
            boolean reclaimable = write.cell.install(tid, arena.array(), write.offset, write.length, epoch.pins);
            unlocked++;
            if (reclaimable) {
                harvest.garbage.add(new Garbage(write.shelf.tree(), write.cell));
            }
        }
    }

    void log(long tid, Harvest harvest, Admission admission) {
        Output chunk = harvest.roomFor(redoBytes, admission);
        Redo.begin(chunk, Tids.sequence(tid));
        for (int i = 0; i < count; i++) {
            Write write = writes[i];
            Redo.write(chunk, write.shelf.id(), write.cell, arena.array(), write.offset, write.length);
        }
    }

    private @Nullable Write find(Cell cell) {
        Write write = buckets[cell.hashCode() & (buckets.length - 1)];
        while (write != null && write.cell != cell) {
            write = write.next;
        }
        return write;
    }

    private Write add(Shelf shelf, Cell cell) {
        if (count == writes.length) {
            writes = Arrays.copyOf(writes, Math.max(64, 4 * count));
            buckets = new Write[writes.length];
            for (int i = 0; i < count; i++) {
                link(writes[i]);
            }
        }
        Write write = new Write(shelf, cell);
        writes[count++] = write;
        link(write);
        return write;
    }

    private void link(Write write) {
        int bucket = write.cell.hashCode() & (buckets.length - 1);
        write.next = buckets[bucket];
        buckets[bucket] = write;
    }
}

package dev.plait.txn.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.TooLargeException;
import dev.plait.txn.internal.codec.Input;
import dev.plait.txn.internal.codec.Output;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The new values of one run, encoded and waiting for its commit, and the placeholders that it has put into trees. */
final class WriteSet {
    /** One transaction's redo has to fit one entry of the log. */
    static final int MAX_BYTES = 8 << 20;

    private static final Comparator<Write> LOCK_ORDER =
            Comparator.<Write>comparingInt(write -> write.shelf.id()).thenComparing((a, b) -> a.cell.compare(b.cell));

    private static final class Write {
        final Shelf shelf;
        final Cell cell;
        int offset;

        /** Negative for a delete. */
        int length;

        Write(Shelf shelf, Cell cell) {
            this.shelf = shelf;
            this.cell = cell;
        }
    }

    /** The values, one after the other. */
    final Output arena;

    private final ArrayList<Write> writes = new ArrayList<>();
    private final HashMap<Cell, Write> byCell = new HashMap<>();
    private final ArrayList<Garbage> placeholders = new ArrayList<>();
    private int redoBytes = Redo.OVERHEAD_BYTES;
    private int valueBytes;

    /** The writes from {@code unlocked} up to {@code locked} are locked. */
    private int unlocked;

    private int locked;

    WriteSet(byte[] space) {
        arena = new Output(space);
    }

    boolean isEmpty() {
        return writes.isEmpty();
    }

    Set<Cell> cells() {
        return byCell.keySet();
    }

    boolean has(Cell cell) {
        return byCell.containsKey(cell);
    }

    /** The new value of a cell that this set has, or null for a delete. */
    @Nullable
    Input valueOf(Cell cell) {
        Write write = requireNonNull(byCell.get(cell));
        return write.length < 0 ? null : new Input(arena.array(), write.offset, write.length);
    }

    /** What a write would add to the redo. A negative length means a delete. */
    int growth(Cell cell, int length) {
        Write earlier = byCell.get(cell);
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
        Write write = byCell.get(cell);
        if (write == null) {
            write = new Write(shelf, cell);
            byCell.put(cell, write);
            writes.add(write);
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
            byte[] old = arena.toArray().clone();
            arena.truncate(0);
            for (Write write : writes) {
                int offset = arena.size();
                arena.putRaw(old, write.offset, Math.max(0, write.length));
                write.offset = offset;
            }
        }
    }

    void addPlaceholder(Shelf shelf, Cell cell) {
        placeholders.add(new Garbage(shelf.tree(), cell));
    }

    void discardPlaceholders() {
        for (int i = 0; i < placeholders.size(); i++) {
            placeholders.get(i).cell().discardIfUnused(placeholders.get(i).tree());
        }
    }

    /**
     * Phase 1 of the commit. Waiting for a lock is safe only in the global order, but most commits never wait, so the
     * writes are sorted only once a lock is found taken.
     *
     * @return the newest TID among the cells, or -1 if one has left its tree
     */
    long lock() {
        while (locked < writes.size() && writes.get(locked).cell.tryLock()) {
            locked++;
        }
        if (locked < writes.size()) {
            unlock();
            writes.sort(LOCK_ORDER);
            for (; locked < writes.size(); locked++) {
                writes.get(locked).cell.lock();
            }
        }
        long newest = 0;
        for (int i = 0; i < locked; i++) {
            long word = writes.get(i).cell.word();
            if (Tids.isUnhooked(word)) {
                return -1;
            }
            newest = Math.max(newest, word);
        }
        return Tids.withoutStatus(newest);
    }

    void unlock() {
        for (int i = unlocked; i < locked; i++) {
            writes.get(i).cell.unlock();
        }
        unlocked = 0;
        locked = 0;
    }

    /** Phase 3 of the commit. Each cell is unlocked as soon as it is written. */
    void install(long tid, Epoch epoch, Harvest harvest) {
        while (unlocked < locked) {
            Write write = writes.get(unlocked);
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
        for (int i = 0; i < writes.size(); i++) {
            Write write = writes.get(i);
            Redo.write(chunk, write.shelf.id(), write.cell, arena.array(), write.offset, write.length);
        }
    }
}

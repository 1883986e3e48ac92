package dev.plait.txn.internal.engine;

import dev.plait.txn.internal.codec.Input;
import dev.plait.txn.internal.codec.Output;
import dev.plait.txn.internal.tree.Key;
import dev.plait.txn.internal.tree.Lookups;
import dev.plait.txn.internal.tree.Tree;
import dev.plait.txn.internal.tree.Witness;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;

/**
 * The writes of an epoch or checkpoint, as bytes. A chunk holds whole transactions, and chunks can be joined.
 *
 * <pre>
 * transaction = 0, its sequence within the epoch, write*
 * write       = shelf id (from 1), key length, key, value length + 1 (0 for a delete), value
 * </pre>
 *
 * Numbers are counts of seven bits a byte. The highest TID wins each key, so chunks can be replayed in any order and
 * side by side.
 */
public final class Redo {
    /** The most that the numbers of a transaction or write take, with the slack that copying a key needs. */
    static final int OVERHEAD_BYTES = 24;

    private record Write(Tree<Cell> tree, Key key, long tid, int offset, int length) {}

    private Redo() {}

    public static void begin(Output out, int sequence) {
        out.putCount(0);
        out.putCount(sequence);
    }

    /** A negative length means a delete. */
    static void write(Output out, int shelf, Key key, byte[] source, int offset, int length) {
        out.putCount(shelf);
        out.putCount(key.length());
        out.putRaw(key);
        out.putCount(length + 1);
        out.putRaw(source, offset, Math.max(0, length));
    }

    /** Writes the cell's row at a pinned epoch, if it had one. */
    public static void writeAt(Output out, int shelf, Cell cell, long epoch, Output scratch) {
        Input value = cell.readAt(epoch, scratch);
        if (value != null) {
            write(out, shelf, cell, value.array(), 0, value.remaining());
        }
    }

    /** Applies writes as part of an epoch, and adds to the list what there is to reclaim. */
    public static void replay(Input in, long epoch, IntFunction<Shelf> shelves, long[] pins, List<Garbage> garbage) {
        Lookups<Cell> lookups = new Lookups<>();
        Write[] writes = new Write[Lookups.MAX];
        long tid = Tids.of(epoch, 0);
        while (in.remaining() > 0) {
            int count = 0;
            while (count < writes.length && in.remaining() > 0) {
                int id = in.getCount();
                if (id == 0) {
                    tid = Tids.of(epoch, Objects.checkIndex(in.getCount(), Tids.MAX_SEQUENCE + 1));
                    continue;
                }
                Tree<Cell> tree = shelves.apply(id).tree();
                Key key = in.getKey(in.getCount());
                int length = in.getCount() - 1;
                writes[count++] = new Write(tree, key, tid, in.skip(Math.max(0, length)), length);
                lookups.add(tree, key);
            }
            lookups.run(Witness.NONE);
            for (int i = 0; i < count; i++) {
                Write write = writes[i];
                // No cell leaves its tree during a replay.
                Cell found = lookups.found(i);
                Cell cell = found != null ? found : write.tree.getOrAdd(write.key, Cell::new, Witness.NONE);
                if (cell.installIfNewer(write.tid, in.array(), write.offset, write.length, pins)) {
                    garbage.add(new Garbage(write.tree, cell));
                }
            }
        }
    }
}

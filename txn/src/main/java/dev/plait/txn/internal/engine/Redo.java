package dev.plait.txn.internal.engine;

import dev.plait.txn.internal.codec.Input;
import dev.plait.txn.internal.codec.Output;
import dev.plait.txn.internal.tree.Key;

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
}

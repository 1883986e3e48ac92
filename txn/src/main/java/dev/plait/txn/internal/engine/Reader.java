package dev.plait.txn.internal.engine;

import dev.plait.runtime.PlaitException;
import dev.plait.txn.Keyspace;
import dev.plait.txn.ReadTx;
import dev.plait.txn.Scan;
import dev.plait.txn.internal.codec.Input;
import dev.plait.txn.internal.codec.Output;
import dev.plait.txn.internal.tree.Key;
import dev.plait.txn.internal.tree.Lookups;
import dev.plait.txn.internal.tree.Witness;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds rows by key, for one run of one body. Subclasses say which version of a cell that run sees. */
abstract class Reader implements ReadTx {
    final Schema schema;

    /** Holds one key or one copied value at a time. */
    final Output scratch;

    /** Null once the body has ended. Another thread never finds itself here, however stale its read. */
    private @Nullable Thread thread = Thread.currentThread();

    Reader(Schema schema, Output scratch) {
        this.schema = schema;
        this.scratch = scratch;
    }

    /** The cell's value, which lasts until the scratch space is used again, or null if it has none. */
    abstract @Nullable Input read(Cell cell);

    abstract Witness witness();

    /** Hears of a lookup that read no cell. */
    void step() {}

    /** Hears of the row in the cell that was found last. */
    void gave(@Nullable Record row) {}

    @Override
    public final <K, R extends Record> @Nullable R get(Keyspace<K, R> keyspace, K key) {
        Bound<R> bound = findUnique(keyspace);
        Cell cell = find(bound.shelf, bound.keys.ofKey(scratch, key));
        R row = cell == null ? null : rowAt(bound, cell);
        gave(row);
        return row;
    }

    @Override
    public final <K, R extends Record> List<@Nullable R> getAll(Keyspace<K, R> keyspace, List<? extends K> keys) {
        Bound<R> bound = findUnique(keyspace);
        List<@Nullable R> rows = new ArrayList<>(keys.size());
        Lookups<Cell> lookups = new Lookups<>();
        for (Iterator<? extends K> left = keys.iterator(); left.hasNext(); ) {
            int count = 0;
            for (; count < Lookups.MAX && left.hasNext(); count++) {
                lookups.add(bound.shelf.tree(), bound.keys.ofKey(scratch, left.next()));
            }
            lookups.run(witness());
            for (int i = 0; i < count; i++) {
                Cell cell = lookups.found(i);
                if (cell == null) {
                    step();
                }
                rows.add(cell == null ? null : rowAt(bound, cell));
            }
        }
        return rows;
    }

    @Override
    public final <K, R extends Record> Scan<K, R> scan(Keyspace<K, R> keyspace) {
        checkRunning();
        return new RangeScan<>(this, schema.find(keyspace), Key.EMPTY, null, false, Long.MAX_VALUE);
    }

    @Nullable
    Cell find(Shelf shelf, Key key) {
        return shelf.tree().get(key, witness());
    }

    /** The row that a cell of a table holds, or that a cell of an index points to. */
    final <R extends Record> @Nullable R rowAt(Bound<R> bound, Cell cell) {
        Input value = read(cell);
        if (value != null && bound.table != bound) {
            Cell target = find(bound.table.shelf, value.getKey(value.remaining()));
            value = target == null ? null : read(target);
            if (value == null) {
                // A run that sees this is doomed, so the exception reaches nobody unless the index is really broken.
                throw new IllegalStateException("An entry of " + bound.keyspace + " has no row.");
            }
        }
        return value == null ? null : bound.rows.read(value);
    }

    private <R extends Record> Bound<R> findUnique(Keyspace<?, R> keyspace) {
        checkRunning();
        Bound<R> bound = schema.find(keyspace);
        if (!bound.unique) {
            throw new PlaitException(
                    keyspace + " is not unique, so a key may have many rows. Use scan(index).equalTo(key).");
        }
        return bound;
    }

    final void checkRunning() {
        if (thread != Thread.currentThread()) {
            throw new PlaitException(
                    thread == null
                            ? "This transaction has finished. Use it and its scans only inside its body, and return"
                                    + " scan.toList() rather than the scan."
                            : "This transaction belongs to another thread. Use it only on the thread that runs its body.");
        }
    }

    final void finish() {
        thread = null;
    }
}

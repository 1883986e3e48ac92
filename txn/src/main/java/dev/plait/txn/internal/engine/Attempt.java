package dev.plait.txn.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.PlaitException;
import dev.plait.txn.DuplicateKeyException;
import dev.plait.txn.Index;
import dev.plait.txn.Table;
import dev.plait.txn.Tx;
import dev.plait.txn.internal.codec.Input;
import dev.plait.txn.internal.codec.Output;
import dev.plait.txn.internal.tree.Key;
import dev.plait.txn.internal.tree.Witness;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One run of a transaction's body. It is made anew each time, so that all it points to stays in the young generation,
 * where storing a reference is cheapest.
 *
 * <p>A write first finds all its cells and makes all its checks, and only then stages values, so one that throws has
 * changed nothing.
 */
final class Attempt extends Reader implements Tx {
    private static final int DELETE = -1;

    /** An index entry that a write adds or removes. */
    private record Change(Shelf shelf, Cell cell, boolean adds) {}

    final ReadSet reads;

    @Nullable
    WriteSet writes;

    // How the body ended, and the epoch whose durability releases that.
    @Nullable
    Object result;

    @Nullable
    Throwable thrown;

    @Nullable
    Epoch epoch;

    private final Worker worker;
    private final Input copied = new Input(scratch.array());

    // A row is usually written right after it is read. These spare the second descent, and the second decoding.
    private @Nullable Shelf lastShelf;
    private @Nullable Cell lastCell;
    private @Nullable Record lastRow;
    private @Nullable Cell placeholder;

    Attempt(Schema schema, Worker worker, String database) {
        super(schema, new Output(worker.scratch));
        this.worker = worker;
        this.reads = new ReadSet(database, worker.words);
    }

    boolean wrote() {
        return thrown == null && writes != null && !writes.isEmpty();
    }

    @Override
    public <R extends Record> R put(Table<?, R> table, R row) {
        return store(table, row, false);
    }

    @Override
    public <R extends Record> R insert(Table<?, R> table, R row) {
        return store(table, row, true);
    }

    @Override
    public <K> boolean delete(Table<K, ?> table, K key) {
        checkRunning();
        return delete(schema.find(table), key);
    }

    @Override
    Witness witness() {
        return reads;
    }

    @Override
    void step() {
        reads.step();
    }

    @Override
    @Nullable
    Input read(Cell cell) {
        reads.step();
        if (writes != null && writes.has(cell)) {
            return writes.valueOf(cell);
        }
        long word = cell.copyTo(scratch);
        reads.add(cell, word);
        return Tids.isAbsent(word) ? null : copied.reset(scratch);
    }

    @Override
    @Nullable
    Cell find(Shelf shelf, Key key) {
        Cell cell = shelf.tree().get(key, reads);
        if (cell == null) {
            reads.step();
        }
        lastShelf = shelf;
        lastCell = cell;
        lastRow = null;
        return cell;
    }

    @Override
    void gave(@Nullable Record row) {
        lastRow = row;
    }

    /** Writes the index entries that a row of a table lacks because the index is new. */
    <R extends Record> void addToIndex(Index<?, R> index, R row) {
        Bound<R> bound = schema.find(index);
        Key primary = bound.table.keys.present(bound.table.keys.ofRow(scratch, row));
        List<Change> changes = new ArrayList<>();
        planIndex(bound, primary, null, row, changes);
        stage(changes, primary, 0);
    }

    private <R extends Record> R store(Table<?, R> table, R row, boolean mustBeNew) {
        checkRunning();
        Bound<R> bound = schema.find(table);
        if (!table.rowType().isInstance(requireNonNull(row, "row"))) {
            throw new PlaitException("The rows of " + table + " are of "
                    + table.rowType().getName() + ", not of " + row.getClass().getName() + ".");
        }
        if (!bound.rowsChecked) {
            bound.rows.checkComesBack(row);
            bound.rowsChecked = true;
        }
        Key key = bound.keys.present(bound.keys.ofRow(scratch, row));
        Cell cell = findOrAdd(bound.shelf, key);
        List<Change> changes = List.of();
        if (mustBeNew && hasValue(cell)) {
            throw duplicate(bound, row);
        } else if (!bound.indexes.isEmpty()) {
            changes = planIndexes(bound, key, mustBeNew ? null : rowBefore(bound, cell), row);
        }
        lastRow = null;
        WriteSet staged = writes();
        staged.tidy();
        int offset = staged.arena.size();
        bound.rows.write(staged.arena, row);
        int length = staged.arena.size() - offset;
        stage(changes, key, staged.growth(cell, length));
        staged.stage(bound.shelf, cell, offset, length);
        return row;
    }

    private <R extends Record> boolean delete(Bound<R> bound, Object primary) {
        Key key = bound.keys.ofKey(scratch, primary);
        Cell cell = find(bound.shelf, key);
        Input value = cell == null ? null : read(cell);
        if (cell == null || value == null) {
            return false;
        }
        List<Change> changes =
                bound.indexes.isEmpty() ? List.of() : planIndexes(bound, key, bound.rows.read(value), null);
        stage(changes, key, writes().growth(cell, DELETE));
        writes().stage(bound.shelf, cell, 0, DELETE);
        return true;
    }

    private <R extends Record> @Nullable R rowBefore(Bound<R> table, Cell cell) {
        // The body has had that row in its hands, so it serves only if its index keys cannot have been changed.
        return cell == lastCell && lastRow != null && table.indexKeysAreImmutable
                ? table.keyspace.rowType().cast(lastRow)
                : rowAt(table, cell);
    }

    private <R extends Record> List<Change> planIndexes(
            Bound<R> table, Key primary, @Nullable R before, @Nullable R after) {
        List<Change> changes = new ArrayList<>();
        for (Bound<R> index : table.indexes) {
            planIndex(index, primary, before, after, changes);
        }
        return changes;
    }

    private <R extends Record> void planIndex(
            Bound<R> index, Key primary, @Nullable R before, @Nullable R after, List<Change> changes) {
        Key old = index.entryOf(scratch, before, primary);
        Key fresh = index.entryOf(scratch, after, primary);
        if (old != null && fresh != null && old.compare(fresh) == 0) {
            return;
        }
        if (old != null) {
            changes.add(new Change(index.shelf, findOrAdd(index.shelf, old), false));
        }
        if (fresh != null) {
            Cell cell = findOrAdd(index.shelf, fresh);
            if (index.unique && hasValue(cell)) {
                throw duplicate(index, requireNonNull(after));
            }
            changes.add(new Change(index.shelf, cell, true));
        }
    }

    /** Stages the index entries if there is room for them and for that much more. */
    private void stage(List<Change> changes, Key primary, long more) {
        WriteSet staged = writes();
        long growth = more;
        for (int i = 0; i < changes.size(); i++) {
            growth += staged.growth(changes.get(i).cell, changes.get(i).adds ? primary.length() : DELETE);
        }
        staged.checkRoom(growth);
        for (int i = 0; i < changes.size(); i++) {
            Change change = changes.get(i);
            int offset = staged.arena.size();
            staged.arena.putRaw(primary);
            staged.stage(change.shelf, change.cell, offset, change.adds ? primary.length() : DELETE);
        }
    }

    /** A placeholder that was made just now is known to be empty, and is in the read set already. */
    private boolean hasValue(Cell cell) {
        return cell != placeholder && read(cell) != null;
    }

    @SuppressWarnings("ReferenceEquality") // There is one shelf for each id.
    private Cell findOrAdd(Shelf shelf, Key key) {
        reads.step();
        placeholder = null;
        if (shelf == lastShelf && lastCell != null && lastCell.compare(key) == 0) {
            return lastCell;
        }
        Cell cell = shelf.tree().getOrAdd(key, this::newPlaceholder, reads);
        if (cell == placeholder) {
            writes().addPlaceholder(shelf, cell);
            // The leaf's version no longer guards this key, since the change to it was this run's own.
            reads.add(cell, Cell.NEW_WORD);
        }
        return cell;
    }

    private Cell newPlaceholder(Key key) {
        placeholder = new Cell(key);
        return placeholder;
    }

    private WriteSet writes() {
        if (writes == null) {
            writes = new WriteSet(worker.arena);
        }
        return writes;
    }

    private static DuplicateKeyException duplicate(Bound<?> bound, Record row) {
        return new DuplicateKeyException(bound.keyspace.name(), bound.keys.describe(row));
    }
}

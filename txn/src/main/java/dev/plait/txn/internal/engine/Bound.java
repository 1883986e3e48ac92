package dev.plait.txn.internal.engine;

import dev.plait.runtime.CollectionSupport;
import dev.plait.txn.Index;
import dev.plait.txn.Keyspace;
import dev.plait.txn.internal.codec.KeyCodec;
import dev.plait.txn.internal.codec.Output;
import dev.plait.txn.internal.codec.RowCodec;
import dev.plait.txn.internal.tree.Key;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A declared table or index, joined to its tree and codecs. A table maps primary keys to rows. An index maps its key,
 * followed by the primary key unless it is unique, to the primary key.
 *
 * @param <R> the rows
 */
public final class Bound<R extends Record> {
    final Keyspace<?, R> keyspace;
    final Shelf shelf;
    final KeyCodec keys;
    final RowCodec<R> rows;
    final boolean unique;

    /** Itself, for a table. */
    final Bound<R> table;

    final List<Bound<R>> indexes = new ArrayList<>();

    boolean indexKeysAreImmutable = true;

    /** Whether a first row has been shown to come back as it went in. A race only repeats the check. */
    boolean rowsChecked;

    Bound(Keyspace<?, R> keyspace, Shelf shelf, @Nullable Bound<R> table, CollectionSupport support) {
        this.keyspace = keyspace;
        this.shelf = shelf;
        this.keys = new KeyCodec(keyspace, support);
        this.rows = table != null ? table.rows : new RowCodec<>(keyspace.rowType(), support);
        this.unique = !(keyspace instanceof Index<?, ?> index) || index.isUnique();
        this.table = table != null ? table : this;
    }

    /** Where a row stands in this index, or null if it is left out. */
    @Nullable
    Key entryOf(Output scratch, @Nullable R row, Key primary) {
        Key key = row == null ? null : keys.ofRow(scratch, row);
        if (key == null || unique) {
            return key;
        }
        scratch.putRaw(primary);
        return new Key(scratch.array(), 0, scratch.size());
    }
}

package dev.plait.txn;

import static java.util.Objects.requireNonNull;

import dev.plait.txn.internal.codec.KeyShape;
import java.util.List;

/**
 * Rows in the order of a key: a {@link Table} or an {@link Index}. It is an immutable definition that belongs to no
 * database, and is usually a constant.
 *
 * @param <K> the key
 * @param <R> the rows
 */
public abstract sealed class Keyspace<K, R extends Record> permits Table, Index {
    private final String name;
    private final Class<R> rowType;
    private final Class<K> keyType;
    private final List<String> keyColumns;

    Keyspace(String name, Class<R> rowType, Class<K> keyType, String[] keyColumns) {
        this.name = name;
        this.rowType = requireNonNull(rowType, "rowType");
        this.keyType = requireNonNull(keyType, "keyType");
        this.keyColumns = KeyShape.check(toString(), rowType, keyType, List.of(keyColumns));
    }

    /** A table's name; for an index, its table's name, a dot and its own. */
    public final String name() {
        return name;
    }

    public final Class<R> rowType() {
        return rowType;
    }

    public final Class<K> keyType() {
        return keyType;
    }

    /** The components of a row that make up its key, in order. */
    public final List<String> keyColumns() {
        return keyColumns;
    }

    @Override
    public final String toString() {
        return "'" + name + "'";
    }

    static String checkName(String name) {
        if (!requireNonNull(name, "name").matches("[\\p{L}\\p{N}_-]{1,100}")) {
            throw new TableDefinitionException("'" + name.replaceAll("\\p{C}", "?")
                    + "' cannot name a table or index. Use 1 to 100 letters, digits, '_' and '-'.");
        }
        return name;
    }
}

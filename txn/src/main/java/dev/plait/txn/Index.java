package dev.plait.txn;

/**
 * The definition of a secondary index, from {@link Table#index} or {@link Table#uniqueIndex}. Every write keeps it up to
 * date. Rows with equal keys are in the order of their primary keys, and a row with null in one of the index's columns
 * is left out.
 *
 * @param <K> the index's key
 * @param <R> the rows
 */
public final class Index<K, R extends Record> extends Keyspace<K, R> {
    private final Table<?, R> table;
    private final boolean unique;

    Index(Table<?, R> table, String name, boolean unique, Class<K> keyType, String[] keyColumns) {
        super(table.name() + "." + checkName(name), table.rowType(), keyType, keyColumns);
        this.table = table;
        this.unique = unique;
    }

    public Table<?, R> table() {
        return table;
    }

    public boolean isUnique() {
        return unique;
    }
}

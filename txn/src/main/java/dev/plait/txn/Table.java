package dev.plait.txn;

/**
 * The definition of a table: its name, the record that is a row, and the components that are its primary key.
 *
 * <pre>{@code
 * record Order(long customer, int number, String item) {}
 * record OrderId(long customer, int number) {}
 *
 * Table<OrderId, Order> ORDERS = Table.of("orders", Order.class, OrderId.class);
 * Index<String, Order> BY_ITEM = ORDERS.index("by-item", String.class, "item");
 * }</pre>
 *
 * @param <K> the primary key
 * @param <R> the rows
 */
public final class Table<K, R extends Record> extends Keyspace<K, R> {
    private Table(String name, Class<R> rowType, Class<K> keyType, String[] keyColumns) {
        super(checkName(name), rowType, keyType, keyColumns);
    }

    /**
     * Defines a table. A key of several columns is a record; if no columns are named, they are the ones with the names
     * of its components.
     *
     * @throws TableDefinitionException if the columns do not fit the row or the key
     */
    public static <K, R extends Record> Table<K, R> of(
            String name, Class<R> rowType, Class<K> keyType, String... keyColumns) {
        return new Table<>(name, rowType, keyType, keyColumns);
    }

    /** Defines an index of this table in which rows may share a key. Its columns are given as in {@link #of}. */
    public <I> Index<I, R> index(String name, Class<I> keyType, String... keyColumns) {
        return new Index<>(this, name, false, keyType, keyColumns);
    }

    /** Defines an index of this table that refuses a second row with the same key. */
    public <I> Index<I, R> uniqueIndex(String name, Class<I> keyType, String... keyColumns) {
        return new Index<>(this, name, true, keyType, keyColumns);
    }
}

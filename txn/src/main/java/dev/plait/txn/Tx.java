package dev.plait.txn;

/** One run of a transaction. It sees its own writes, and a write that throws has changed nothing. */
public interface Tx extends ReadTx {
    /**
     * Adds the row, or replaces the one with its primary key, and returns it.
     *
     * @throws DuplicateKeyException if another row has its key in a unique index
     */
    <R extends Record> R put(Table<?, R> table, R row);

    /**
     * Adds the row and returns it.
     *
     * @throws DuplicateKeyException if another row has its primary key, or its key in a unique index
     */
    <R extends Record> R insert(Table<?, R> table, R row);

    /** Deletes the row with this key, and returns whether there was one. */
    <K> boolean delete(Table<K, ?> table, K key);
}

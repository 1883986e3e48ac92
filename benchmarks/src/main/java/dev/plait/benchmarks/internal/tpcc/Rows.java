package dev.plait.benchmarks.internal.tpcc;

import dev.plait.txn.Index;
import dev.plait.txn.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One transaction of a store that has ordered keys and no query language. */
interface Rows {
    <K, R extends Record> @Nullable R get(Table<K, R> table, K key);

    <K, R extends Record> List<@Nullable R> getAll(Table<K, R> table, List<K> keys, boolean forUpdate);

    /** A row that exists, and is going to be written. */
    <K, R extends Record> R getForUpdate(Table<K, R> table, K key);

    <R extends Record> void insert(Table<?, R> table, R row);

    /** No update of TPC-C changes an indexed column. */
    <R extends Record> void update(Table<?, R> table, R row);

    <K> void delete(Table<K, ?> table, K key);

    <K, R extends Record> List<R> range(Table<K, R> table, K from, K before, int limit);

    <R extends Record> List<R> all(Index<?, R> index, Object... prefix);

    <R extends Record> R last(Index<?, R> index, Object... prefix);
}

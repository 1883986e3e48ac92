package dev.plait.txn;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a snapshot or a transaction can read. It belongs to the thread that runs the body, until the body ends. Every row
 * that it returns is a new copy. Plait implements this interface; applications should not, since it gains methods.
 */
public interface ReadTx {
    /** The row with this key in a table or a unique index, or null. */
    <K, R extends Record> @Nullable R get(Keyspace<K, R> keyspace, K key);

    /** What {@link #get} gives for each key, in order. In a large table it is faster, since the lookups overlap. */
    <K, R extends Record> List<@Nullable R> getAll(Keyspace<K, R> keyspace, List<? extends K> keys);

    /** All rows of a table or index in the order of its key, to be narrowed and then iterated. */
    <K, R extends Record> Scan<K, R> scan(Keyspace<K, R> keyspace);
}

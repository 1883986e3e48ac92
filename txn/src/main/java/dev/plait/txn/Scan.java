package dev.plait.txn;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * A range of a table or index. Each method that narrows it returns a new scan, and bounds add up. Rows are read as they
 * are iterated, so a transaction conflicts only over the part that it reached. It may write meanwhile, and then meets its
 * own writes further on.
 *
 * @param <K> the key
 * @param <R> the rows
 */
public interface Scan<K, R extends Record> extends Iterable<R> {
    /** Keys at or above this one. */
    Scan<K, R> from(K key);

    /** Keys above this one. */
    Scan<K, R> after(K key);

    /** Keys at or below this one. */
    Scan<K, R> through(K key);

    /** Keys below this one. */
    Scan<K, R> before(K key);

    /** Rows with exactly this key, of which an index may have many. */
    default Scan<K, R> equalTo(K key) {
        return from(key).through(key);
    }

    /** Keys whose first columns have exactly these values. */
    Scan<K, R> prefix(Object... firstColumns);

    /** The same range in the opposite order. */
    Scan<K, R> reverse();

    /** Ends the scan after this many rows, counted from the end at which it starts. */
    Scan<K, R> limit(int rows);

    /** The first row, or null. */
    default @Nullable R first() {
        Iterator<R> rows = iterator();
        return rows.hasNext() ? rows.next() : null;
    }

    /** All the rows. Unlike the scan, the list can be used after the body has ended. */
    default List<R> toList() {
        List<R> rows = new ArrayList<>();
        forEach(rows::add);
        return rows;
    }

    default Stream<R> stream() {
        return StreamSupport.stream(
                Spliterators.spliteratorUnknownSize(iterator(), Spliterator.ORDERED | Spliterator.NONNULL), false);
    }
}

package dev.plait.txn.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.PlaitException;
import dev.plait.txn.Scan;
import dev.plait.txn.internal.tree.Cursor;
import dev.plait.txn.internal.tree.Key;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** The keys from {@code low} up to, but without, {@code high}; null is past all keys. */
record RangeScan<K, R extends Record>(
        Reader reader, Bound<R> bound, Key low, @Nullable Key high, boolean backward, long maxRows)
        implements Scan<K, R> {
    @Override
    public Scan<K, R> from(K key) {
        return within(encode(key), null);
    }

    @Override
    public Scan<K, R> after(K key) {
        return within(encode(key).pastPrefix(), null);
    }

    @Override
    public Scan<K, R> through(K key) {
        return within(low, encode(key).pastPrefix());
    }

    @Override
    public Scan<K, R> before(K key) {
        return within(low, encode(key));
    }

    @Override
    public Scan<K, R> prefix(Object... firstColumns) {
        reader.checkRunning();
        Key prefix = bound.keys.ofPrefix(reader.scratch, firstColumns);
        return within(prefix, prefix.pastPrefix());
    }

    @Override
    public Scan<K, R> reverse() {
        return new RangeScan<>(reader, bound, low, high, !backward, maxRows);
    }

    @Override
    public Scan<K, R> limit(int rows) {
        if (rows < 0) {
            throw new PlaitException("A scan's limit cannot be " + rows + ". Give 0 or more.");
        }
        return new RangeScan<>(reader, bound, low, high, backward, Math.min(maxRows, rows));
    }

    @Override
    public Iterator<R> iterator() {
        reader.checkRunning();
        return new Rows();
    }

    private Key encode(K key) {
        reader.checkRunning();
        return bound.keys.ofKey(reader.scratch, key);
    }

    private Scan<K, R> within(Key least, @Nullable Key past) {
        return new RangeScan<>(
                reader,
                bound,
                least.compare(low) > 0 ? least : low,
                high == null || (past != null && past.compare(high) < 0) ? past : high,
                backward,
                maxRows);
    }

    private final class Rows implements Iterator<R> {
        private final Cursor<Cell> cursor = bound.shelf.tree().cursor(low, high, backward, reader.witness());
        private long left = maxRows;
        private @Nullable R next;

        @Override
        public boolean hasNext() {
            reader.checkRunning();
            while (next == null && left > 0) {
                Cell cell = cursor.next();
                if (cell == null) {
                    left = 0;
                } else {
                    next = reader.rowAt(bound, cell);
                }
            }
            return next != null;
        }

        @Override
        public R next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            R row = requireNonNull(next);
            next = null;
            left--;
            return row;
        }
    }
}

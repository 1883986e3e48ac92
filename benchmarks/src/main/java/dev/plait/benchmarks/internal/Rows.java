package dev.plait.benchmarks.internal;

import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What YCSB needs of a store. Reads are linearizable, and writes are durable when they return. */
public interface Rows extends AutoCloseable {
    byte @Nullable [] get(String key);

    /** Up to that many rows from a key on, in order and at one moment. */
    default List<byte[]> scan(String from, int count) {
        throw new UnsupportedOperationException("This store has no scans.");
    }

    void insert(String key, byte[] row);

    /** Overwrites a row without reading it. */
    void overwrite(String key, byte[] row);

    /** Changes a row atomically, and says whether there was one. */
    boolean modify(String key, UnaryOperator<byte[]> change);

    /** Changes two rows that exist, atomically. The first key is the smaller. */
    default void modify(String first, UnaryOperator<byte[]> ofFirst, String second, UnaryOperator<byte[]> ofSecond) {
        throw new UnsupportedOperationException("This store has no transactions on two rows.");
    }

    boolean delete(String key);

    @Override
    void close();
}

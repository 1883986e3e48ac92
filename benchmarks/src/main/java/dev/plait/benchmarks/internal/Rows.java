package dev.plait.benchmarks.internal;

import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What YCSB needs of a store. Reads are linearizable, and writes are durable when they return. */
interface Rows extends AutoCloseable {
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

    boolean delete(String key);

    @Override
    void close();
}

package dev.plait.benchmarks.internal.compare;

import java.nio.ByteBuffer;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * One row, and what the store must end up holding for it. Thread-safe.
 *
 * <pre>
 * value = id:i64 stamp:i64 count:i64 random*
 * </pre>
 */
@RequiredArgsConstructor
final class Row {
    private static final int STAMP = 8;
    static final int COUNT = 16;

    final String key;
    private final long id;
    private final int bytes;

    private long lastStamp;

    /** Every write with a lower stamp had ended before this one began. */
    private long leastStamp;

    private int writing;
    private long count;

    /** Calls that failed, and so may or may not have changed it. */
    private long doubts;

    void write(BiConsumer<String, byte[]> store) {
        byte[] value = new byte[bytes];
        ThreadLocalRandom.current().nextBytes(value);
        synchronized (this) {
            ByteBuffer.wrap(value).putLong(id).putLong(++lastStamp).putLong(count);
            leastStamp = writing++ == 0 ? lastStamp : leastStamp;
        }
        store.accept(key, value);
        synchronized (this) {
            writing--;
        }
    }

    static UnaryOperator<byte[]> adding(long amount) {
        return old -> {
            ByteBuffer value = ByteBuffer.wrap(old.clone());
            return value.putLong(COUNT, value.getLong(COUNT) + amount).array();
        };
    }

    synchronized void onAdded(long amount) {
        count += amount;
    }

    synchronized void onFailed() {
        doubts++;
        leastStamp = 0;
    }

    /** A wrong answer is an {@link AssertionError}, so that it cannot pass for a failed call. */
    ByteBuffer requireOwn(byte @Nullable [] value) {
        if (value == null || value.length != bytes || ByteBuffer.wrap(value).getLong() != id) {
            throw new AssertionError("The store has no value for " + key + ", or another row's.");
        }
        return ByteBuffer.wrap(value);
    }

    synchronized void requireFinal(byte @Nullable [] value) {
        ByteBuffer stored = requireOwn(value);
        if (stored.getLong(STAMP) < leastStamp || Math.abs(stored.getLong(COUNT) - count) > doubts) {
            throw new AssertionError("The store has lost or repeated a write to " + key + ".");
        }
    }
}

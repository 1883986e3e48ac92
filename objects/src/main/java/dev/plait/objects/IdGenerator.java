package dev.plait.objects;

import dev.plait.objects.internal.state.Blocks;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.View;
import java.util.concurrent.locks.ReentrantLock;
import lombok.AccessLevel;
import lombok.RequiredArgsConstructor;

/**
 * Positive numbers that are never given out twice, by any client. Those from one generator rise. It takes them from the
 * store in blocks that grow with use, so there are gaps, and no order between generators. Thread-safe.
 */
@RequiredArgsConstructor(access = AccessLevel.PRIVATE)
public final class IdGenerator {
    private static final long MAX_BLOCK = 65_536;

    private final Plait plait;
    private final Blocks blocks;
    private final ReentrantLock lock = new ReentrantLock();

    // Guarded by the lock.
    private long next;
    private long end;
    private long blockSize = 16;

    public static IdGenerator open(Plait plait, String name) {
        return new IdGenerator(plait, plait.open(name, Blocks.class, View.remote()));
    }

    /** It is no part of a transaction, so a number stays used when that fails. */
    public long next() {
        lock.lock();
        try {
            if (next == end) {
                end = takeBlock();
                next = end - blockSize;
                blockSize = Math.min(2 * blockSize, MAX_BLOCK);
            }
            return ++next;
        } finally {
            lock.unlock();
        }
    }

    private long takeBlock() {
        try {
            return plait.collectionSupport().outsideTransaction(() -> blocks.take(blockSize));
        } catch (OutcomeUnknownException e) {
            throw new UnavailableException("No number could be had. " + e.getMessage());
        }
    }
}

package dev.plait.txn.internal.engine;

/**
 * The word that is a row's version and its lock at once.
 *
 * <pre>
 * 0 | epoch: 42 bits | sequence: 18 bits | unhooked | absent | locked
 * </pre>
 *
 * Epochs count from 1 in each process and are not stored, so they last for years at any rate at which they can close.
 */
public final class Tids {
    static final long LOCKED = 1;

    /** The key has no row: it was deleted, or an insert has not committed yet. */
    static final long ABSENT = 2;

    /** The cell has left the tree, so its key may have another by now. This is the paper's latest-version bit. */
    static final long UNHOOKED = 4;

    static final long STEP = 8;
    private static final int SEQUENCE_SHIFT = 3;
    private static final int EPOCH_SHIFT = 21;
    static final int MAX_SEQUENCE = (1 << (EPOCH_SHIFT - SEQUENCE_SHIFT)) - 1;

    private Tids() {}

    static long of(long epoch, int sequence) {
        return epoch << EPOCH_SHIFT | (long) sequence << SEQUENCE_SHIFT;
    }

    static long withoutStatus(long word) {
        return word & -STEP;
    }

    static long epoch(long word) {
        return word >>> EPOCH_SHIFT;
    }

    static int sequence(long word) {
        return (int) (word >>> SEQUENCE_SHIFT) & MAX_SEQUENCE;
    }

    static boolean isAbsent(long word) {
        return (word & ABSENT) != 0;
    }

    static boolean isUnhooked(long word) {
        return (word & UNHOOKED) != 0;
    }
}

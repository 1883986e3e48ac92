package dev.plait.txn.internal.tree;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** What the spin locks have in common. */
public final class Handles {
    private static final int SPINS = 64;

    private Handles() {}

    public static VarHandle field(MethodHandles.Lookup lookup, String name, Class<?> type) {
        try {
            return lookup.findVarHandle(lookup.lookupClass(), name, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(name, e);
        }
    }

    /** A lock is held for microseconds, unless its holder has lost the processor; then spinning only delays it. */
    @SuppressWarnings("ThreadPriorityCheck")
    public static void pause(int spins) {
        if (spins >= 0 && spins < SPINS) {
            Thread.onSpinWait();
        } else {
            Thread.yield();
        }
    }
}

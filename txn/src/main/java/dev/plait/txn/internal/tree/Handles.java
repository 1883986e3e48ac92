package dev.plait.txn.internal.tree;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Memory accesses that the tree and its entries have in common. */
public final class Handles {
    private static final int SPINS = 64;

    @SuppressWarnings("UnusedVariable")
    private static long kept;

    private Handles() {}

    /** Java has no prefetch, so lines are loaded instead. This keeps the JIT from dropping the loads. */
    static void keep(long sumOfLoads) {
        if (sumOfLoads == 0x5eed5eed5eed5eedL) {
            kept++;
        }
    }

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

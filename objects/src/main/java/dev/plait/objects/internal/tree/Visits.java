package dev.plait.objects.internal.tree;

import dev.plait.runtime.Ref;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the thread's transaction has done with each leaf. It belongs to that thread. */
final class Visits {
    private static final ThreadLocal<@Nullable Visits> CURRENT = new ThreadLocal<>();

    /** See {@link Forest#transactBlindly}. */
    boolean trustsHints;

    private final WeakReference<Object> transaction;
    private final Map<Place, Visit> visits = new HashMap<>();

    private record Place(long forest, Ref leaf) {}

    static final class Visit {
        /** Whether the transaction has seen that the reference is alive at its snapshot. */
        boolean confirmed;

        long weightWritten;
        boolean checksGrowth;
        boolean checksShrinkage;
    }

    private Visits(Object transaction) {
        this.transaction = new WeakReference<>(transaction);
    }

    /** Null outside a transaction. */
    static @Nullable Visits current(Forest forest) {
        Object transaction = forest.support.currentTransaction();
        if (transaction == null) {
            return null;
        }
        Visits visits = CURRENT.get();
        if (visits == null || !visits.transaction.refersTo(transaction)) {
            visits = new Visits(transaction);
            CURRENT.set(visits);
        }
        return visits;
    }

    Visit to(Forest forest, Route route) {
        return visits.computeIfAbsent(new Place(forest.id, route.leaf()), place -> new Visit());
    }

    /** The transaction has itself killed references. */
    void forget() {
        visits.clear();
    }
}

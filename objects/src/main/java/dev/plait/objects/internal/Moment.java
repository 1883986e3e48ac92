package dev.plait.objects.internal;

import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.View;
import java.util.function.Supplier;
import lombok.AccessLevel;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** One point in a store's history, for reads that outlast a call, as an iterator's do. */
@RequiredArgsConstructor(access = AccessLevel.PRIVATE)
public final class Moment {
    private static final long NO_ADDRESS = -1;

    private final Plait plait;
    private final @Nullable Object transaction;
    private final long address;

    /** What the view shows to this thread now: a historical view's own past, the transaction, or the present. */
    public static Moment now(Plait plait, View view) {
        if (view.isHistorical()) {
            return new Moment(plait, null, NO_ADDRESS);
        }
        Object transaction = plait.collectionSupport().currentTransaction();
        return new Moment(plait, transaction, transaction == null ? plait.address() : NO_ADDRESS);
    }

    public <R> R read(Supplier<R> body) {
        if (address != NO_ADDRESS) {
            return plait.snapshotAt(address, body::get);
        } else if (transaction != null
                && transaction != plait.collectionSupport().currentTransaction()) {
            throw new PlaitException("This iterator was made in a transaction or snapshot, and cannot fetch more"
                    + " outside it. Finish iterating inside, or make the iterator outside.");
        }
        return body.get();
    }

    /** Whether it is a transaction's, whose own writes show in later reads. */
    public boolean seesLaterWrites() {
        return transaction != null;
    }
}

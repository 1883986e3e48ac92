package dev.plait.txn.internal.engine;

import dev.plait.txn.Database;
import dev.plait.txn.internal.codec.Input;
import dev.plait.txn.internal.codec.Output;
import dev.plait.txn.internal.tree.Witness;
import org.jspecify.annotations.Nullable;

/** Reads the state at the end of one epoch. It records nothing, and so has nothing to validate. */
public final class Snapshot extends Reader {
    private final long epoch;

    private Snapshot(Schema schema, long epoch) {
        super(schema, new Output(256));
        this.epoch = epoch;
    }

    /** Runs the body on the given schema, or with null on the one that its epoch shows. */
    public static <R extends @Nullable Object, E extends Throwable> R run(
            Timeline timeline, @Nullable Schema schema, Database.SnapshotBody<R, E> body) throws E {
        Epoch epoch = timeline.pin();
        try {
            epoch.await(false);
            Snapshot snapshot = new Snapshot(schema != null ? schema : epoch.schema, epoch.number);
            try {
                return body.call(snapshot);
            } finally {
                snapshot.finish();
            }
        } finally {
            timeline.unpin(epoch);
        }
    }

    @Override
    @Nullable
    Input read(Cell cell) {
        return cell.readAt(epoch, scratch);
    }

    @Override
    Witness witness() {
        return Witness.NONE;
    }
}

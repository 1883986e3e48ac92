package dev.plait.runtime.internal.engine;

import dev.plait.runtime.NamedSnapshots;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.life.Catalog;
import dev.plait.runtime.internal.life.Lifeline;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.life.SnapshotTable;
import dev.plait.runtime.internal.object.Key;
import dev.plait.runtime.internal.object.Life;
import dev.plait.runtime.internal.object.Op;
import dev.plait.runtime.internal.txn.Attempt;
import dev.plait.runtime.internal.txn.Transactions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import lombok.RequiredArgsConstructor;

/**
 * Deletes and rolls back an object together with its descendants, without their classes. They are listed after the
 * transaction's snapshot, and one that is created later writes {@link Key#CHILDREN} of its parent, which this reads.
 */
@RequiredArgsConstructor
final class Families {
    /** About half of what the limit on an entry's names and keys allows. */
    private static final int DELETIONS_AT_ONCE = 16_384;

    private final LogAccess log;
    private final Transactions transactions;
    private final Catalog catalog;
    private final SnapshotTable snapshots;

    /** What a transaction did: nothing, all of it, or as much as it could take. */
    private enum Progress {
        ABSENT,
        DONE,
        PARTLY
    }

    /** Outside a transaction, a family too large for one entry goes in several, children first. */
    boolean delete(ObjectName name) {
        int limit = transactions.current() == null ? DELETIONS_AT_ONCE : Integer.MAX_VALUE;
        Progress progress;
        do {
            progress = transactions.within(attempt -> delete(attempt, name, limit));
        } while (progress == Progress.PARTLY);
        return progress == Progress.DONE;
    }

    private Progress delete(Attempt attempt, ObjectName name, int limit) {
        Lifeline root = new Lifeline(log, name);
        if (attempt.life(root) == null) {
            return Progress.ABSENT;
        }
        Set<ObjectName> names = new LinkedHashSet<>(catalog.descendants(name));
        names.addAll(attempt.changedBelow(name));
        List<Lifeline> doomed = new ArrayList<>(List.of(root));
        for (Catalog.Item item : catalog.lookUp(List.copyOf(names), attempt.snapshot())) {
            if (attempt.life(item.line()) != null) {
                doomed.add(item.line());
            }
        }
        for (Lifeline line : doomed.subList(Math.max(0, doomed.size() - limit), doomed.size())) {
            attempt.dependOn(line, List.of(Key.CHILDREN));
            attempt.change(line, new Op.Deletion());
        }
        return doomed.size() > limit ? Progress.PARTLY : Progress.DONE;
    }

    long rollBack(String snapshot, Collection<ObjectName> roots) {
        if (transactions.current() != null) {
            throw new PlaitException("A rollback cannot be part of a transaction. Call it outside.");
        }
        Attempt done = transactions.within(attempt -> {
            attempt.watch(SnapshotTable.STREAM);
            NamedSnapshots.Snapshot target = snapshots.read().named(snapshot);
            if (target == null) {
                throw new PlaitException(
                        "There is no snapshot '" + snapshot + "'. List the snapshots for their names.");
            }
            roots.forEach(root -> rollBack(attempt, root, target));
            return attempt;
        });
        return done.address() != 0 ? done.address() : done.snapshot();
    }

    private void rollBack(Attempt attempt, ObjectName root, NamedSnapshots.Snapshot target) {
        List<ObjectName> names = new ArrayList<>(List.of(root));
        names.addAll(catalog.descendants(root));
        List<Catalog.Item> then = catalog.lookUp(names, target.address());
        List<Catalog.Item> now = catalog.lookUp(names, attempt.snapshot());
        List<Long> tails = catalog.tails(names);
        if (then.get(0).life() == null && now.get(0).life() == null) {
            throw new PlaitException("There is no object '" + root + "', now or in snapshot '" + target.name()
                    + "'. Nothing was rolled back.");
        }
        for (int i = 0; i < names.size(); i++) {
            Lifeline line = now.get(i).line();
            Life old = then.get(i).life();
            boolean changed = tails.get(i) > target.address()
                    && (old != null || now.get(i).life() != null);
            attempt.dependOn(line, changed ? List.of(Key.CHILDREN) : List.of());
            if (changed) {
                attempt.change(line, old == null ? new Op.Deletion() : new Op.Reversion(old, target.address()));
            }
        }
    }
}

package dev.plait.runtime.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.NamedSnapshots;
import dev.plait.runtime.NamedSnapshots.Snapshot;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.life.SnapshotTable;
import java.util.Collection;
import java.util.List;
import lombok.RequiredArgsConstructor;

/** The named snapshots, as one client reaches them. */
@RequiredArgsConstructor
final class StoreSnapshots implements NamedSnapshots {
    private final Engine engine;
    private final SnapshotTable table;

    @Override
    public Snapshot create(String name) {
        engine.requireUsable();
        return table.create(requireNonNull(name, "name"));
    }

    @Override
    public List<Snapshot> list() {
        engine.requireUsable();
        return List.copyOf(table.read().snapshots());
    }

    @Override
    public boolean delete(String name) {
        engine.requireUsable();
        return table.delete(requireNonNull(name, "name"));
    }

    @Override
    public long rollBack(String snapshot, Collection<String> objects) {
        engine.requireUsable();
        return engine.families.rollBack(
                requireNonNull(snapshot, "snapshot"),
                objects.stream().distinct().map(ObjectName::root).toList());
    }
}

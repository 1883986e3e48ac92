package dev.plait.runtime.internal.view;

import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.object.Counters;
import dev.plait.runtime.internal.object.ObjectClass;
import dev.plait.runtime.internal.object.Player;
import dev.plait.runtime.internal.object.UnknownFields;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import lombok.EqualsAndHashCode;
import lombok.RequiredArgsConstructor;

/** A client's views. One lives as long as a proxy refers to it, or the {@link Budget} keeps it. */
public final class ViewTable {
    private final Surroundings around;
    private final UnknownFields unknownFields = new UnknownFields();
    private final Map<Id, Slot> views = new ConcurrentHashMap<>();
    private final ReferenceQueue<ObjectView> collected = new ReferenceQueue<>();

    public ViewTable(OwnWrites log, Snapshots snapshots, Counters counters, ViewSettings settings) {
        around = new Surroundings(log, snapshots, counters, settings, new Budget(settings.memoryBytes(), counters));
    }

    /** Not a record, whose generated equals is slow to link in a new JVM. */
    @EqualsAndHashCode
    @RequiredArgsConstructor
    private static final class Id {
        private final String name;
        private final ObjectClass type;
    }

    private static final class Slot extends WeakReference<ObjectView> {
        private final Id id;

        Slot(Id id, ObjectView view, ReferenceQueue<ObjectView> queue) {
            super(view, queue);
            this.id = id;
        }
    }

    public ObjectView get(ObjectName name, ObjectClass type) {
        for (Reference<?> gone = collected.poll(); gone != null; gone = collected.poll()) {
            views.remove(((Slot) gone).id, gone);
        }
        Id id = new Id(name.full(), type);
        while (true) {
            Slot slot = views.get(id);
            ObjectView view = slot == null ? null : slot.get();
            if (view == null) {
                long author = around.log().random().nextLong();
                Player player = new Player(
                        name.toString(), type, author, around.settings().clock(), around.counters(), unknownFields);
                view = new ObjectView(around, name, type, player);
                Slot fresh = new Slot(id, view, collected);
                if (!(slot == null ? views.putIfAbsent(id, fresh) == null : views.replace(id, slot, fresh))) {
                    continue;
                }
                around.log().retain(view);
                view.charge();
            }
            return view;
        }
    }

    /**
     * Lets go of the versions that no snapshot needs any more, which a view otherwise does only when it moves on. Returns whether
     * a checkpoint waits for a later call.
     */
    public boolean tidy() {
        boolean waits = false;
        for (ObjectView view : around.budget().views()) {
            waits |= view.tidy();
        }
        return waits;
    }

    /** Forgets the views of all other classes, and returns their names. */
    public List<ObjectName> retain(Set<ObjectClass> types) {
        List<Id> dropped =
                views.keySet().stream().filter(id -> !types.contains(id.type)).toList();
        dropped.forEach(views::remove);
        around.budget().retain(view -> types.contains(view.type()));
        return dropped.stream().map(id -> new ObjectName(id.name)).toList();
    }

    public void clear() {
        views.clear();
        around.budget().clear();
    }
}

package dev.plait.runtime.internal.view;

import dev.plait.runtime.internal.object.Counters;
import dev.plait.runtime.internal.object.ObjectClass;
import dev.plait.runtime.internal.object.Player;
import dev.plait.runtime.internal.object.UnknownFields;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.time.Clock;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import lombok.EqualsAndHashCode;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * A client's views. One lives as long as a proxy refers to it. Up to 1,024 recently opened ones are also kept while
 * memory allows, so that code which opens an object for each request does not replay it after every collection.
 */
@RequiredArgsConstructor
public final class ViewTable {
    private static final int RECENT = 1024;

    private final OwnWrites log;
    private final Snapshots snapshots;
    private final Clock clock;
    private final Counters counters;
    private final UnknownFields unknownFields = new UnknownFields();
    private final Map<Id, Slot> views = new ConcurrentHashMap<>();
    private final ReferenceQueue<ObjectView> collected = new ReferenceQueue<>();
    private final AtomicReferenceArray<@Nullable SoftReference<ObjectView>> recent = new AtomicReferenceArray<>(RECENT);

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

    public ObjectView get(String name, ObjectClass type) {
        for (Reference<?> gone = collected.poll(); gone != null; gone = collected.poll()) {
            views.remove(((Slot) gone).id, gone);
        }
        Id id = new Id(name, type);
        while (true) {
            Slot slot = views.get(id);
            ObjectView view = slot == null ? null : slot.get();
            if (view == null) {
                view = new ObjectView(
                        name, type, new Player(name, type, clock, counters, unknownFields), log, snapshots);
                Slot fresh = new Slot(id, view, collected);
                if (!(slot == null ? views.putIfAbsent(id, fresh) == null : views.replace(id, slot, fresh))) {
                    continue;
                }
            }
            recent.set(Math.floorMod(view.streamHash(), RECENT), new SoftReference<>(view));
            return view;
        }
    }

    public void clear() {
        views.clear();
        for (int i = 0; i < RECENT; i++) {
            recent.set(i, null);
        }
    }
}

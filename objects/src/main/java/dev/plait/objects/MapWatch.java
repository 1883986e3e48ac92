package dev.plait.objects;

import dev.plait.objects.internal.map.Edit;
import dev.plait.objects.internal.map.Table;
import dev.plait.objects.internal.state.Range;
import dev.plait.runtime.Bytes;
import dev.plait.runtime.Change;
import dev.plait.runtime.NoSuchObjectException;
import dev.plait.runtime.Observation;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.Watch;
import dev.plait.runtime.Watches;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import lombok.Getter;
import lombok.RequiredArgsConstructor;
import lombok.ToString;
import lombok.experimental.Accessors;
import org.jspecify.annotations.Nullable;

/** Turns the calls on a tree's nodes into the events of one range of its map. */
@RequiredArgsConstructor
final class MapWatch<K, V> {
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Table<K, V> table;
    private final Range range;
    private final Consumer<MapEvent<K, V>> listener;

    private volatile @Nullable Watch running;

    Watch start() {
        return keep(watches().mirror(table.forest.root, root -> true, this::onState, this::onChange));
    }

    Watch resume(long after) {
        return keep(watches().mirror(table.forest.root, after, root -> true, this::onState, this::onChange));
    }

    private Watches watches() {
        return table.forest.plait().watches();
    }

    private Watch keep(Watch watch) {
        running = watch;
        return watch;
    }

    private void onState(Observation<Boolean> state) {
        listener.accept(new Event(state.address(), true, Map.of(), Set.of()));
    }

    private void onChange(Change change) {
        Map<K, V> written = new LinkedHashMap<>();
        Set<K> removed = new LinkedHashSet<>();
        for (Edit logged : Edit.allOf(change)) {
            Edit edit = logged instanceof Edit.Computed computed ? resultOf(computed.key(), change.address()) : logged;
            if (!(edit instanceof Edit.Write write)) {
                if (!(edit instanceof Edit.Clear clear
                        && clear.range().within(range).isEmpty())) {
                    tell(new Event(change.address(), true, Map.of(), Set.of()));
                    return;
                }
            } else if (range.contains(write.key())) {
                K key = table.keys.decode(write.key());
                Bytes value = write.value();
                if (value == null) {
                    written.remove(key);
                    removed.add(key);
                } else {
                    removed.remove(key);
                    written.put(key, table.values.unpack(value));
                }
            }
        }
        if (!written.isEmpty() || !removed.isEmpty()) {
            tell(new Event(change.address(), false, written, removed));
        }
    }

    /** The watch may have been closed while a result was being read. */
    private void tell(Event event) {
        if (!hasEnded()) {
            listener.accept(event);
        }
    }

    private boolean hasEnded() {
        Watch watch = running;
        return watch != null && watch.ended().isDone();
    }

    private Edit resultOf(byte[] key, long address) {
        if (!range.contains(key)) {
            return new Edit.Write(key, null);
        }
        while (true) {
            try {
                return table.forest.plait().snapshotAt(address, () -> new Edit.Write(key, table.tree.get(key)));
            } catch (TrimmedException | NoSuchObjectException e) {
                return new Edit.Replacement();
            } catch (UnavailableException e) {
                if (hasEnded()) {
                    throw e;
                }
                // A watch outlasts any outage. An overloaded client refuses at once, hence the pause.
                LockSupport.parkNanos(RETRY_NANOS);
            }
        }
    }

    @Getter
    @Accessors(fluent = true)
    @ToString
    @RequiredArgsConstructor
    private final class Event implements MapEvent<K, V> {
        private final long address;
        private final boolean isReset;
        private final Map<K, V> written;
        private final Set<K> removed;

        @Override
        public Map<K, V> state() {
            try {
                return new AbstractSharedMap<>(table.at(address), range, false) {};
            } catch (NoSuchObjectException e) {
                return Map.of();
            }
        }
    }
}

package dev.plait.logunit.internal.store;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Part;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The entries above the mark. It belongs to the loop. */
final class HeldEntries {
    /** An entry and the place of its record. */
    record Held(Entry entry, IndexedSegment home, int offset, int length) {}

    private final NavigableMap<Long, Held> byAddress = new TreeMap<>();
    private final Map<String, Integer> countByStream = new LinkedHashMap<>();

    void add(Held held) {
        if (byAddress.putIfAbsent(held.entry.address(), held) != null) {
            throw new IllegalStateException("Two entries at address " + held.entry.address());
        }
        count(held, 1);
    }

    @Nullable
    Entry at(long address) {
        Held held = byAddress.get(address);
        return held == null ? null : held.entry;
    }

    boolean touches(String stream) {
        return countByStream.containsKey(stream);
    }

    List<Entry> entries() {
        return byAddress.values().stream().map(Held::entry).toList();
    }

    /** Removes and returns the lowest entry, if the mark has passed it. */
    @Nullable
    Held pollThrough(long mark) {
        if (byAddress.isEmpty() || byAddress.firstKey() > mark) {
            return null;
        }
        Held held = byAddress.pollFirstEntry().getValue();
        count(held, -1);
        return held;
    }

    /** Removes and returns what this epoch or an earlier one wrote beyond {@code end}. */
    List<Held> removeBeyond(long epoch, long end) {
        List<Held> removed = byAddress.tailMap(end, false).values().stream()
                .filter(held -> held.entry.origin().epoch() <= epoch)
                .toList();
        for (Held held : removed) {
            byAddress.remove(held.entry.address());
            count(held, -1);
        }
        return removed;
    }

    private void count(Held held, int change) {
        held.home.heldEntries += change;
        for (Part part : held.entry.parts()) {
            countByStream.merge(part.stream(), change, (count, more) -> count + more == 0 ? null : count + more);
        }
    }
}

package dev.plait.logunit.internal;

import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.protocol.internal.entry.Entry;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;

/**
 * Turns a damaged entry into a gap, which {@link CatchUp} fills like any other. If the gap is filled without the entry,
 * it had been trimmed, and its damaged record is passed over from then on. Owned by the node's loop.
 */
@Slf4j
@RequiredArgsConstructor
public final class Damage {
    private final EntryStore store;
    private final Set<Long> unreplaced = new TreeSet<>();
    private long reports;

    /** Returns false if the entry is known not to be needed. */
    boolean report(long address) {
        if (unreplaced.add(address)) {
            log.error(
                    "The entry at address {} is damaged, and will be copied from another node. Check the disk.",
                    address);
            reports++;
            store.vouch(store.holdings().without(address), store.mark(), () -> {});
            return true;
        }
        return store.holdings().missing().contains(address);
    }

    void onReplaced(List<Entry> entries) {
        if (!unreplaced.isEmpty()) {
            entries.forEach(entry -> unreplaced.remove(entry.address()));
        }
    }

    /** How many damaged entries have been met. */
    public long reports() {
        return reports;
    }
}

package dev.plait.logunit.internal;

import dev.plait.protocol.internal.layout.Shards;
import java.util.LinkedHashSet;
import java.util.Set;
import lombok.extern.slf4j.Slf4j;

/**
 * The damaged entries that this node has met, until {@link CatchUp} has replaced them. They are not gaps: the indexes
 * still say which reads need them, so all others go on, even if no intact copy is left anywhere. Nor need they outlive
 * the process, since the next read meets them again. Owned by the node's loop.
 */
@Slf4j
public final class Damage {
    private final Set<Long> addresses = new LinkedHashSet<>();

    void report(long address) {
        if (addresses.add(address)) {
            log.error(
                    "The entry at address {} is damaged, and will be copied from another node. Check the disk.",
                    address);
        }
    }

    /** The entry whose turn it is, or 0 if there is none. */
    long next() {
        if (addresses.isEmpty()) {
            return 0;
        }
        long address = addresses.iterator().next();
        addresses.remove(address);
        addresses.add(address);
        return address;
    }

    /** The range is now whole in these shards. */
    void onFilled(long shards, long after, long through) {
        addresses.removeIf(
                address -> address > after && address <= through && (Shards.ofAddress(address) & shards) != 0);
    }

    /** The stripes that have damaged entries here. */
    public long stripes() {
        return addresses.stream().mapToLong(Shards::ofAddress).reduce(0, (a, b) -> a | b);
    }

    public int size() {
        return addresses.size();
    }
}

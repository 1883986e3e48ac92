package dev.plait.server.internal.backup;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a backup file holds: the log after one address through another.
 *
 * @param base the backup that it continues, or null if it is a full one
 * @param wholeThrough it can be restored to any address up to this
 * @param floor and to any from this to {@code through}
 * @param commitMillis of the entry at {@code through}, or 0 if that is not there
 * @param asOf it has every write that was acknowledged by then, on the clock of the machine that took it
 */
public record Contents(
        UUID id,
        UUID cluster,
        @Nullable UUID base,
        long after,
        long wholeThrough,
        long floor,
        long through,
        long commitMillis,
        long entries,
        Instant asOf,
        long bytes) {

    boolean restoresTo(long address) {
        return address >= after && address <= through && (address <= wholeThrough || address >= floor);
    }
}

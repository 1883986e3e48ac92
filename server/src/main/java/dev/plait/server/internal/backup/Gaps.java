package dev.plait.server.internal.backup;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.entry.Trim;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.life.SnapshotTable;
import dev.plait.runtime.internal.life.TrimHolds;
import java.util.List;

/**
 * Follows a copy of the log, and works out at which addresses it is a state of the store.
 *
 * <p>Those before its first gap are, and its end is. One between the last gap and the end is unless a later trim released
 * something that the state there needs. Of a stream with an unknown owner, any trim may have. Of an object, it has only if the
 * base to which it trims is later too, or if a named snapshot has gone in between.
 */
final class Gaps {
    private long through;
    private long wholeThrough;
    private long floor;
    private long snapshotsChanged;
    private long newestSweptBase;

    Gaps(long after) {
        through = after;
        wholeThrough = after;
    }

    /** Whether the entry is the next after the address, with all its parts. */
    static boolean follows(Entry entry, long address) {
        return entry.address() == address + 1 && !Stretch.hasLostParts(entry);
    }

    void add(List<Entry> entries, long end) {
        for (Entry entry : entries) {
            if (!follows(entry, through)) {
                floor = Math.max(floor, Stretch.hasLostParts(entry) ? entry.address() : entry.address() - 1);
            }
            through = entry.address();
            if (floor == 0) {
                wholeThrough = through;
            } else {
                floor = Math.max(floor, leastAddressUnharmedBy(entry));
            }
            if (entry.parts().stream().anyMatch(part -> part.stream().equals(SnapshotTable.STREAM))) {
                snapshotsChanged = through;
            }
        }
        floor = end > through ? end : floor;
        through = end;
    }

    /** A store that was restored to an earlier address has objects' trims whose entries it never had. */
    void addSwept(List<Trim> trims) {
        for (Trim trim : trims) {
            if (trim.stream().startsWith(ObjectName.LIFE_PREFIX)) {
                newestSweptBase = Math.max(newestSweptBase, trim.bounds().trimmedThrough() + 1);
            }
        }
    }

    private long leastAddressUnharmedBy(Entry entry) {
        long least = 0;
        for (Part part : entry.parts()) {
            if (part.kind() != Part.Kind.TRIM
                    || part.trimThrough() == 0
                    || part.stream().startsWith(TrimHolds.PREFIX)) {
                continue;
            } else if (part.stream().startsWith(ObjectName.LIFE_PREFIX)) {
                return Math.min(entry.address(), Math.max(part.trimThrough() + 1, snapshotsChanged));
            }
            least = entry.address();
        }
        return least;
    }

    long wholeThrough() {
        return wholeThrough;
    }

    /** The first address of the run that reaches the end. */
    long floor() {
        if (floor == 0) {
            return through;
        }
        return newestSweptBase <= floor ? floor : Math.min(through, Math.max(newestSweptBase, snapshotsChanged));
    }
}

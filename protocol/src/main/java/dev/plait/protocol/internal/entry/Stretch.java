package dev.plait.protocol.internal.entry;

import java.util.List;

/**
 * Committed entries, in order, up to an address. Where compaction has dropped a part's payload, a trim through the entry's
 * own address stands in for that part.
 *
 * @param whole whether every entry that was ever in the range could be looked at, with all its parts
 */
public record Stretch(List<Entry> entries, long through, boolean whole) {
    public static Part lostPart(Entry entry, String stream) {
        return Part.trim(stream, entry.address());
    }

    public static boolean hasLostParts(Entry entry) {
        return entry.parts().stream()
                .anyMatch(part -> part.kind() == Part.Kind.TRIM && part.trimThrough() >= entry.address());
    }

    /** Takes all that is left of the entries in a range. */
    public static Stretch of(long after, List<Entry> entries, long through) {
        return new Stretch(
                entries,
                through,
                entries.size() == through - after && entries.stream().noneMatch(Stretch::hasLostParts));
    }
}

package dev.plait.protocol.internal.entry;

import java.util.List;

/**
 * The answer to a {@link StreamRange}.
 *
 * @param entries a gap-free run of the stream from the end at which the read began; not empty if {@code more}
 * @param through the range's upper end, with {@code LATEST} replaced by the mark
 * @param more whether the range holds entries beyond these
 */
public record StreamPage(List<StreamEntry> entries, long through, boolean more) {
    /** The address up to which a forward reader has now seen the whole stream. */
    public long completeThrough() {
        return more ? entries.get(entries.size() - 1).address() : through;
    }
}

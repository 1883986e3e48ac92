package dev.plait.logunit.internal.index;

import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import java.util.ArrayList;
import java.util.List;
import lombok.RequiredArgsConstructor;

/** Collects the answer to a range, up to the limits of a page. */
@RequiredArgsConstructor
public final class PageBuilder {
    private final StreamRange range;
    private final List<StreamEntry> entries = new ArrayList<>();
    private long bytes;

    public void add(StreamEntry entry) {
        entries.add(entry);
        bytes += entry.payload().length;
    }

    public int size() {
        return entries.size();
    }

    public boolean isFull() {
        return entries.size() >= range.maxEntries() || bytes >= Limits.PAGE_BYTES;
    }

    public StreamPage build(boolean more) {
        return new StreamPage(entries, range.through(), more);
    }
}

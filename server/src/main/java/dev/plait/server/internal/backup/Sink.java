package dev.plait.server.internal.backup;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Trim;
import java.util.List;

/** Takes a copy of the log, in order. */
interface Sink {
    /** All that is left of the log from the last call's address through this one. */
    void onEntries(List<Entry> entries, long through);

    void onTrims(List<Trim> trims);
}

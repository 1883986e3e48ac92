package dev.plait.server.internal.backup;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Trim;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import lombok.RequiredArgsConstructor;

/** Finds the address that a copy of the log had reached at a time. */
@RequiredArgsConstructor
final class Timeline implements Sink {
    private final Instant time;
    private long last;
    private long next;

    @Override
    public void onEntries(List<Entry> entries, long through) {
        for (Entry entry : entries) {
            if (!Instant.ofEpochMilli(entry.commitMillis()).isAfter(time)) {
                last = entry.address();
            } else if (next == 0) {
                next = entry.address();
            }
        }
    }

    @Override
    public void onTrims(List<Trim> trims) {}

    boolean hasLaterEntry() {
        return next != 0;
    }

    /** Empty if the time may fall in a gap, whose entries took their times with them. */
    OptionalLong address(long end) {
        return last == (next == 0 ? end : next - 1) ? OptionalLong.of(last) : OptionalLong.empty();
    }
}

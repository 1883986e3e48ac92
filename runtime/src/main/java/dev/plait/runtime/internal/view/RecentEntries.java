package dev.plait.runtime.internal.view;

import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The last entries that a view played, without a gap, so that rebuilding a recent version needs no round trip. */
final class RecentEntries {
    private static final int MAX_ENTRIES = 1024;
    private static final long MAX_BYTES = 4 << 20;

    private final Deque<StreamEntry> entries = new ArrayDeque<>(0);
    private long bytes;
    /** All the stream's entries after this address, and through the next, are here. */
    private long after;

    private long through;

    /** Adds the entries that follow the one at {@code previous}, and forgets those up to {@code unneeded}. */
    synchronized void add(long previous, List<StreamEntry> played, long unneeded) {
        if (previous > through) {
            forgetThrough(through);
            after = previous;
            through = previous;
        }
        for (StreamEntry entry : played) {
            if (entry.address() > through) {
                entries.addLast(entry);
                bytes += entry.payload().length;
                through = entry.address();
            }
        }
        forgetThrough(unneeded);
    }

    /** The entries in a range, or null if some of them are not here. */
    synchronized @Nullable StreamPage page(long from, long to) {
        if (from < after || to > through) {
            return null;
        }
        List<StreamEntry> page = new ArrayList<>();
        for (Iterator<StreamEntry> newestFirst = entries.descendingIterator(); newestFirst.hasNext(); ) {
            StreamEntry entry = newestFirst.next();
            if (entry.address() <= from) {
                break;
            } else if (entry.address() <= to) {
                page.add(entry);
            }
        }
        Collections.reverse(page);
        return new StreamPage(page, to, false);
    }

    synchronized long bytes() {
        return bytes;
    }

    synchronized void forgetThrough(long address) {
        while (!entries.isEmpty()
                && (entries.getFirst().address() <= address || entries.size() > MAX_ENTRIES || bytes > MAX_BYTES)) {
            StreamEntry oldest = entries.removeFirst();
            bytes -= oldest.payload().length;
            after = oldest.address();
        }
    }
}

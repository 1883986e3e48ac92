package dev.plait.logunit.internal;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.EntryCodec;
import dev.plait.protocol.internal.entry.Stretch;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The newest committed entries, for followers that have just missed them. Owned by the node's loop. */
final class LogTail {
    private static final int MAX_ENTRIES = 256;
    private static final long MAX_BYTES = 1 << 20;

    private final ArrayDeque<Entry> entries = new ArrayDeque<>();
    private long through;
    private long bytes;

    /** Takes a run without gaps that begins right after an address. */
    void add(long after, List<Entry> run) {
        if (after != through) {
            entries.clear();
            bytes = 0;
        }
        for (Entry entry : run) {
            entries.addLast(entry);
            bytes += EntryCodec.maxBytes(entry.parts());
        }
        through = after + run.size();
        while (entries.size() > MAX_ENTRIES || bytes > MAX_BYTES) {
            bytes -= EntryCodec.maxBytes(entries.removeFirst().parts());
        }
    }

    /** Null if it has nothing after the address, or does not reach back that far. */
    @Nullable
    Stretch after(long address) {
        if (address >= through || through - address > entries.size()) {
            return null;
        }
        Entry[] newest = new Entry[(int) (through - address)];
        Iterator<Entry> backwards = entries.descendingIterator();
        for (int i = newest.length - 1; i >= 0; i--) {
            newest[i] = backwards.next();
        }
        return new Stretch(Arrays.asList(newest), through, true);
    }
}

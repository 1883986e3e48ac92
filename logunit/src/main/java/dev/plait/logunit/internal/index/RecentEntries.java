package dev.plait.logunit.internal.index;

import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * The newest committed entries, up to a size, chained by stream. It belongs to the loop. Readers mostly ask for what
 * came after an address that they saw a moment ago, so the oldest entry is always the one to go.
 */
@RequiredArgsConstructor
public final class RecentEntries {
    /** A node with its entry, origin and array header. */
    private static final int NODE_HEAP_BYTES = 144;

    /** Bounds the time that a read takes from the loop. One that lies further back goes to the disk. */
    private static final int MAX_WALK = 2 * Limits.PAGE_ENTRIES;

    @RequiredArgsConstructor
    static final class Node {
        final StreamState stream;
        final StreamEntry entry;

        /** The address of the stream's entry before this one, cached or not. */
        final long previousAddress;

        @Nullable
        Node older;

        @Nullable
        Node newer;
    }

    private final long capacityBytes;
    private final Queue<Node> byAge = new ArrayDeque<>();
    private long bytes;

    /** Adds the entry that is about to become the stream's tail. */
    public void add(StreamState stream, StreamEntry entry) {
        Node node = new Node(stream, entry, stream.tail());
        node.older = stream.newest;
        if (node.older != null) {
            node.older.newer = node;
        }
        stream.newest = node;
        byAge.add(node);
        bytes += NODE_HEAP_BYTES + entry.payload().length;
        while (bytes > capacityBytes) {
            evict(byAge.remove());
        }
    }

    private void evict(Node node) {
        bytes -= NODE_HEAP_BYTES + node.entry.payload().length;
        if (node.newer == null) {
            node.stream.newest = null;
        } else {
            node.newer.older = null;
            // A dead node in the old generation would otherwise keep all its successors alive.
            node.newer = null;
        }
    }

    /** Answers a range that lies above the stream's trim, or returns null if that takes the disk. */
    public @Nullable StreamPage read(StreamState stream, StreamRange range) {
        PageBuilder page = new PageBuilder(range);
        List<StreamEntry> newestFirst = new ArrayList<>();
        long address = stream.tail();
        Node node = stream.newest;
        for (int walked = 0; address > range.after(); walked++) {
            if (page.isFull() && address <= range.through()) {
                return page.build(true);
            }
            if (node == null || walked == MAX_WALK) {
                return null;
            }
            if (address <= range.through() && range.backward()) {
                page.add(node.entry);
            } else if (address <= range.through()) {
                newestFirst.add(node.entry);
            }
            address = node.previousAddress;
            node = node.older;
        }
        int left = newestFirst.size();
        while (left > 0 && !page.isFull()) {
            page.add(newestFirst.get(--left));
        }
        return page.build(left > 0);
    }
}

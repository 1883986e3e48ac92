package dev.plait.logunit.internal.index;

import dev.plait.protocol.internal.entry.Trim;
import java.util.ArrayList;
import java.util.List;

/**
 * The streams in the order in which their trims changed, so that another node can follow them with a cursor. It lasts
 * for one run of the store, and belongs to the loop.
 */
public final class TrimFeed {
    private static final int PAGE_BYTES = 256 << 10;

    /** Some trims, with the cursor for those after them. */
    public record Page(List<Trim> trims, long cursor, boolean more) {}

    private final StreamTable streams;
    private List<StreamState> changed = List.of();
    private long firstCursor;
    private int limit;

    public TrimFeed(StreamTable streams) {
        this.streams = streams;
        restart();
    }

    public void onChanged(StreamState stream) {
        changed.add(stream);
        if (changed.size() > limit) {
            restart();
        }
    }

    /** Gets rid of repeats, at the price of every follower starting again. */
    private void restart() {
        firstCursor += changed.size() + 1;
        changed = streams.all();
        limit = 2 * changed.size() + 1024;
        changed.removeIf(stream -> stream.trimmedThrough() == 0);
    }

    /** Any cursor that this feed did not give out means the beginning. */
    public Page after(long cursor) {
        long offset = cursor - firstCursor;
        int next = offset < 0 || offset > changed.size() ? 0 : (int) offset;
        List<Trim> trims = new ArrayList<>();
        for (long bytes = 0; next < changed.size() && bytes < PAGE_BYTES; next++) {
            trims.add(changed.get(next).asTrim());
            bytes += 3L * changed.get(next).name().length() + 24;
        }
        return new Page(trims, firstCursor + next, next < changed.size());
    }
}

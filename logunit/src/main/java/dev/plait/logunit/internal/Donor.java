package dev.plait.logunit.internal;

import dev.plait.logunit.internal.index.TrimFeed;
import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.Holdings;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.message.NodeMessage.Fetch;
import dev.plait.protocol.internal.message.NodeMessage.Fetched;
import java.util.List;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;

/**
 * Gives committed entries to nodes that are catching up. Those never change, so it does so in any epoch, serving or not.
 * Owned by the node's loop.
 */
@RequiredArgsConstructor
public final class Donor {
    private final EntryStore store;
    private final Damage damage;
    /** Is added to cursors, so that one from an earlier process is not taken for one of this. */
    private final long run;

    public void onFetch(Fetch fetch, Consumer<Fetched> reply) {
        Holdings holdings = store.holdings();
        long after = fetch.after();
        long covered = after < Math.min(fetch.through(), store.mark()) ? holdings.completeAt(after + 1) : 0;
        if (covered == 0) {
            reply.accept(answer(fetch, 0, after, List.of()));
            return;
        }
        long through = Math.min(Math.min(fetch.through(), store.mark()), holdings.completeThrough(covered, after));
        long damageBefore = damage.reports();
        store.scan(
                fetch.shards(),
                after,
                through,
                new ScanReader(
                        scan -> {
                            // Damage that was met meanwhile may have made gaps in what was covered.
                            long intact = damage.reports() == damageBefore ? scan.through() : after;
                            for (long address : scan.damaged()) {
                                intact = damage.report(address) ? Math.min(intact, address - 1) : intact;
                            }
                            long end = intact;
                            List<Entry> entries = scan.entries().stream()
                                    .filter(entry -> entry.address() <= end)
                                    .toList();
                            reply.accept(answer(fetch, end > after ? covered : 0, end, entries));
                        },
                        () -> reply.accept(answer(fetch, 0, after, List.of()))));
    }

    /** The trims are taken after the entries, so that they account for whatever was recycled meanwhile. */
    private Fetched answer(Fetch fetch, long covered, long through, List<Entry> entries) {
        TrimFeed.Page trims = store.trimsAfter(fetch.trimCursor() - run);
        return new Fetched(
                fetch.tag(),
                covered,
                through,
                trims.more() ? List.of() : entries,
                trims.trims(),
                trims.cursor() + run,
                trims.more());
    }
}

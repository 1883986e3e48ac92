package dev.plait.logunit.internal;

import dev.plait.logunit.internal.index.TrimFeed;
import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.Holdings;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.layout.Shards;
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
        long resumeAfter = holdings.endOfGapAt(Shards.ALL, after + 1);
        Runnable nothing = () -> reply.accept(answer(fetch, 0, after, resumeAfter, List.of()));
        if (covered == 0) {
            nothing.run();
            return;
        }
        long through = Math.min(Math.min(fetch.through(), store.mark()), holdings.completeThrough(covered, after));
        store.scan(
                fetch.shards(),
                after,
                through,
                new ScanReader(
                        scan -> {
                            scan.damaged().forEach(damage::report);
                            long end = scan.damaged().isEmpty()
                                    ? scan.through()
                                    : scan.damaged().get(0) - 1;
                            List<Entry> entries = scan.entries().stream()
                                    .filter(entry -> entry.address() <= end)
                                    .toList();
                            reply.accept(
                                    end > after
                                            ? answer(fetch, covered, end, resumeAfter, entries)
                                            : answer(fetch, 0, after, after + 1, List.of()));
                        },
                        nothing));
    }

    /** The trims are taken after the entries, so that they account for whatever was recycled meanwhile. */
    private Fetched answer(Fetch fetch, long covered, long through, long resumeAfter, List<Entry> entries) {
        TrimFeed.Page trims = store.trimsAfter(fetch.trimCursor() - run);
        return new Fetched(
                fetch.tag(),
                covered,
                through,
                resumeAfter,
                trims.more() ? List.of() : entries,
                trims.trims(),
                trims.cursor() + run,
                trims.more());
    }
}

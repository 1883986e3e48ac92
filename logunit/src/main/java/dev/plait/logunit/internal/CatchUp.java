package dev.plait.logunit.internal;

import dev.plait.logunit.internal.journal.FrameBuilder;
import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.Holdings;
import dev.plait.logunit.internal.store.Pace;
import dev.plait.logunit.internal.store.Scan;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.layout.Ranges;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.message.NodeMessage.Fetch;
import dev.plait.protocol.internal.message.NodeMessage.Fetched;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.protocol.internal.seam.Outbox;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Fills this node's gaps from the others, in the background. Owned by the node's loop.
 *
 * <p>It works in rounds of one page. A round asks nodes in turn until it has a wanted shard whole: from one replica of
 * that shard, or from replicas of all the shards of the other kind. It journals the entries that are not here already,
 * and then makes the smaller gap durable, so a restart resumes where it was. The newest gap goes first, since a node
 * serves only what lies above all its gaps.
 *
 * <p>A node with no shards still follows the others' trims, or a full disk could never make room to come back.
 */
public final class CatchUp {
    private static final long FIRST_ANSWER_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long MAX_ANSWER_NANOS = TimeUnit.MINUTES.toNanos(5);
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Loop loop;
    private final EntryStore store;
    private final Damage damage;
    private final Outbox outbox;
    private final LongFunction<List<NodeId>> sourcesOf;
    private final long bytesPerSecond;
    private final Intake intake;
    private final Map<NodeId, Long> trimCursors = new LinkedHashMap<>();
    private @Nullable Round round;
    private boolean resting;
    private long nextTag;
    /** It doubles with each answer that is late, since a large entry on a slow network may need any time. */
    private long answerNanos = FIRST_ANSWER_NANOS;
    /** Repairs and gaps take turns, so that one that cannot be done holds up no other. */
    private boolean repairsTurn;
    /** Gaps from here up could not be filled, and wait until those below have had their turn. */
    private long ceiling = Long.MAX_VALUE;
    /** Where the gap that is being filled begins. */
    private long gapAfter;

    /** Takes the way to list the nodes that can be reached, with those likeliest to have some shards first. */
    public CatchUp(
            Loop loop,
            EntryStore store,
            Damage damage,
            Outbox outbox,
            LongFunction<List<NodeId>> sourcesOf,
            long bytesPerSecond,
            long run) {
        this.loop = loop;
        this.store = store;
        this.damage = damage;
        this.outbox = outbox;
        this.sourcesOf = sourcesOf;
        this.bytesPerSecond = bytesPerSecond;
        this.intake = new Intake(store);
        this.nextTag = run;
    }

    /** Starts a round if one is due. */
    public void poke() {
        intake.drain();
        // Entries that wait for room must not keep out the trims that would make it.
        if (store.fullReason() != null && intake.clear()) {
            rest(RETRY_NANOS);
        }
        Round current = round;
        if (current != null) {
            current.checkSource();
            return;
        }
        Holdings holdings = store.holdings();
        long incomplete = holdings.incomplete();
        if (resting) {
            return;
        }
        repairsTurn = damage.size() > 0 && (!repairsTurn || incomplete == 0);
        if (repairsTurn) {
            long address = damage.next();
            begin(new Round(Shards.ofAddress(address), address - 1, address));
            return;
        }
        if (incomplete == 0) {
            answerNanos = FIRST_ANSWER_NANOS;
            return;
        }
        long after = newestGapBelow(holdings, incomplete, ceiling);
        if (after < 0) {
            ceiling = Long.MAX_VALUE;
            rest(RETRY_NANOS);
            return;
        }
        gapAfter = after;
        long wanted = incomplete & ~holdings.completeAt(after + 1);
        begin(new Round(wanted, after, holdings.endOfGapAt(wanted, after + 1)));
    }

    /** Learns the others' trims, unless a round is under way. */
    public void followTrims() {
        if (round == null && !resting) {
            begin(new Round(0, 0, 0));
        }
    }

    private void begin(Round next) {
        round = next;
        next.askNext();
    }

    private static long newestGapBelow(Holdings holdings, long shards, long limit) {
        long newest = -1;
        for (int shard = 0; shard < Shards.COUNT; shard++) {
            for (Ranges.Range gap : holdings.gaps().get(shard).runs()) {
                if (Shards.contains(shards, shard) && gap.after() < limit) {
                    newest = Math.max(newest, gap.after());
                }
            }
        }
        return newest;
    }

    public void onFetched(NodeId from, Fetched page) {
        if (round != null && from.equals(round.source) && page.tag() == nextTag) {
            round.onFetched(from, page);
        }
    }

    private void rest(long nanos) {
        round = null;
        resting = true;
        loop.schedule(nanos, () -> {
            resting = false;
            poke();
        });
    }

    private final class Round {
        private final long wanted;
        private final long after;
        private final Iterator<NodeId> sources;
        private final NavigableMap<Long, Entry> entries = new TreeMap<>();
        private final long startNanos = loop.nanos();
        private final long wantedThrough;
        private long resumeAfter = Long.MAX_VALUE;
        private long through;
        private long covered;
        private long bytes;
        private @Nullable NodeId source;
        private long askedNanos;

        Round(long wanted, long after, long through) {
            this.wanted = wanted;
            this.after = after;
            this.through = through;
            this.wantedThrough = through;
            this.sources = sourcesOf.apply(Long.lowestOneBit(wanted)).iterator();
        }

        void askNext() {
            if (sources.hasNext()) {
                ask(sources.next());
            } else if (narrowToCoveredStripes()) {
                store(wanted);
            } else if (resumeAfter < wantedThrough) {
                // What nobody has must not keep it from what comes after.
                begin(new Round(wanted, resumeAfter, wantedThrough));
            } else {
                boolean gap = wanted != 0 && !repairsTurn;
                ceiling = gap ? gapAfter : ceiling;
                rest(gap ? 0 : RETRY_NANOS);
            }
        }

        /** A stripe that nobody vouches for has no share in the few addresses before its next one. */
        private boolean narrowToCoveredStripes() {
            long end = after;
            while (end < Math.min(through, after + Shards.STRIPES)
                    && (Shards.ofAddress(end + 1) & (covered | (store.holdings().completeAt(end + 1) & ~wanted)))
                            != 0) {
                end++;
            }
            through = end;
            return end > after;
        }

        private void ask(NodeId node) {
            source = node;
            askedNanos = loop.nanos();
            outbox.send(node, new Fetch(++nextTag, wanted, after, through, trimCursors.getOrDefault(node, 0L)));
        }

        void checkSource() {
            boolean late = source != null && loop.nanos() - askedNanos > answerNanos;
            if (late || (source != null && !sourcesOf.apply(0).contains(source))) {
                answerNanos = late ? Math.min(2 * answerNanos, MAX_ANSWER_NANOS) : answerNanos;
                source = null;
                askNext();
            }
        }

        void onFetched(NodeId from, Fetched page) {
            source = null;
            intake.add(
                    List.of(),
                    page.trims(),
                    true,
                    () -> store.backfill(List.of(), page.trims(), () -> {
                        trimCursors.put(from, page.trimCursor());
                        if (page.moreTrims()) {
                            ask(from);
                        } else {
                            take(page);
                        }
                    }));
        }

        private void take(Fetched page) {
            resumeAfter = Math.min(resumeAfter, page.resumeAfter());
            if ((page.covered() & ~covered) != 0) {
                covered |= page.covered();
                through = Math.min(through, page.through());
                page.entries().forEach(entry -> entries.put(entry.address(), entry));
            }
            bytes += FrameBuilder.recordBytes(page.entries(), page.trims());
            long filled = Shards.derivableFrom(covered) & wanted;
            if (filled == 0) {
                askNext();
            } else {
                store(filled);
            }
        }

        private void store(long filled) {
            store.scan(filled, after, through, new ScanReader(own -> write(filled, own), () -> rest(RETRY_NANOS)));
        }

        private void write(long filled, Scan own) {
            own.entries().forEach(entry -> entries.remove(entry.address()));
            List<Entry> fresh = entries.headMap(own.through(), true).values().stream()
                    .filter(entry -> (Shards.of(entry) & filled) != 0)
                    .toList();

            intake.add(
                    fresh,
                    List.of(),
                    false,
                    () -> store.backfill(fresh, List.of(), () -> {
                        damage.onFilled(filled, after, own.through());
                        store.vouch(store.holdings().with(filled, after, own.through()), store.mark(), this::finish);
                    }));
        }

        private void finish() {
            ceiling = Long.MAX_VALUE;
            long throttled = bytes * 1_000_000_000 / bytesPerSecond - (loop.nanos() - startNanos);
            rest(Math.max(throttled, store.pace().restAfter(Pace.Task.COPYING, startNanos)));
        }
    }
}

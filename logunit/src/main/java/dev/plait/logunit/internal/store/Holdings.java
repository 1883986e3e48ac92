package dev.plait.logunit.internal.store;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.Ranges;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.message.NodeMessage.Trust;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a node vouches for. At or below its mark and outside a shard's gaps, it has each of that shard's entries or knows
 * that it was trimmed. A shard of which it is no replica has a gap without end.
 *
 * <p>Each node keeps its own, beside the entries, so filling a gap takes no epoch change and no layout can promise what
 * a disk does not have.
 *
 * @param epoch the newest epoch that it has adopted
 * @param gaps by shard
 */
public record Holdings(long epoch, Trust trust, List<Ranges> gaps) {
    public static final Holdings INITIAL =
            new Holdings(0, Trust.INTACT, Collections.nCopies(Shards.COUNT, Ranges.NONE));

    private static final long ENDLESS = Long.MAX_VALUE;

    /**
     * The holdings in a later epoch. Between the old mark and the new one, the node vouches only for what it can see that
     * it has: for a stripe, each of that stripe's addresses; for a partition, every address.
     *
     * @param held the entries above {@code mark} that are not void
     */
    public Holdings in(Layout layout, long shards, long mark, Ranges held) {

        List<Ranges> next = new ArrayList<>();
        for (int shard = 0; shard < Shards.COUNT; shard++) {
            Ranges gap = trust == Trust.DAMAGED
                    ? Ranges.NONE.plus(0, mark)
                    : gaps.get(shard).minus(mark, ENDLESS);
            long first = nextMissing(shard, held, mark + 1, 1);
            long last = nextMissing(shard, held, layout.startMark(), -1);
            if (first <= last) {
                // Where a stripe has nothing between its gap and the edge, the gap goes to the edge, to be copied with
                // the rest.
                int step = shard < Shards.STRIPES ? Shards.STRIPES : 1;
                gap = gap.plus(
                        first - step <= mark ? mark : first - 1,
                        last + step > layout.startMark() ? layout.startMark() : last);
            }
            next.add(Shards.contains(shards, shard) ? gap : gap.plus(layout.startMark(), ENDLESS));
        }
        return new Holdings(layout.epoch(), Trust.INTACT, next);
    }

    private static long nextMissing(int shard, Ranges held, long from, int direction) {
        long address = from;
        while (held.contains(address) || (shard < Shards.STRIPES && Shards.ofAddress(address) != 1L << shard)) {
            address += direction;
        }
        return address;
    }

    public Holdings trusted(Trust atMost) {
        return atMost.compareTo(trust) > 0 ? new Holdings(epoch, atMost, gaps) : this;
    }

    public Holdings with(long shards, long after, long through) {
        List<Ranges> next = new ArrayList<>(gaps);
        for (int shard = 0; shard < Shards.COUNT; shard++) {
            if (Shards.contains(shards, shard)) {
                next.set(shard, next.get(shard).minus(after, through));
            }
        }
        return new Holdings(epoch, trust, next);
    }

    /** The shards of which it is a replica. */
    public long owned() {
        return where(gap -> gap.last() != ENDLESS);
    }

    /** Those of its shards in which it has something to copy. */
    public long incomplete() {
        return owned() & ~completeAfter(0);
    }

    /**
     * The shards that it has from just above the address to the mark. Only those can be read, since a gap further on might
     * hide a trim.
     */
    public long completeAfter(long address) {
        return where(gap -> gap.last() <= address && gap.last() != ENDLESS);
    }

    /** The shards that have no gap at an address up to the mark. */
    public long completeAt(long address) {
        return where(gap -> !gap.contains(address));
    }

    /** The last address before any of these shards' next gap. */
    public long completeThrough(long shards, long after) {
        long through = ENDLESS;
        for (int shard = 0; shard < Shards.COUNT; shard++) {
            Ranges.Range next = Shards.contains(shards, shard) ? gaps.get(shard).firstAbove(after) : null;
            through = next == null ? through : Math.min(through, next.after());
        }
        return through;
    }

    /** Where the first of these shards' gaps that hold this address ends. */
    public long endOfGapAt(long shards, long address) {
        return IntStream.range(0, Shards.COUNT)
                .filter(shard -> Shards.contains(shards, shard))
                .mapToObj(gaps::get)
                .filter(gap -> gap.contains(address))
                .mapToLong(gap -> requireNonNull(gap.firstAbove(address - 1)).through())
                .min()
                .orElse(ENDLESS);
    }

    /** The addresses at which any of its own shards has a gap. */
    public Ranges missing() {
        Ranges missing = Ranges.NONE;
        for (Ranges gap : gaps) {
            for (Ranges.Range run : gap.last() == ENDLESS ? List.<Ranges.Range>of() : gap.runs()) {
                missing = missing.plus(run.after(), run.through());
            }
        }
        return missing;
    }

    private long where(Predicate<Ranges> test) {
        long shards = 0;
        for (int shard = 0; shard < Shards.COUNT && trust != Trust.DAMAGED; shard++) {
            shards |= test.test(gaps.get(shard)) ? 1L << shard : 0;
        }
        return shards;
    }

    public void write(ByteWriter out) {
        out.varLong(epoch).choice(trust);
        gaps.forEach(gap -> gap.write(out));
    }

    public static Holdings read(ByteReader in) {
        return new Holdings(
                in.varLong(),
                in.choice(Trust.values()),
                Stream.generate(() -> Ranges.read(in)).limit(Shards.COUNT).toList());
    }
}

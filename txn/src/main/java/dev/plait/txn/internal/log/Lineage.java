package dev.plait.txn.internal.log;

import dev.plait.runtime.PlaitException;
import dev.plait.txn.internal.codec.Input;
import dev.plait.txn.internal.codec.Output;
import dev.plait.txn.internal.engine.Token;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Who has owned the database, and how far each one got.
 *
 * @param owner the address of the newest claim, or 0
 * @param epoch that owner's last whole epoch
 * @param earlier the same for the owners before it
 */
public record Lineage(long owner, long epoch, NavigableMap<Long, Long> earlier) {
    static final Lineage NONE = new Lineage(0, 0, Collections.emptyNavigableMap());
    private static final int MAX_EARLIER = 1000;

    Lineage through(long lastEpoch) {
        return new Lineage(owner, lastEpoch, earlier);
    }

    Lineage claimedAt(long address) {
        NavigableMap<Long, Long> all = new TreeMap<>(earlier);
        if (owner != 0) {
            all.put(owner, epoch);
        }
        if (all.size() > MAX_EARLIER) {
            all.pollFirstEntry();
        }
        return new Lineage(address, 0, all);
    }

    /** Whether the epoch of an earlier owner became durable. */
    public boolean includes(Token token) {
        Long last = earlier.get(token.owner());
        if (last == null) {
            throw new PlaitException("The token is not from this database, or is older than its last " + MAX_EARLIER
                    + " owners. Ask the database that gave it, or look for the transaction's rows.");
        }
        return token.epoch() <= last;
    }

    void writeTo(Output out) {
        out.putLong(owner);
        out.putLong(epoch);
        out.putCount(earlier.size());
        earlier.forEach((claim, last) -> {
            out.putLong(claim);
            out.putLong(last);
        });
    }

    static Lineage readFrom(Input in) {
        Lineage lineage = new Lineage(in.getLong(), in.getLong(), new TreeMap<>());
        for (int left = in.getCount(); left > 0; left--) {
            lineage.earlier.put(in.getLong(), in.getLong());
        }
        return lineage;
    }
}

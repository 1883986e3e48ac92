package dev.plait.runtime.internal.txn;

import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.runtime.StoreFullException;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.Outcome;
import dev.plait.runtime.internal.life.Trimmer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** How much space a write leads to being freed, which decides whether a store that has no room takes it. */
public enum Relief {
    NONE,
    /** It passes a quota, but is not worth the small reserve of a full disk. */
    SOME,
    MUCH;

    /** Appends, and if there is no room asks again for what this much relief is allowed. */
    public Outcome append(LogAccess log, Proposal proposal, Map<String, Long> streamsRead) {
        try {
            return log.append(proposal, streamsRead, log.deadline()).await();
        } catch (StoreFullException e) {
            if (this == NONE || (this == SOME && !e.isOverQuota())) {
                throw e;
            }
            List<Write> writes = new ArrayList<>(proposal.writes());
            writes.add(Trimmer.RELEASES_SPACE);
            Proposal urgent = new Proposal(
                    writes,
                    proposal.snapshot(),
                    proposal.reads(),
                    proposal.turn(),
                    proposal.guards(),
                    proposal.consulted());
            return log.append(urgent, streamsRead, log.deadline()).await();
        }
    }
}

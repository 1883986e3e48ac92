package dev.plait.runtime.internal.txn;

import dev.plait.protocol.internal.entry.Guard;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.Outcome;
import dev.plait.runtime.internal.life.Lifeline;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Turns a transaction's footprints into one entry, and proposes it. */
@RequiredArgsConstructor
final class Commit {
    private final LogAccess log;
    private final Collection<Footprint> footprints;

    /** Streams that are no object's, and must not have moved since the snapshot. */
    private final Collection<String> watched;

    private final long snapshot;
    private final Relief relief;

    /** Where it landed. */
    long address;

    /** Returns null once the entry has landed, or else why it was refused. Either way the turn is over. */
    @Nullable
    ConflictException run(long turn) {
        List<Write> writes = new ArrayList<>();
        List<KeyHash> reads = new ArrayList<>();
        Map<String, Long> streamsRead = new HashMap<>();
        List<String> consulted = new ArrayList<>(watched);
        for (Footprint footprint : footprints) {
            footprint.addWritesTo(writes);
            if (footprint.writes().isEmpty() && (footprint.wasRead() || footprint.needsGuard())) {
                consulted.add(footprint.stream);
            }
            if (footprint.wasRead()) {
                footprint.addReadsTo(reads);
                streamsRead.put(footprint.stream, snapshot);
            }
        }
        for (String stream : watched) {
            reads.add(KeyHash.whole(stream));
            streamsRead.put(stream, snapshot);
        }
        long deadline = log.deadline();
        for (long held = turn; ; held = 0) {
            Outcome outcome = relief.append(
                    log,
                    new Proposal(writes, reads.isEmpty() ? 0 : snapshot, reads, held, guards(), consulted),
                    streamsRead);
            if (outcome instanceof Outcome.Committed committed) {
                address = committed.address();
                footprints.forEach(footprint -> footprint.onCommitted(address));
                return null;
            } else if (outcome instanceof Outcome.Conflicted conflict) {
                return explain(conflict);
            }
            ConflictException refusal = renewGuards(deadline);
            if (refusal != null) {
                return refusal;
            }
        }
    }

    private List<Guard> guards() {
        List<Guard> guards = new ArrayList<>();
        for (Footprint footprint : footprints) {
            if (footprint.needsGuard()) {
                guards.add(footprint.line.guard(footprint.guardedSince));
            }
        }
        return guards;
    }

    /** A guard also fails for being old. All are looked at, so that a new attempt knows of every change. */
    private @Nullable ConflictException renewGuards(long deadline) {
        ConflictException refusal = null;
        for (Footprint footprint : footprints) {
            if (footprint.needsGuard()) {
                Lifeline.Known known = footprint.line.refresh();
                footprint.guardedSince = known.through();
                if (known.revision() != footprint.guardedRevision) {
                    refusal = footprint.conflict(ConflictException.Reason.CHANGED, KeyHash.WHOLE);
                } else if (refusal == null && log.nanos() - deadline >= 0) {
                    refusal = footprint.conflict(ConflictException.Reason.FORGOTTEN, KeyHash.WHOLE);
                }
            }
        }
        return refusal;
    }

    private ConflictException explain(Outcome.Conflicted conflict) {
        for (Footprint footprint : footprints) {
            if (footprint.streamHash == conflict.key().stream()) {
                return footprint.conflict(conflict.reason(), conflict.key().key());
            }
        }
        return new ConflictException(conflict.reason(), String.join(", ", watched), null);
    }
}

package dev.plait.sequencer.internal;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.Conflict;
import dev.plait.protocol.internal.message.NodeMessage;
import dev.plait.protocol.internal.message.NodeMessage.Answer;
import dev.plait.protocol.internal.message.NodeMessage.AskMark;
import dev.plait.protocol.internal.message.NodeMessage.BatchStored;
import dev.plait.protocol.internal.message.NodeMessage.Candidate;
import dev.plait.protocol.internal.message.NodeMessage.ClaimTurn;
import dev.plait.protocol.internal.message.NodeMessage.FenceWriter;
import dev.plait.protocol.internal.message.NodeMessage.Mark;
import dev.plait.protocol.internal.message.NodeMessage.OpenWriter;
import dev.plait.protocol.internal.message.NodeMessage.Promise;
import dev.plait.protocol.internal.message.NodeMessage.ReleaseTurn;
import dev.plait.protocol.internal.message.NodeMessage.Sequence;
import dev.plait.protocol.internal.message.NodeMessage.Verdict;
import dev.plait.protocol.internal.message.NodeMessage.Verdicts;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.protocol.internal.seam.Outbox;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The sequencer of one epoch (vCorfu, sections 3.2 and 4.3), owned by its node's loop.
 *
 * <p>It gives consecutive addresses to candidates that do not conflict, and advances the mark over the gap-free prefix
 * of stored batches. So {@code mark <= tail}, and only the addresses between them are in flight.
 * <p>Its answers say that nothing is newer than the mark, so they wait for its {@link Lease}. Addresses need none: a
 * sealed replica stores nothing.
 *
 * <p>Only writers that it opened and has not fenced get addresses. Keeping the live ones, rather than the fenced ones,
 * bounds the set by the number of connections.
 *
 * <p>While a turn is active, a transaction that would write its keys is refused. A blind write cannot be refused, so it
 * is parked, and its writer's later blind writes are parked behind it to keep their order. Appenders bound how many
 * candidates are undecided, and so how many are parked.
 */
public final class Sequencer {
    /** Keys per generation of the conflict table. Each generation takes at most 16 MiB. */
    public static final int DEFAULT_CONFLICT_KEYS = 1 << 19;

    static final long MAX_TURN_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** It waits only for turns that were in line when it came, so that a stream of new ones cannot starve it. */
    private record Parked(NodeId appender, Candidate candidate, long beforeTurn) {}

    private record Waiter(long address, Runnable action) {}

    private final Loop loop;
    private final Outbox outbox;
    private final long epoch;
    private final Set<NodeId> members;
    private final ConflictTable conflicts;
    private final Turns turns = new Turns();
    private final Set<Long> writers = new LinkedHashSet<>();
    private final Map<Long, ArrayDeque<Parked>> parked = new LinkedHashMap<>();
    private final Map<Long, Long> storedLastByFirst = new TreeMap<>();
    private final ArrayDeque<Waiter> waiters = new ArrayDeque<>();
    private final Lease lease;
    private final ArrayDeque<Runnable> awaitingLease = new ArrayDeque<>();
    private long nextWriter = 1;
    private long tail;
    private long mark;
    private long commitMillis;

    public Sequencer(Loop loop, Outbox outbox, Layout layout, int conflictKeys) {
        this.loop = loop;
        this.outbox = outbox;
        this.epoch = layout.epoch();
        this.members = layout.members();
        this.tail = layout.startMark();
        this.mark = tail;
        this.commitMillis = layout.commitMillis();
        this.conflicts = new ConflictTable(conflictKeys, mark);
        this.lease = new Lease(loop, outbox, layout);
    }

    /** To be called every {@link Leases#HEARTBEAT_NANOS} in a cluster. */
    public void heartbeat() {
        lease.renew();
    }

    /** How long its lease, and so every lease that it has granted, may still run. */
    public long leaseNanos() {
        return lease.remainingNanos();
    }

    /** Whether the mark is waiting for a batch. */
    public boolean awaitsBatch() {
        return mark < tail;
    }

    public void onMessage(NodeId from, NodeMessage.ToSequencer message) {
        if (message instanceof Sequence m) {
            onSequence(from, m.candidates());
        } else if (message instanceof BatchStored m) {
            onBatchStored(m);
        } else if (message instanceof AskMark m) {
            reply(from, m.tag(), 0);
        } else if (message instanceof Promise m) {
            lease.onPromise(from, m);
            while (!awaitingLease.isEmpty() && lease.isValid()) {
                awaitingLease.remove().run();
            }
        } else if (message instanceof OpenWriter m) {
            long writer = m.owner() + nextWriter++;
            writers.add(writer);
            reply(from, m.tag(), writer);
        } else if (message instanceof FenceWriter m) {
            onFence(from, m);
        } else if (message instanceof ClaimTurn m) {
            onClaimTurn(from, m);
        } else {
            ReleaseTurn m = (ReleaseTurn) message;
            endTurn(m.turn(), m.writer());
        }
    }

    private void reply(NodeId to, long tag, long grant) {
        if (lease.isValid()) {
            outbox.send(to, new Answer(tag, mark, grant));
        } else {
            awaitingLease.add(() -> reply(to, tag, grant));
        }
    }

    private void onSequence(NodeId from, List<Candidate> candidates) {
        for (Candidate candidate : candidates) {
            conflicts.prefetch(candidate.reads(), candidate.snapshot(), candidate.writes());
        }
        long first = tail + 1;
        List<Verdict> verdicts = new ArrayList<>(candidates.size());
        boolean turnEnded = false;
        for (Candidate candidate : candidates) {
            if (parkIfBlocked(from, candidate)) {
                continue;
            }
            verdicts.add(decide(candidate));
            if (turns.isHeld(candidate.turn(), candidate.writer())) {
                turns.end(candidate.turn());
                turnEnded = true;
            }
        }
        answer(from, first, verdicts);
        if (turnEnded) {
            afterTurnEnded();
        }
    }

    private boolean parkIfBlocked(NodeId from, Candidate candidate) {
        boolean blocked = candidate.reads().isEmpty()
                && !turns.isHeld(candidate.turn(), candidate.writer())
                && ((!parked.isEmpty() && parked.containsKey(candidate.writer()))
                        || turns.firstClaimed(candidate.writes(), Long.MAX_VALUE) != null);
        if (blocked) {
            parked.computeIfAbsent(candidate.writer(), writer -> new ArrayDeque<>())
                    .add(new Parked(from, candidate, turns.nextId()));
        }
        return blocked;
    }

    private Verdict decide(Candidate candidate) {
        if (!writers.contains(candidate.writer())) {
            return new Verdict(candidate.ticket(), true, null, 0);
        }
        Conflict conflict = candidate.reads().isEmpty() ? null : findConflict(candidate);
        if (conflict == null) {
            conflict = conflicts.checkGuards(candidate.guards());
        }
        if (conflict != null) {
            return new Verdict(candidate.ticket(), false, conflict, 0);
        }
        long previous = candidate.writes().isEmpty() ? tail : conflicts.lastWrite(candidate.writes().get(0).stream());
        conflicts.record(candidate.writes(), ++tail);
        return new Verdict(candidate.ticket(), false, null, previous);
    }

    private @Nullable Conflict findConflict(Candidate candidate) {
        Conflict conflict = conflicts.check(candidate.reads(), candidate.snapshot());
        if (conflict != null) {
            return conflict;
        }
        // A holder yields only to older turns, so the oldest always gets through.
        long beforeTurn = turns.isHeld(candidate.turn(), candidate.writer()) ? candidate.turn() : Long.MAX_VALUE;
        KeyHash claimed = turns.firstClaimed(candidate.writes(), beforeTurn);
        return claimed == null ? null : new Conflict(Conflict.Cause.YIELDED, claimed);
    }

    private void answer(NodeId appender, long first, List<Verdict> verdicts) {
        if (!verdicts.isEmpty()) {
            commitMillis = Math.max(commitMillis, loop.wallMillis());
            outbox.send(appender, new Verdicts(first, commitMillis, verdicts));
        }
    }

    private void onBatchStored(BatchStored batch) {
        if (batch.first() <= mark || batch.last() > tail) {
            throw new IllegalStateException(batch + " is not between mark " + mark + " and tail " + tail);
        }
        storedLastByFirst.put(batch.first(), batch.last());
        long before = mark;
        for (Long last; (last = storedLastByFirst.remove(mark + 1)) != null; ) {
            mark = last;
        }
        if (mark == before) {
            return;
        }
        for (NodeId member : members) {
            outbox.send(member, new Mark(mark));
        }
        while (!waiters.isEmpty() && waiters.element().address() <= mark) {
            waiters.remove().action().run();
        }
    }

    private void onFence(NodeId from, FenceWriter fence) {
        if (fence.epoch() == epoch && writers.remove(fence.writer())) {
            turns.endAllOf(fence.writer());
            afterTurnEnded();
        }
        whenMarkReachesTail(() -> reply(from, fence.tag(), 0));
    }

    private void onClaimTurn(NodeId from, ClaimTurn claim) {
        // The snapshot has to include the writes that were granted before the turn began.
        Consumer<Turns.Turn> onActive = turn -> whenMarkReachesTail(() -> {
            reply(from, claim.tag(), turn.id);
            loop.schedule(Math.min(claim.holdNanos(), MAX_TURN_NANOS), () -> endTurn(turn.id, turn.writer));
        });
        if (!writers.contains(claim.writer()) || !turns.join(claim.writer(), claim.keys(), onActive)) {
            reply(from, claim.tag(), 0);
        }
    }

    private void endTurn(long id, long writer) {
        if (turns.isHeld(id, writer)) {
            turns.end(id);
            afterTurnEnded();
        }
    }

    /** Parked writes go before the next turns, or a line of turns on one key would starve them. */
    private void afterTurnEnded() {
        parked.values().removeIf(this::unpark);
        turns.advance();
    }

    private boolean unpark(ArrayDeque<Parked> queue) {
        NodeId appender = queue.element().appender();
        long first = tail + 1;
        List<Verdict> verdicts = new ArrayList<>();
        while (!queue.isEmpty()
                && turns.firstClaimed(
                                queue.element().candidate().writes(),
                                queue.element().beforeTurn())
                        == null) {
            verdicts.add(decide(queue.remove().candidate()));
        }
        answer(appender, first, verdicts);
        return queue.isEmpty();
    }

    private void whenMarkReachesTail(Runnable action) {
        if (mark == tail) {
            action.run();
        } else {
            waiters.add(new Waiter(tail, action));
        }
    }
}

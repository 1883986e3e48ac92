package dev.plait.runtime.internal.client;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.entry.Origin;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.message.Conflict;
import dev.plait.protocol.internal.message.Message.Appended;
import dev.plait.protocol.internal.message.Message.Conflicted;
import dev.plait.protocol.internal.message.Message.Fence;
import dev.plait.protocol.internal.message.Message.Propose;
import dev.plait.protocol.internal.message.Message.Refused;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.message.Message.Welcome;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StoreFullException;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * Writes, exactly once and in order. Owned by the client's loop.
 *
 * <p>A write is stamped with its connection's writer id when it is sent, and is never sent under that stamp again. When
 * the connection is lost, everything unanswered is in doubt. Nothing more is sent until a {@link WriteSearch} has told
 * which of those landed; the others are then new writes, at the head of the queue.
 */
@RequiredArgsConstructor
final class Appends {
    /** One that is {@code repeated} may have landed the first time, whatever is answered now. */
    private record Attempt(
            Request<Outcome> request, Proposal proposal, Map<String, Long> streamsRead, boolean repeated) {
        WriteToken token() {
            return requireNonNull(request.inDoubt);
        }

        boolean isOpen() {
            return request.isOpen();
        }
    }

    private final Connection connection;
    private final Queries queries;
    private final ArrayDeque<Attempt> unsent = new ArrayDeque<>();
    private final Map<Long, Attempt> sent = new LinkedHashMap<>();
    private List<Attempt> doubtful = List.of();
    private @Nullable Origin lastSent;

    void add(Request<Outcome> request, Proposal proposal, Map<String, Long> streamsRead) {
        Attempt attempt = new Attempt(request, proposal, streamsRead, false);
        if (proposal.turn() == 0) {
            unsent.addLast(attempt);
        } else {
            // The others may be waiting for this turn, which runs out while its commit waits for them.
            unsent.addFirst(attempt);
        }
        pump();
    }

    /** Sends what it may. */
    void pump() {
        Welcome welcome = connection.welcome();
        while (welcome != null && doubtful.isEmpty() && !unsent.isEmpty() && connection.isWritable()) {
            Attempt attempt = unsent.remove();
            if (attempt.isOpen()) {
                Origin origin = new Origin(welcome.epoch(), welcome.writer(), queries.nextId());
                Part part = attempt.proposal().writes().get(0).part();
                attempt.request().inDoubt = new WriteToken(
                        welcome.cluster(), origin, connection.mark(), part.stream(), part.kind() == Part.Kind.TRIM);
                lastSent = origin;
                sent.put(origin.sequence(), attempt);
                connection.send(new Propose(origin, attempt.proposal()));
            }
        }
    }

    /** Returns whether the reply was to a write. */
    boolean onReply(Reply reply) {
        Attempt attempt = sent.remove(reply.id());
        if (attempt == null) {
            return false;
        }
        Request<Outcome> request = attempt.request();
        if (reply instanceof Appended appended) {
            request.complete(new Outcome.Committed(appended.address(), appended.previous()));
        } else if (reply instanceof Conflicted conflicted) {
            request.inDoubt = null;
            onConflict(attempt, conflicted.conflict());
        } else {
            if (reply instanceof Refused && !attempt.repeated()) {
                request.inDoubt = null;
            }
            request.giveUp(Queries.failure(reply));
        }
        return true;
    }

    private void onConflict(Attempt attempt, Conflict conflict) {
        if (Recheck.mayClear(conflict, attempt.proposal(), attempt.streamsRead())) {
            new Recheck(queries, attempt.request(), attempt.proposal(), attempt.streamsRead())
                    .start(again -> add(attempt.request(), again, attempt.streamsRead()));
            return;
        }
        attempt.request()
                .complete(
                        switch (conflict.cause()) {
                            case CHANGED -> new Outcome.Conflicted(ConflictException.Reason.CHANGED, conflict.key());
                            case FORGOTTEN ->
                                new Outcome.Conflicted(ConflictException.Reason.FORGOTTEN, conflict.key());
                            case YIELDED -> new Outcome.Conflicted(ConflictException.Reason.YIELDED, conflict.key());
                            case UNGUARDED -> new Outcome.Unguarded();
                        });
    }

    void onDisconnected() {
        Origin old = lastSent;
        if (old != null) {
            // Nobody searches for a write that was given up, yet it must not land after those of the next connection.
            lastSent = null;
            queries.ask(id -> new Fence(id, old.epoch(), old.writer()), () -> true, reply -> {});
        }
        List<Attempt> lost = sent.values().stream().filter(Attempt::isOpen).toList();
        sent.clear();
        if (!lost.isEmpty()) {
            doubtful = lost;
            List<WriteToken> tokens = lost.stream().map(Attempt::token).toList();
            new WriteSearch(queries, tokens, () -> doubtful == lost, this::settle).start();
        }
    }

    /** Goes newest first, so that each write knows whether a later one landed, and is put back in its old place. */
    private void settle(WriteSearch search) {
        List<Attempt> settled = doubtful;
        doubtful = List.of();
        boolean overtaken = false;
        for (int i = settled.size() - 1; i >= 0; i--) {
            Attempt attempt = settled.get(i);
            Request<Outcome> request = attempt.request();
            boolean ordered =
                    attempt.proposal().reads().isEmpty() && attempt.proposal().turn() == 0;
            long address = search.addressOf(attempt.token());
            PlaitException doubt = search.doubtAbout(attempt.token());
            if (address != 0) {
                overtaken |= ordered;
                request.complete(new Outcome.Committed(address, address - 1));
            } else if (attempt.token().trim()) {
                unsent.addFirst(new Attempt(request, attempt.proposal(), attempt.streamsRead(), true));
            } else if (doubt != null) {
                request.giveUp(doubt);
            } else if (ordered && overtaken && attempt.proposal().guards().isEmpty()) {
                // Only a refusal lets a later write pass; sending this one again would swap the two. One with a guard
                // may
                // just have failed that, and has no place to keep, since its caller waits.
                request.inDoubt = null;
                request.giveUp(new StoreFullException(
                        "The store refused this write, though it took a later one. It had no room for it, unless this"
                                + " client lacks the right or is over its request rate. Write it again."));
            } else {
                request.inDoubt = null;
                unsent.addFirst(attempt);
            }
        }
        pump();
    }

    /** Lets go of the writes that nobody waits for any more. */
    void prune() {
        unsent.removeIf(attempt -> !attempt.isOpen());
        sent.values().removeIf(attempt -> !attempt.isOpen());
        if (doubtful.stream().noneMatch(Attempt::isOpen)) {
            doubtful = List.of();
            pump();
        }
    }
}

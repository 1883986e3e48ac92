package dev.plait.runtime.internal.client;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.message.Conflict;
import dev.plait.protocol.internal.message.Message.BoundsReply;
import dev.plait.protocol.internal.message.Message.GetBounds;
import dev.plait.protocol.internal.message.Message.GetMark;
import dev.plait.protocol.internal.message.Message.MarkReply;
import dev.plait.runtime.ConflictException;
import java.util.Map;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;

/**
 * Checks a proposal's reads against the streams' tails where the sequencer could not, as after every restart. It takes a
 * new mark first and looks at the tails second, so a stream that has not moved was unchanged through that mark, and the
 * sequencer has to vouch only for the time since. Owned by the client's loop.
 */
@RequiredArgsConstructor
final class Recheck {
    private final Queries queries;
    private final Request<Outcome> request;
    private final Proposal proposal;
    private final Map<String, Long> streamsRead;
    private int streamsLeft;

    /** Whether the conflict may be no real one. A proposal's snapshot is the oldest of its streams' addresses. */
    static boolean mayClear(Conflict conflict, Proposal proposal, Map<String, Long> streamsRead) {
        return switch (conflict.cause()) {
            case FORGOTTEN -> !streamsRead.isEmpty();
            case CHANGED -> streamsRead.values().stream().anyMatch(address -> address > proposal.snapshot());
            case YIELDED, UNGUARDED -> false;
        };
    }

    /** Either ends the request with a conflict, or gives the proposal to send instead. */
    void start(Consumer<Proposal> onUnchanged) {
        streamsLeft = streamsRead.size();
        queries.ask(request, GetMark::new, MarkReply.class, now -> {
            streamsRead.forEach((stream, readAt) -> {
                queries.ask(request, id -> new GetBounds(id, stream), BoundsReply.class, reply -> {
                    if (reply.bounds().tail() > readAt) {
                        request.complete(conflictOn(stream));
                    } else if (--streamsLeft == 0) {
                        onUnchanged.accept(new Proposal(
                                proposal.writes(),
                                now.mark(),
                                proposal.reads(),
                                0,
                                proposal.guards(),
                                proposal.consulted()));
                    }
                });
            });
        });
    }

    /** A tail that moved is a certain conflict only for a read of the whole stream. */
    private Outcome conflictOn(String stream) {
        KeyHash whole = KeyHash.whole(stream);
        if (proposal.reads().contains(whole)) {
            return new Outcome.Conflicted(ConflictException.Reason.CHANGED, whole);
        }
        KeyHash read =
                proposal.reads().stream().filter(whole::overlaps).findFirst().orElse(whole);
        return new Outcome.Conflicted(ConflictException.Reason.FORGOTTEN, read);
    }
}

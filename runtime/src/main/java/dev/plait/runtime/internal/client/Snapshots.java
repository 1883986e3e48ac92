package dev.plait.runtime.internal.client;

import dev.plait.protocol.internal.message.Message.GetMark;
import dev.plait.protocol.internal.message.Message.MarkReply;
import java.util.ArrayList;
import java.util.List;
import lombok.RequiredArgsConstructor;

/**
 * Lets concurrent snapshot requests share a round trip. None joins a question that is already on its way, since that
 * answer could miss a write that was acknowledged before the request began. Owned by the client's loop.
 */
@RequiredArgsConstructor
final class Snapshots {
    private final Queries queries;
    private List<Request<Long>> waiting = new ArrayList<>();
    private boolean asking;

    void add(Request<Long> request) {
        waiting.add(request);
    }

    /** Asks on behalf of all who wait, unless a question is on its way. */
    void flush() {
        if (asking || waiting.isEmpty()) {
            return;
        }
        List<Request<Long>> riders = waiting;
        waiting = new ArrayList<>();
        asking = true;
        queries.ask(GetMark::new, () -> true, reply -> {
            asking = false;
            for (Request<Long> rider : riders) {
                if (reply instanceof MarkReply answer) {
                    rider.complete(answer.mark());
                } else {
                    rider.giveUp(Queries.failure(reply));
                }
            }
            flush();
        });
    }

    void prune() {
        waiting.removeIf(request -> !request.isOpen());
    }
}

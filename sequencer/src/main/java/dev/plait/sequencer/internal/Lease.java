package dev.plait.sequencer.internal;

import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.NodeMessage.Promise;
import dev.plait.protocol.internal.message.NodeMessage.Renew;
import dev.plait.protocol.internal.seam.Leases;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.protocol.internal.seam.Outbox;
import java.util.LinkedHashMap;
import java.util.Map;
import lombok.RequiredArgsConstructor;

/**
 * The time during which no later epoch can have begun, so that the sequencer's mark is the newest. It is the least of
 * the members' promises, each counted from when its heartbeat was sent. Owned by the node's loop.
 */
@RequiredArgsConstructor
final class Lease {
    private final Loop loop;
    private final Outbox outbox;
    private final Layout layout;
    private final Map<NodeId, Promise> promises = new LinkedHashMap<>();
    private long untilNanos;

    boolean isValid() {
        return layout.isAlone() || remainingNanos() > 0;
    }

    long remainingNanos() {
        return promises.size() < layout.seats().size() ? 0 : Math.max(0, untilNanos - loop.nanos());
    }

    /** Asks each member for a promise, and grants it no more than is left here. */
    void renew() {
        long grantNanos = Leases.atMost(remainingNanos());
        for (Layout.Seat seat : layout.seats()) {
            Promise last = promises.get(seat.node());
            outbox.send(seat.node(), new Renew(loop.nanos(), last == null ? 0 : last.sentNanos(), grantNanos));
        }
    }

    void onPromise(NodeId from, Promise promise) {
        boolean wasValid = isValid();
        promises.put(from, promise);
        long oldest = promise.renewedNanos();
        for (Promise other : promises.values()) {
            oldest = other.renewedNanos() - oldest < 0 ? other.renewedNanos() : oldest;
        }
        untilNanos = oldest + Leases.atMost(Leases.PROMISE_NANOS);
        if (!wasValid && isValid()) {
            renew();
        }
    }
}

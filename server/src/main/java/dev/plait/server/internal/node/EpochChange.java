package dev.plait.server.internal.node;

import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.NodeMessage;
import dev.plait.protocol.internal.message.NodeMessage.Install;
import dev.plait.protocol.internal.message.NodeMessage.Seal;
import dev.plait.protocol.internal.message.NodeMessage.Sealed;
import dev.plait.protocol.internal.seam.LayoutStore;
import dev.plait.protocol.internal.seam.Outbox;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongFunction;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * Ends an epoch and begins the next, which is the only way in which the log recovers from anything. Owned by the loop of
 * the node that runs it.
 *
 * <ol>
 *   <li>Seal every member. From its answer on, a member takes nothing more in the old epoch.
 *   <li>The epoch ends with the longest gap-free run of held entries above the highest mark. That includes everything
 *       that was acknowledged, since an entry is acknowledged only once it and all before it are synced.
 *   <li>Compare-and-set the next layout. This is the decision; a crash before it just starts the change again.
 *   <li>Install it on every member.
 * </ol>
 */
@RequiredArgsConstructor
final class EpochChange {
    private final LayoutStore layouts;
    private final LongFunction<Outbox> outboxOfEpoch;
    private final Map<NodeId, Sealed> sealed = new LinkedHashMap<>();
    private @Nullable Layout ending;

    void start() {
        layouts.read(layout -> {
            ending = layout;
            sealed.clear();
            broadcast(layout, new Seal(layout));
        });
    }

    void onSealed(NodeId from, long epoch, Sealed answer) {
        Layout old = ending;
        if (old == null || old.epoch() != epoch) {
            return;
        }
        sealed.put(from, answer);
        if (!sealed.keySet().containsAll(old.members())) {
            return;
        }
        ending = null;
        long end = old.startMark();
        long lastCommitMillis = 0;
        Set<Long> held = new TreeSet<>();
        for (Sealed member : sealed.values()) {
            end = Math.max(end, member.mark());
            lastCommitMillis = Math.max(lastCommitMillis, member.lastCommitMillis());
            held.addAll(member.held());
        }
        while (held.contains(end + 1)) {
            end++;
        }
        Install install = new Install(old.next(end), lastCommitMillis);
        layouts.compareAndSet(install.layout(), won -> {
            if (won) {
                broadcast(install.layout(), install);
            } else {
                start();
            }
        });
    }

    private void broadcast(Layout layout, NodeMessage message) {
        Outbox outbox = outboxOfEpoch.apply(layout.epoch());
        layout.members().forEach(member -> outbox.send(member, message));
    }
}

package dev.plait.server.internal.node;

import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.message.Message.PeerHello;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.seam.LayoutStore;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import lombok.RequiredArgsConstructor;

/**
 * Puts the first layout into an empty layout store. It is the layout of one node alone, with or without data, and an
 * ordinary epoch change then takes the others in. Owned by the node's loop.
 */
@RequiredArgsConstructor
final class Founding {
    private final Member self;
    private final ClusterConfig config;
    private final Peers peers;
    private final Tenure tenure;
    private final LayoutStore layouts;

    /** All seeds have to be there, since any one of them might hold the data, or know of a cluster that exists. */
    boolean mayBegin() {
        return (config.seeds().isEmpty() || config.seeds().stream().anyMatch(peers::isOwn))
                && absentSeeds().isEmpty()
                && !anySeed(PeerHello::formed);
    }

    List<Endpoint> absentSeeds() {
        return config.seeds().stream()
                .filter(seed -> !peers.isOwn(seed) && peers.at(seed) == null)
                .toList();
    }

    private boolean anySeed(Predicate<PeerHello> test) {
        return config.seeds().stream().map(peers::at).anyMatch(seed -> seed != null && test.test(seed));
    }

    /** Offers this node's layout, if it may. A node that has data goes before those that have none. */
    void onEmptyStore(Consumer<String> onProblem) {
        Layout own = tenure.layout();
        if (own != null && own.isFormed()) {
            onProblem.accept("the layout store has lost the layout; restore it, or see plait recover");
        } else if (own == null && mayBegin() && !anySeed(seed -> seed.cluster() != null)) {
            offer(Layout.alone(self).founding(self, config.seeds(), config.copies()), onProblem);
        } else if (own != null && mayBegin() && own.hasSeat(self.id())) {
            Layout first = own.isAlone() ? own.founding(self, config.seeds(), config.copies()) : own;
            // The directory must stop being usable alone before others can continue its log.
            tenure.learn(first, () -> offer(first, onProblem));
        }
    }

    private void offer(Layout first, Consumer<String> onProblem) {
        layouts.compareAndSet(
                null,
                first,
                won -> {
                    if (won) {
                        tenure.learn(first, () -> {});
                    }
                },
                onProblem);
    }
}

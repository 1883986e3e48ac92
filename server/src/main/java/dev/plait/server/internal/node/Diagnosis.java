package dev.plait.server.internal.node;

import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.seam.Endpoint;
import java.util.List;
import java.util.stream.Collectors;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Tells operators and clients why a node of a cluster does not serve. Owned by the node's loop. */
@RequiredArgsConstructor
final class Diagnosis {
    private final NodeId self;
    private final Peers peers;
    private final Founding founding;
    private final Supervisor supervisor;

    /**
     * Returns null if the node is about to serve.
     *
     * @param lasting whether it has been for longer than an ordinary epoch change
     */
    @Nullable
    String of(@Nullable Layout layout, List<Census.Report> up, boolean lasting) {
        String obstacle = supervisor.obstacle();
        if (layout == null || !layout.isFormed()) {
            List<Endpoint> absent = founding.absentSeeds();
            if (!absent.isEmpty()) {
                return "a new node waits for its seeds, and cannot reach " + withProblems(absent);
            }
            if (!obstacle.isEmpty()) {
                return obstacle;
            }
            return layout != null && lasting ? supervisor.shortage(layout, up) : null;
        }
        List<Endpoint> down = layout.roster().stream()
                .filter(member -> member.standing() != Member.Standing.REMOVED
                        && up.stream().noneMatch(one -> one.id().equals(member.id())))
                .map(Member::address)
                .toList();
        String unreached = down.isEmpty() ? "" : "; it cannot reach " + withProblems(down);
        String shortage = supervisor.shortage(layout, up);
        if (shortage != null) {
            return shortage + unreached;
        }
        if (lasting && !obstacle.isEmpty()) {
            return obstacle + unreached;
        }
        return layout.hasSeat(self) ? null : "it is waiting to be taken into the cluster" + unreached;
    }

    private String withProblems(List<Endpoint> addresses) {
        return addresses.stream()
                .map(address -> address + " (" + peers.problemWith(address) + ")")
                .collect(Collectors.joining(", "));
    }
}

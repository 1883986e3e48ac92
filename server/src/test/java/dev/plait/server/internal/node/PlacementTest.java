package dev.plait.server.internal.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.message.NodeMessage.Condition;
import dev.plait.protocol.internal.seam.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlacementTest {
    private final Random random = new Random(1);

    private Census.Report node(long quota) {
        NodeId id = new NodeId(new UUID(random.nextLong(), random.nextLong()));
        return new Census.Report(
                new Member(id, new Endpoint("node", 1), true, true, Member.Standing.STAYING),
                new Condition(null, 0, false, false, List.of(), 0, null, 0, 0, 0, quota, false),
                true,
                true);
    }

    private List<Long> place(List<Census.Report> nodes) {
        Layout alone = Layout.alone(nodes.get(0).id());
        Layout old = new Layout(
                alone.cluster(),
                List.of(new Endpoint("node", 1)),
                alone.roster(),
                3,
                alone.sequencer(),
                alone.seats(),
                alone.ends(),
                0);
        Map<NodeId, Long> shards =
                Placement.of(old, List.of(), nodes, List.of()).shards();
        for (int shard = 0; shard < Shards.COUNT; shard++) {
            int which = shard;
            assertThat(shards.values())
                    .filteredOn(own -> Shards.contains(own, which))
                    .hasSize(Math.min(3, nodes.size()));
        }
        return nodes.stream().map(node -> shards.get(node.id())).toList();
    }

    @Test
    void noNodeHasMuchMoreThanItsShareAndAJoinMovesFewOfTheOthers() {
        List<Census.Report> nodes = new ArrayList<>();
        List<Long> before = List.of();
        int moved = 0;
        while (nodes.size() < Layout.MAX_NODES) {
            nodes.add(node(0));
            List<Long> shards = place(nodes);
            for (long kind : List.of(Shards.ALL_STRIPES, Shards.ALL_PARTITIONS)) {
                assertThat(shards)
                        .allMatch(own -> Long.bitCount(own & kind) < 3.0 * Long.bitCount(kind) / nodes.size() + 2);
            }
            for (int i = 0; i < before.size(); i++) {
                moved += Long.bitCount(shards.get(i) & ~before.get(i));
            }
            before = shards;
        }
        assertThat(moved / Layout.MAX_NODES).as("of 96, for each join").isLessThan(6);
    }

    @Test
    void sharesFollowQuotasOnlyIfAllHaveOne() {
        List<Census.Report> nodes = new ArrayList<>(
                Stream.of(100, 100, 100, 100, 200, 200, 400).map(this::node).toList());
        assertThat(place(nodes))
                .map(Long::bitCount)
                .zipSatisfy(
                        List.of(8, 8, 8, 8, 16, 16, 32),
                        (count, share) -> assertThat(count).isBetween(share * 3 / 4, share + 2));
        nodes.add(node(0));
        assertThat(place(nodes)).map(Long::bitCount).allMatch(count -> count <= 14);
    }
}

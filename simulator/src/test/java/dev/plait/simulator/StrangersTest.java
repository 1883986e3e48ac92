package dev.plait.simulator;

import static dev.plait.simulator.Timeline.MILLISECOND;
import static dev.plait.simulator.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.PeerHello;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.seam.Link;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nodes that do not belong are refused with the reason, and the cluster does not notice. */
class StrangersTest {
    private final Stage stage = new Stage(3);
    private final Machine stranger = stage.world.newMachine();

    private void assertRefused(String... reason) {
        long epoch = stage.layout().epoch();
        stranger.start();
        stage.pass(5 * SECOND);
        assertThat(stranger.failure).hasMessageContainingAll(reason);
        assertThat(stage.layout().epoch()).isEqualTo(epoch);
        stranger.removed = true;
        stage.audit();
    }

    private void copyDiskOf(Machine original) {
        original.disk.list().forEach(name -> stranger.disk.setContents(name, original.disk.contents(name)));
    }

    @Test
    void founderWithOtherSeeds() {
        stranger.seeds = List.of(stage.nodes.get(0).address, stranger.address);
        assertRefused("The seeds differ", "node0:7400,node1:7400,node2:7400");
    }

    @Test
    void nodeOfAnotherCluster() {
        copyDiskOf(new Stage(2).nodes.get(0));
        assertRefused("belongs to cluster " + stage.layout().cluster());
    }

    @Test
    void nodeThatStoodAloneWithDataOfItsOwn() {
        copyDiskOf(new Stage(1).nodes.get(0));
        assertRefused("Only a node with an empty directory can join");
    }

    @Test
    void strangerAtADeadSeedsAddressKeepsNoMemberFromStarting() {
        Machine dead = stage.nodes.get(0);
        dead.kill();
        dead.removed = true;
        stranger.seeds = List.of();
        stranger.moveTo(dead.address);
        copyDiskOf(new Stage(1).nodes.get(0));
        stage.world.register.unreachable[stranger.place] = true;
        stranger.start();
        stage.pass(3 * SECOND);
        stage.nodes.get(1).kill();
        stage.nodes.get(1).start();
        stage.pass(10 * SECOND);
        assertThat(stage.nodes.get(1).failure).isNull();
        stage.write(stage.client, "s");
    }

    @Test
    void copyOfAMembersDirectory() {
        copyDiskOf(stage.nodes.get(1));
        assertRefused("have the same identity");
    }

    @Test
    void memberStartedWithoutSeeds() {
        copyDiskOf(stage.nodes.get(1));
        stranger.seeds = null;
        assertRefused("must not be used alone", "--seeds node0:7400,node1:7400,node2:7400");
    }

    @Test
    void nodeOfAnIncompatibleVersionIsToldOursAndHungUpOn() {
        List<Object> heard = new ArrayList<>();
        Link link = stage.world
                .wires
                .from(new Host(stage.world, stranger.place, 1))
                .connect(stage.nodes.get(0).address, new Link.Listener() {
                    @Override
                    public boolean onMessage(Message message) {
                        return heard.add(message instanceof PeerHello hello ? hello.newestVersion() : message);
                    }

                    @Override
                    public void onWritable() {}

                    @Override
                    public void onClosed(String reason, boolean garbled) {
                        heard.add("closed");
                    }
                });
        Member member = new Member(new NodeId(new UUID(1, 1)), stranger.address, true, true, Member.Standing.STAYING);
        link.send(new PeerHello(7, 8, member, 1, null, false, stranger.seeds, false, 0));
        stage.pass(100 * MILLISECOND);
        assertThat(heard).hasSize(3).startsWith(Message.NEWEST_VERSION).endsWith("closed");
        assertThat(heard.get(1)).asString().contains("versions 7 to 8", "Upgrade the older");
    }

    @Test
    void nodesThatAlsoSpeakNewerVersionsReplaceTheOthersOneAtATime() {
        Set<Integer> upgraded = new HashSet<>();
        List<Integer> offeredBy = new ArrayList<>();
        stage.world.wires.disguise = (from, message) ->
                upgraded.contains(from) && message instanceof PeerHello m && offeredBy.add(from)
                        ? new PeerHello(
                                m.oldestVersion(),
                                m.newestVersion() + 1,
                                m.member(),
                                m.run(),
                                m.cluster(),
                                m.formed(),
                                m.seeds(),
                                m.established(),
                                m.uptimeMillis())
                        : message;
        for (Machine node : List.copyOf(stage.nodes.subList(0, 3))) {
            upgraded.add(node.place);
            node.stop(node::start);
            stage.pass(10 * SECOND);
            assertThat(offeredBy).contains(node.place);
            assertThat(stage.layout().members()).hasSize(3);
            stage.write(stage.client, "s");
        }
        stranger.removed = true;
        stage.audit();
    }

    @Test
    void foundingWaitsForEverySeedAndTheLaterOfTwoThatDisagreeStops() {
        World world = new World(1);
        world.found(3);
        Machine first = world.machines.get(0);
        Machine second = world.machines.get(1);
        first.start();
        world.time.advance(2 * SECOND);
        assertThat(first.node.problem())
                .contains("waits for its seeds", "node1:7400 (connection refused)", "node2:7400");
        second.seeds = List.of(first.address, second.address);
        second.start();
        world.time.advance(2 * SECOND);
        assertThat(second.failure).hasMessageContaining("The seeds differ");
        assertThat(first.isUp()).isTrue();
    }

    @Test
    void lostLayoutStoreIsNeverFoundedAnew() {
        stage.world.register.history.clear();
        stage.nodes.get(0).wipe();
        stage.nodes.get(1).wipe();
        stage.nodes.forEach(Machine::start);
        stage.pass(10 * SECOND);
        assertThat(stage.layout()).isNull();
        assertThat(stage.nodes.get(2).node.problem()).contains("has lost the layout");
    }

    /** Without seeds, each knows only the founder, which can make an epoch with no single one of them. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void nodesThatKnowOnlyTheFounderAreIntroduced(boolean founderSequences) {
        World world = new World(1);
        world.found(3);
        for (Machine machine : world.machines) {
            machine.seeds = List.of();
            machine.sequencer = machine.place == (founderSequences ? 0 : 1);
            machine.logUnit = !machine.sequencer;
        }
        Machine founder = world.machines.get(0);
        founder.start();
        world.time.advance(3 * SECOND);
        assertThat(founder.node.problem()).contains("needs a sequencer and 2 log units");

        world.machines.forEach(Machine::start);
        world.awaitHealth(world.newClient(world.machines), 10 * SECOND);
    }

    @Test
    void membersThatHaveBothMovedAreIntroduced() {
        Stage four = new Stage(
                4,
                world -> world.machines.forEach(machine -> {
                    machine.seeds = List.of();
                    machine.logUnit = machine.place >= 2;
                }));
        for (Machine machine : four.world.machines.subList(2, 4)) {
            machine.kill();
            machine.moveTo(new Endpoint("elsewhere" + machine.place, 7400));
        }
        four.world.machines.forEach(Machine::start);
        four.write(four.client, "s");
    }
}

package dev.plait.simulator;

import static dev.plait.simulator.Timeline.MICROSECOND;
import static dev.plait.simulator.Timeline.MILLISECOND;
import static dev.plait.simulator.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.logunit.internal.store.StoreOptions;
import dev.plait.protocol.internal.message.Message.Propose;
import dev.plait.protocol.internal.message.NodeMessage.Fetch;
import dev.plait.protocol.internal.message.NodeMessage.Install;
import dev.plait.protocol.internal.message.NodeMessage.Mark;
import dev.plait.protocol.internal.message.NodeMessage.Renew;
import dev.plait.protocol.internal.message.NodeMessage.Store;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * For each safety rule, the story in which it matters. Each passes here, and {@link BrokenRulesTest} shows that it fails
 * without its rule. The audit does the judging.
 */
class RulesTest {
    @Test
    void snapshotReadWaitsForTheReplicasMark() {
        Stage stage = new Stage(3);
        Machine behind = stage.nodes.get(1);
        Client reader = stage.clientAt(behind);
        stage.hold(Mark.class, behind);
        var unused = reader.readAt("s", 0, stage.write(stage.client, "s").address);
        stage.pass(100 * MILLISECOND);
        stage.audit();
    }

    @Test
    void grantThatWaitedOutAPauseIsWorthless() {
        Stage stage = new Stage(3);
        Machine frozen = stage.nodes.get(1);
        Client reader = stage.clientAt(frozen);
        boolean[] sent = {false};
        stage.world.wires.tap = flight -> sent[0] |= flight.message() instanceof Renew && flight.to() == frozen.place;
        stage.world.require(() -> sent[0], SECOND, "a heartbeat");
        frozen.host.pause();
        reader.host.pause();
        stage.pass(MILLISECOND);
        stage.isolate(frozen);
        stage.write(stage.client, "s");

        var unused = reader.read("s");
        reader.host.resume();
        stage.pass(MILLISECOND);
        frozen.host.resume();
        stage.pass(100 * MILLISECOND);
        stage.audit();
    }

    @Test
    void oneSilentMemberEndsTheSequencersLease() {
        Stage stage = new Stage(4);
        Machine unaware = stage.nodes.get(0);
        Client reader = stage.clientAt(unaware);
        Client writer = stage.clientAt(stage.nodes.get(2));
        for (Machine inside : stage.nodes.subList(0, 2)) {
            stage.world.register.unreachable[inside.place] = true;
            for (Machine outside : stage.nodes.subList(2, 4)) {
                stage.world.wires.cut(inside.place, outside.place);
                stage.world.wires.cut(outside.place, inside.place);
                stage.world.wires.resetAt(outside.place, inside.place);
            }
        }
        stage.write(writer, "s");
        var unused = reader.transact(List.of(), 0, List.of(), false);
        stage.pass(100 * MILLISECOND);
        stage.audit();
    }

    @Test
    void sealedNodeAnswersNoRead() {
        Stage stage = new Stage(3);
        Machine leaving = stage.nodes.get(0);
        Client reader = stage.clientAt(leaving);
        Client writer = stage.clientAt(stage.nodes.get(1));
        stage.world.register.unreachable[leaving.place] = true;
        stage.hold(Install.class, leaving);
        leaving.host.execute(() -> leaving.node.handOver(() -> {}));
        stage.awaitSeats(stage.nodes.get(1), stage.nodes.get(2));
        stage.write(writer, "s");
        var unused = reader.read("s");
        stage.pass(100 * MILLISECOND);
        leaving.kill();
        stage.audit();
    }

    @Test
    void sealReportsOnlyWhatIsSynced() {
        Stage stage = new Stage(3);
        stage.nodes.forEach(machine -> machine.diskStalled = true);
        var unused = stage.client.append("s");
        stage.pass(10 * MILLISECOND);
        stage.world.wires.reset((near, far) -> near == stage.nodes.get(0).place && far == stage.nodes.get(1).place);
        stage.pass(SECOND);
        stage.nodes.forEach(Machine::cutPower);
        stage.audit();
    }

    @Test
    void tornNodeAloneIsNoWitness() {
        Stage stage = new Stage(3);
        Machine damaged = stage.nodes.get(1);
        Operation write = stage.write(stage.client, "s");
        stage.nodes.forEach(Machine::kill);
        assertThat(damaged.disk.flipBitIn(ByteBuffer.allocate(11)
                        .put(new byte[] {'s', 0, 8})
                        .putLong(write.value)
                        .array()))
                .isOne();
        damaged.start();
        stage.world.newMachine().start();
        var unused = stage.client.append("s");
        stage.pass(10 * SECOND);
        stage.audit();
    }

    @Test
    void wipedNodeIsNoWitness() {
        Stage stage = new Stage(4, world -> world.machines.get(0).logUnit = false);
        Machine sequencer = stage.nodes.get(0);
        Machine stale = stage.nodes.get(3);
        stale.kill();
        stage.awaitSeats(sequencer, stage.nodes.get(1), stage.nodes.get(2));
        stage.write(stage.client, "s");
        stage.nodes.forEach(Machine::kill);
        stage.nodes.get(1).wipe();
        Stream.of(sequencer, stage.nodes.get(1), stale).forEach(Machine::start);
        var unused = stage.client.append("s");
        stage.pass(10 * SECOND);
        stage.audit();
    }

    @Test
    void epochEndsNoLowerThanTheHighestMark() {
        Stage stage = new Stage(3);
        stage.hold(Mark.class, stage.nodes.get(1));
        stage.write(stage.client, "s");
        stage.nodes.get(2).kill();
        stage.pass(3 * SECOND);
        stage.audit();
    }

    @Test
    void acknowledgedWriteAboveEverySurvivorsMarkIsKept() {
        Stage stage = new Stage(3);
        stage.hold(Mark.class, stage.nodes.get(1));
        stage.hold(Mark.class, stage.nodes.get(2));
        stage.write(stage.client, "s");
        stage.nodes.get(0).cutPower();
        stage.awaitSeats(stage.nodes.get(1), stage.nodes.get(2));
        stage.audit();
    }

    @Test
    void recoveredEntryHasTwoCopiesBeforeItIsAcknowledged() {
        Stage stage = new Stage(2);
        Machine only = stage.nodes.get(0);
        Machine joiner = stage.world.newMachine();
        stage.hold(Store.class, stage.nodes.get(1));
        CompletableFuture<Operation> write = stage.client.append("s");
        stage.pass(50 * MILLISECOND);
        stage.nodes.get(1).kill();
        stage.world.wires.vanish = flight -> flight.message() instanceof Fetch;
        joiner.start();
        stage.world.await(write);
        only.wipe();
        stage.audit();
    }

    @Test
    void newEpochWaitsOutTheOldLeases() {
        Stage stage = new Stage(3);
        Machine unaware = stage.nodes.get(0);
        Client reader = stage.clientAt(unaware);
        Client writer = stage.clientAt(stage.nodes.get(1));
        stage.isolate(unaware);
        stage.world.wires.resetAt(stage.nodes.get(1).place, unaware.place);
        stage.world.wires.resetAt(stage.nodes.get(2).place, unaware.place);
        stage.write(writer, "s");
        var unused = reader.read("s");
        stage.pass(100 * MILLISECOND);
        stage.audit();
    }

    @Test
    void entryBeyondItsEpochsEndIsVoidHoweverLateItTurnsUp() {
        Stage stage = new Stage(3);
        Machine away = stage.nodes.get(0);
        Client other = stage.clientAt(stage.nodes.get(1));
        stage.isolate(away);
        stage.client.timeout = 50 * MILLISECOND;
        stage.world.await(stage.client.append("s"));
        away.cutPower();
        stage.write(other, "s");
        long epoch = stage.layout().epoch();
        stage.world.wires.resetAt(stage.nodes.get(1).place, stage.nodes.get(2).place);
        stage.world.require(() -> stage.layout().epoch() > epoch, 10 * SECOND, "another epoch");
        stage.pass(SECOND);
        stage.audit();
    }

    @Test
    void writeThatArrivesAfterItsResendIsFenced() {
        Stage stage = new Stage(3);
        List<Object> first = new ArrayList<>();
        stage.world.wires.hold = flight -> flight.message() instanceof Propose m
                && (first.isEmpty() ? first.add(m.origin()) : first.contains(m.origin()));
        CompletableFuture<Operation> write = stage.client.append("s");
        stage.pass(10 * MILLISECOND);
        stage.world.wires.resetAt(stage.client.host.place, stage.nodes.get(0).place);
        stage.world.await(write);
        stage.audit();
    }

    @Test
    void searchWaitsForAWriteThatIsStillBeingStored() {
        Stage stage = new Stage(3);
        stage.hold(Store.class, stage.nodes.get(1));
        var unused = stage.client.append("s");
        stage.pass(10 * MILLISECOND);
        stage.world.wires.resetAt(stage.client.host.place, stage.nodes.get(0).place);
        stage.pass(200 * MILLISECOND);
        stage.audit();
    }

    @Test
    void markIsDurableBeforeWhatLiesBelowItIsCompacted() {
        for (int delay = 0; delay < 10; delay++) {
            Stage stage = new Stage(
                    1,
                    world -> world.options =
                            StoreOptions.builder().segmentBytes(4096).build());
            stage.client.paddingBytes = 700;
            for (int round = 0; round < 5; round++) {
                for (int i = 0; i < 8; i++) {
                    var unused = i == 4 ? stage.client.trim("s", stage.client.seen + 4) : stage.client.append("s");
                    stage.pass(20 * MICROSECOND);
                }
                stage.world.await(stage.client.append("t"));
                stage.pass(delay * MILLISECOND / 2);
                stage.nodes.get(0).cutPower();
                stage.nodes.get(0).start();
                stage.world.await(stage.client.append("t"));
            }
            stage.audit();
        }
    }
}

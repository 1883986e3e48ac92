package dev.plait.simulator;

import static dev.plait.simulator.Timeline.MILLISECOND;
import static dev.plait.simulator.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.logunit.internal.disk.SimulatedDisk;
import dev.plait.protocol.internal.message.NodeMessage;
import dev.plait.protocol.internal.message.NodeMessage.Fill;
import dev.plait.protocol.internal.message.NodeMessage.Install;
import dev.plait.protocol.internal.message.NodeMessage.Seal;
import dev.plait.protocol.internal.message.NodeMessage.Sealed;
import dev.plait.protocol.internal.message.NodeMessage.Store;
import dev.plait.protocol.internal.message.NodeStatus.State;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.runtime.StoreFullException;
import dev.plait.runtime.UnavailableException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cluster gets over faults by itself. Times are the simulator's, so they are exact. */
class HealingTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void writesResumeWithinTwoSecondsOfAKill(int victim) {
        Stage stage = new Stage(3);
        stage.nodes.get(victim).kill();
        assertThat(timeToWrite(stage)).isLessThan(1200 * MILLISECOND);
        stage.audit();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void frozenNodeIsDropped(int victim) {
        Stage stage = new Stage(3);
        stage.nodes.get(victim).host.pause();
        assertThat(timeToWrite(stage)).isLessThan(3 * SECOND);
        stage.nodes.get(victim).host.resume();
        stage.audit();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void clientDoesNotWaitOutAFrozenNodeWhileItLooksForAnother(int victim) {
        Stage stage = new Stage(3);
        Arrays.fill(stage.world.register.lag, 1500 * MILLISECOND);
        stage.nodes.get(victim).host.pause();
        CompletableFuture<Operation> write = stage.client.append("s");
        long epoch = stage.layout().epoch();
        stage.world.require(() -> stage.layout().epoch() > epoch, 10 * SECOND, "a new epoch");
        stage.world.register.healAll();
        stage.world.require(write::isDone, SECOND, "the write");
        stage.nodes.get(victim).host.resume();
        stage.audit();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void plannedStopHardlyPausesWrites(int leaver) {
        Stage stage = new Stage(3);
        stage.nodes.get(leaver).stop(() -> {});
        while (stage.nodes.get(leaver).isUp()) {
            assertThat(timeToWrite(stage)).isLessThan(50 * MILLISECOND);
        }
        assertThat(timeToWrite(stage)).isLessThan(50 * MILLISECOND);
        stage.audit();
    }

    private static long timeToWrite(Stage stage) {
        long start = stage.world.time.now();
        stage.write(stage.client, "s");
        return stage.world.time.now() - start;
    }

    @Test
    void refusalWaitsUntilARetryCanSeeWhatCausedIt() {
        Stage stage = new Stage(3);
        stage.hold(NodeMessage.Stored.class, stage.nodes.get(0));
        CompletableFuture<Operation> rival = stage.client.append("s");
        stage.pass(10 * MILLISECOND);
        CompletableFuture<Operation> loser = stage.client.transact(List.of("s"), 0, List.of("t"), false);
        stage.pass(100 * MILLISECOND);
        assertThat(loser).isNotDone();

        stage.world.wires.release();
        assertThat(stage.world.await(loser).fate).isEqualTo(Operation.Fate.FAILED);
        assertThat(rival).isDone();
    }

    private static void writeFor(Stage stage, long nanos) {
        for (long end = stage.world.time.now() + nanos; stage.world.time.now() < end; stage.pass(100 * MILLISECOND)) {
            stage.write(stage.client, "s");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void slowDiskIsDroppedAndStaysOutWhileItIsSlow(int victim) {
        Stage stage = new Stage(3);
        long epoch = stage.layout().epoch();
        stage.nodes.get(victim).diskLatency = 600 * MILLISECOND;
        writeFor(stage, 60 * SECOND);
        assertThat(stage.layout().epoch()).isEqualTo(epoch + 1);
        assertThat(stage.statusOf(stage.nodes.get(victim)).state()).isEqualTo(State.SLOW);
        stage.audit();
    }

    @Test
    void clusterOfSlowDisksDropsNobodyAndStillRecovers() {
        Stage stage = new Stage(3);
        stage.nodes.forEach(machine -> machine.diskLatency = 1500 * MILLISECOND);
        writeFor(stage, 20 * SECOND);
        assertThat(stage.layout().seats()).hasSize(3);
        stage.nodes.get(0).kill();
        stage.write(stage.client, "s");
        stage.audit();
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 5})
    void halfConnectedNodeCostsOneEpoch(int size) {
        Stage stage = new Stage(size);
        long epoch = stage.layout().epoch();
        stage.nodes.subList(2, size).forEach(other -> stage.world.wires.cut(other.place, stage.nodes.get(0).place));
        writeFor(stage, 60 * SECOND);
        assertThat(stage.layout().seats()).hasSize(size - 1);
        assertThat(stage.layout().epoch()).isEqualTo(epoch + 1);
        stage.audit();
    }

    @Test
    void nodeThatComesAndGoesIsSoonLeftOut() {
        Stage stage = new Stage(3);
        long epoch = stage.layout().epoch();
        for (int i = 0; i < 20; i++) {
            stage.nodes.get(1).host.pause();
            writeFor(stage, 2 * SECOND);
            stage.nodes.get(1).host.resume();
            writeFor(stage, 3 * SECOND);
        }
        assertThat(stage.layout().epoch()).isLessThanOrEqualTo(epoch + 5);
        stage.audit();
    }

    @Test
    void layoutStoreIsOffTheDataPath() {
        Stage stage = new Stage(3);
        Arrays.fill(stage.world.register.unreachable, true);
        writeFor(stage, 20 * SECOND);
        stage.nodes.get(2).kill();
        stage.client.timeout = 8 * SECOND;
        stage.pass(SECOND);
        assertThat(stage.world.await(stage.client.append("s")).failure)
                .hasMessageContaining("the layout store is out of reach");
        stage.audit();
    }

    @Test
    void minorityRefusesAndSaysWhatIsMissing() {
        Stage stage = new Stage(3);
        Client stranded = stage.clientAt(stage.nodes.get(0));
        stranded.timeout = 10 * SECOND;
        stage.isolate(stage.nodes.get(0));
        stage.write(stage.client, "s");
        assertThat(stage.world.await(stranded.read("s")).failure)
                .isInstanceOf(UnavailableException.class)
                .hasMessageContainingAll(
                        "needs a sequencer and 2 log units",
                        "cannot reach",
                        stage.nodes.get(1).address + " (",
                        stage.nodes.get(2).address + " (");
        stage.audit();
    }

    @Test
    void epochChangeConvergesWhicheverOfItsMessagesIsLost() {
        Set<Class<?>> lost = new HashSet<>();
        for (int victim = 0; victim < 12; victim++) {
            Stage stage = new Stage(2);
            Machine joiner = stage.world.newMachine();
            int[] left = {victim};
            stage.world.wires.tap = flight -> {
                if (Set.of(Seal.class, Sealed.class, Fill.class, Install.class)
                                .contains(flight.message().getClass())
                        && left[0]-- == 0) {
                    lost.add(flight.message().getClass());
                    stage.world.wires.loseAll(flight.from(), flight.to());
                }
            };
            stage.hold(Store.class, stage.nodes.get(1));
            CompletableFuture<Operation> write = stage.client.append("s");
            stage.pass(50 * MILLISECOND);
            stage.nodes.get(1).kill();
            joiner.start();
            assertThat(stage.world.await(write).fate).isEqualTo(Operation.Fate.DONE);
            stage.audit();
        }
        assertThat(lost).hasSize(4);
    }

    @Test
    void halfWriteAndTwoFlapsLeaveAWholeLog() {
        Stage stage = new Stage(3);
        stage.hold(Store.class, stage.nodes.get(2));
        var unused = stage.client.append("s");
        stage.pass(10 * MILLISECOND);
        for (int flapper : List.of(2, 0)) {
            stage.nodes.get(flapper).kill();
            stage.pass(300 * MILLISECOND);
            stage.nodes.get(flapper).start();
            stage.pass(100 * MILLISECOND);
        }
        stage.audit();
    }

    @Test
    void oldWriteThatReachesAnUnsealedNodeIsKeptOrNeverAcknowledged() {
        Stage stage = new Stage(3);
        Machine unsealed = stage.nodes.get(2);
        Client other = stage.clientAt(stage.nodes.get(1));
        stage.world.wires.hold = flight -> flight.message() instanceof Store
                || (flight.message() instanceof Seal && flight.to() == unsealed.place);
        var unused = stage.client.append("s");
        stage.pass(10 * MILLISECOND);
        boolean[] sealing = {false};
        stage.world.wires.tap = flight -> sealing[0] |= flight.message() instanceof Sealed;
        stage.world.newMachine().start();
        stage.world.require(() -> sealing[0], 10 * SECOND, "a seal");
        stage.world.wires.hold = flight -> flight.message() instanceof Seal && flight.to() == unsealed.place;
        stage.world.wires.release();
        stage.write(other, "s");
        stage.audit();
    }

    @Test
    void powerLossOnEveryNodeLosesNothing() {
        Stage stage = new Stage(3);
        stage.fill(30);
        stage.nodes.forEach(machine -> machine.disk.stopAfter(1));
        var unused = stage.client.append("s");
        stage.pass(10 * MILLISECOND);
        stage.nodes.forEach(Machine::cutPower);
        stage.audit();
    }

    @Test
    void damagedNodeCannotSecondATornOne() {
        Stage stage = new Stage(3);
        Operation write = stage.write(stage.client, "s");
        stage.nodes.forEach(Machine::kill);
        assertThat(stage.nodes
                        .get(1)
                        .disk
                        .flipBitIn(ByteBuffer.allocate(11)
                                .put(new byte[] {'s', 0, 8})
                                .putLong(write.value)
                                .array()))
                .isOne();
        SimulatedDisk damaged = stage.nodes.get(2).disk;
        damaged.list().stream()
                .filter(name -> name.startsWith("segment-"))
                .forEach(name -> damaged.setContents(name, null));
        stage.nodes.subList(1, 3).forEach(Machine::start);
        long epoch = stage.layout().epoch();
        stage.pass(10 * SECOND);
        assertThat(stage.layout().epoch()).isEqualTo(epoch);
        stage.audit();
    }

    @Test
    void recentSnapshotOfADirectoryVoidsNothingThatTwoOthersHold() {
        Stage stage = new Stage(3);
        Machine restored = stage.nodes.get(1);
        Map<String, byte[]> snapshot =
                restored.disk.list().stream().collect(Collectors.toMap(name -> name, restored.disk::contents));
        stage.write(stage.client, "s");
        stage.nodes.forEach(Machine::kill);
        snapshot.forEach(restored.disk::setContents);
        stage.audit();
    }

    @Test
    void olderCopyOfADirectoryIsNoWitness() {
        Stage stage = new Stage(2);
        Machine restored = stage.nodes.get(1);
        Map<String, byte[]> backup =
                restored.disk.list().stream().collect(Collectors.toMap(name -> name, restored.disk::contents));
        for (int i = 0; i < 2; i++) {
            restored.kill();
            restored.start();
            stage.write(stage.client, "s");
        }
        stage.nodes.forEach(Machine::kill);
        restored.disk.list().forEach(name -> restored.disk.setContents(name, null));
        backup.forEach(restored.disk::setContents);
        restored.start();
        stage.world.newMachine().start();
        CompletableFuture<Operation> write = stage.client.append("s");
        stage.pass(10 * SECOND);
        assertThat(write).isNotDone();
        stage.audit();
    }

    @Test
    void fullNodeIsDroppedAndAFullClusterTakesTrims() {
        Stage stage = new Stage(3);
        stage.client.paddingBytes = 1000;
        stage.nodes.get(1).disk.setCapacity(stage.nodes.get(1).disk.usedBytes() + 50_000);
        writeFor(stage, 15 * SECOND);
        assertThat(stage.statusOf(stage.nodes.get(1)).state()).isEqualTo(State.FULL);
        assertThat(stage.layout().seats()).hasSize(2);

        stage.nodes.forEach(
                machine -> machine.disk.setCapacity(stage.nodes.get(0).disk.usedBytes()));
        stage.nodes.get(1).disk.setCapacity(stage.nodes.get(1).disk.usedBytes());
        Throwable refusal = null;
        for (int i = 0; i < 1000 && refusal == null; i++) {
            refusal = stage.world.await(stage.client.append("s")).failure;
        }
        assertThat(refusal).isInstanceOf(StoreFullException.class);
        assertThat(stage.world.await(stage.client.read("s")).fate).isEqualTo(Operation.Fate.DONE);

        stage.world.await(stage.client.trim("s", stage.client.seen));
        stage.pass(10 * SECOND);
        stage.write(stage.client, "s");
        stage.audit();
    }

    @Test
    void clientsAndNodesFollowANodeToANewAddress() {
        Stage stage = new Stage(3);
        Client outsider = stage.world.newClient(List.of(stage.nodes.get(1)));
        stage.write(outsider, "s");
        for (Machine machine : stage.nodes) {
            machine.kill();
            machine.moveTo(new Endpoint("moved" + machine.place, 1));
            machine.start();
            stage.awaitHealth();
            stage.write(outsider, "s");
            stage.write(stage.client, "s");
        }
        assertThat(stage.layout().roster())
                .hasSize(3)
                .allMatch(member -> member.address().port() == 1);
        stage.audit();
    }

    @Test
    void aQuotaRefusesWritesDropsNobodyAndLiftsAfterATrim() {
        Stage stage = new Stage(
                3,
                world -> world.options =
                        world.options.toBuilder().quotaBytes(100_000).build());
        long epoch = stage.layout().epoch();
        stage.client.paddingBytes = 1000;
        Throwable refusal = null;
        for (int i = 0; i < 200 && refusal == null; i++) {
            refusal = stage.world.await(stage.client.append("s")).failure;
            stage.pass(SECOND / 20);
        }
        assertThat(refusal).isInstanceOf(StoreFullException.class).hasMessageContaining("quota");
        stage.pass(3 * SECOND);
        assertThat(stage.world.await(stage.client.read("s")).reads.get(0).values())
                .hasSizeGreaterThan(50);
        stage.world.await(stage.client.trim("s", stage.client.seen));
        stage.pass(SECOND);
        stage.write(stage.client, "t");
        assertThat(stage.layout().epoch()).isEqualTo(epoch);
        stage.audit();
    }
}

package dev.plait.simulator;

import static dev.plait.simulator.Timeline.MILLISECOND;
import static dev.plait.simulator.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.logunit.internal.store.StoreOptions;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.message.Message.ReadStream;
import dev.plait.protocol.internal.message.NodeMessage.AskMark;
import dev.plait.protocol.internal.message.NodeMessage.Fetch;
import dev.plait.protocol.internal.message.NodeMessage.Fetched;
import dev.plait.protocol.internal.message.NodeMessage.Mark;
import dev.plait.protocol.internal.message.NodeMessage.PeerRead;
import dev.plait.protocol.internal.message.NodeStatus.State;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Entries get to where they should be: after an absence, damage, a join or a removal. */
class CopyingTest {
    private static List<Long> watchCopiesTo(Stage stage, Machine machine) {
        List<Long> copied = new ArrayList<>();
        stage.world.wires.tap = flight -> {
            if (flight.message() instanceof Fetched page && flight.to() == machine.place) {
                page.entries().forEach(entry -> copied.add(entry.address()));
            }
        };
        return copied;
    }

    @Test
    void returningNodeCopiesOnlyWhatItMissed() {
        Stage stage = new Stage(3);
        Machine away = stage.nodes.get(1);
        stage.fill(50);
        stage.pass(SECOND);
        away.kill();
        stage.fill(10);
        List<Long> copied = watchCopiesTo(stage, away);
        away.start();
        stage.awaitHealth();
        assertThat(copied)
                .containsExactlyElementsOf(
                        LongStream.rangeClosed(52, 61).boxed().toList());
        stage.audit();
    }

    @Test
    void returningNodeLearnsOfTrimsWhoseEntriesAreGone() {
        Stage stage = new Stage(3);
        Machine away = stage.nodes.get(1);
        away.kill();
        stage.client.paddingBytes = 1000;
        long tail = IntStream.range(0, 50)
                .mapToLong(i -> stage.write(stage.client, "s").address)
                .max()
                .orElseThrow();
        stage.world.await(stage.client.trim("s", tail));
        IntStream.range(0, 50).forEach(i -> stage.write(stage.client, "t"));
        stage.world.await(stage.client.trim("t", stage.client.seen));
        stage.pass(SECOND);
        List<Long> copied = watchCopiesTo(stage, away);
        away.start();
        stage.awaitHealth();
        assertThat(copied).doesNotContain(tail, tail + 1);
        assertThat(stage.world.await(stage.clientAt(away).bounds("s"))).isEqualTo(new StreamBounds(tail, tail));
        stage.audit();
    }

    @Test
    void wipedNodeIsRebuiltFromCompactedReplicas() {
        Stage stage = new Stage(3);
        stage.client.paddingBytes = 1000;
        IntStream.range(0, 200).forEach(i -> stage.world.await(stage.client.append("kept", "a", "b", "c")));
        long before = stage.nodes.get(0).disk.usedBytes();
        List.of("a", "b", "c").forEach(stream -> stage.world.await(stage.client.trim(stream, stage.client.seen)));
        stage.pass(2 * SECOND);
        assertThat(stage.nodes).allMatch(node -> node.disk.usedBytes() < before / 2);

        Machine wiped = stage.nodes.get(1);
        wiped.wipe();
        wiped.start();
        stage.awaitHealth();
        assertThat(wiped.disk.usedBytes()).isLessThan(before / 2);
        stage.audit();
    }

    @Test
    void slowRebuildShowsProgressResumesAndDoesNotFlap() {
        Stage stage =
                new Stage(3, world -> world.options = StoreOptions.builder().build());
        Machine wiped = stage.nodes.get(1);
        stage.fill(3000);
        wiped.wipe();
        wiped.copyBytesPerSecond = 150_000;
        List<Long> copied = watchCopiesTo(stage, wiped);
        wiped.start();
        stage.pass(3 * SECOND);
        long epoch = stage.layout().epoch();
        long missing = stage.statusOf(wiped).missingAddresses();
        stage.pass(10 * SECOND);
        assertThat(stage.statusOf(wiped).state()).isEqualTo(State.CATCHING_UP);
        assertThat(stage.statusOf(wiped).missingAddresses()).isBetween(1L, missing - 1000);
        assertThat(stage.layout().epoch()).isEqualTo(epoch);
        wiped.cutPower();
        wiped.start();
        stage.awaitHealth();
        assertThat(copied).hasSize(3001).doesNotHaveDuplicates();
        stage.audit();
    }

    @Test
    void sequencerDiesWhileItsSuccessorIsBeingRebuilt() {
        Stage stage = new Stage(3);
        stage.fill(100);
        stage.nodes.get(1).wipe();
        stage.hold(Fetched.class, stage.nodes.get(1));
        stage.nodes.get(1).start();
        stage.pass(SECOND);
        stage.nodes.get(0).kill();
        Client reader = stage.world.newClient(List.of(stage.nodes.get(1)));
        stage.world.wires.healAll();
        for (int i = 0; i < 100; i++) {
            assertThat(stage.world.await(reader.read("s" + i)).reads.get(0).values())
                    .hasSize(1);
        }
        stage.audit();
    }

    /** The payload of a write of {@link Stage#fill}, with its length before it. */
    private static byte[] bytesOf(Operation write) {
        return ByteBuffer.allocate(10)
                .put((byte) 0xf0)
                .put((byte) 7)
                .putLong(write.value)
                .array();
    }

    @ParameterizedTest
    @ValueSource(strings = {"trimmed", "needed"})
    void damageOnTheLastCopyCostsThatEntryAlone(String kind) {
        Stage stage = new Stage(
                2,
                world -> world.options = world.options.toBuilder().cacheBytes(0).build());
        stage.fill(100);
        Operation write = stage.world.history.operations.get(5);
        String stream = write.appends.get(0);
        if (kind.equals("trimmed")) {
            stage.world.await(stage.client.trim(stream, write.address));
        }
        assertThat(stage.nodes.get(0).disk.flipBitIn(bytesOf(write))).isOne();
        stage.nodes.get(1).wipe();
        stage.nodes.get(1).start();
        stage.pass(5 * SECOND);
        assertThat(stage.statusOf(stage.nodes.get(1)).missingAddresses()).isEqualTo(kind.equals("trimmed") ? 0 : 1);
        assertThat(stage.world.await(stage.client.read("s1")).reads.get(0).values())
                .hasSize(1);
        if (kind.equals("needed")) {
            stage.client.timeout = SECOND;
            assertThat(stage.world.await(stage.client.read(stream)).failure)
                    .hasMessageContaining("no serving node has a whole copy");
            stage.world.await(stage.client.trim(stream, write.address));
        }
        stage.audit();
    }

    @ParameterizedTest
    @ValueSource(strings = {"flipped bit", "bad sector"})
    void damagedEntryIsReadElsewhereAndRepaired(String fault) {
        Stage stage = new Stage(
                3,
                world -> world.options = world.options.toBuilder().cacheBytes(0).build());
        Machine rotten = stage.nodes.get(1);
        Client reader = stage.clientAt(rotten);
        stage.fill(50);
        Operation write = stage.world.history.operations.get(5);
        if (fault.equals("bad sector")) {
            rotten.disk.spoilSectorOf(bytesOf(write));
        } else {
            assertThat(rotten.disk.flipBitIn(bytesOf(write))).isOne();
        }
        List<Long> copied = watchCopiesTo(stage, rotten);
        for (int i = 0; i < 2; i++) {
            assertThat(stage.world
                            .await(reader.read(write.appends.get(0)))
                            .reads
                            .get(0)
                            .values())
                    .containsExactly(write.value);
            stage.pass(SECOND);
        }
        assertThat(copied).containsExactly(write.address);
        stage.audit();
    }

    @Test
    void everyReplicaMayHaveDamageOfItsOwn() {
        Stage stage = new Stage(
                3,
                world -> world.options = world.options.toBuilder().cacheBytes(0).build());
        List<Client> readers = stage.nodes.stream().map(stage::clientAt).toList();
        stage.client.paddingBytes = 1000;
        List<Operation> writes = IntStream.range(0, 40)
                .mapToObj(i -> stage.write(stage.client, "t"))
                .toList();
        for (int i = 0; i < 3; i++) {
            assertThat(stage.nodes.get(i).disk.flipBitIn(bytesOf(writes.get(i))))
                    .isOne();
            assertThat(stage.nodes.get((i + 1) % 3).disk.flipBitIn(bytesOf(writes.get(i))))
                    .isOne();
        }
        for (Client reader : readers) {
            assertThat(stage.world.await(reader.read("t")).reads.get(0).values())
                    .hasSize(40);
        }
        stage.audit();
    }

    @ParameterizedTest
    @ValueSource(strings = {"frame", "segment", "frame and index"})
    void damageThatIsFoundAtAStartIsRepairedWithoutDoublingTheRest(String what) {
        Stage stage = new Stage(3);
        Machine rotten = stage.nodes.get(1);
        stage.fill(200);
        stage.pass(SECOND);
        rotten.kill();
        long before = rotten.disk.usedBytes();
        switch (what) {
            case "frame" ->
                assertThat(rotten.disk.flipBitIn(bytesOf(stage.world.history.operations.get(200))))
                        .isOne();
            case "segment" -> rotten.disk.setContents("segment-1", null);
            default -> {
                assertThat(rotten.disk.flipBitIn(bytesOf(stage.world.history.operations.get(2))))
                        .isOne();
                rotten.disk.flipBit(
                        "index-"
                                + rotten.disk.list().stream()
                                        .filter(name -> name.matches("index-\\d+"))
                                        .map(name -> name.substring(6))
                                        .findFirst()
                                        .orElseThrow(),
                        10,
                        0);
            }
        }
        rotten.start();
        stage.nodes.get(0).kill();
        stage.write(stage.client, "s");
        stage.nodes.get(0).start();
        stage.awaitHealth();
        assertThat(rotten.disk.usedBytes()).isLessThan(before + 100_000);
        stage.audit();
    }

    @Test
    void readsFallBackToTheLogReplicasAndPartitionsAreRebuiltFromThem() {
        Stage stage = new Stage(7);
        stage.fill(300);
        stage.pass(SECOND);
        Layout layout = stage.layout();
        String stream = IntStream.range(0, 100)
                .mapToObj(i -> "s" + i)
                .filter(name -> IntStream.range(0, Shards.STRIPES)
                        .noneMatch(stripe ->
                                layout.replicasOf(1L << stripe).equals(layout.replicasOf(Shards.ofStream(name)))))
                .findFirst()
                .orElseThrow();
        stage.world.wires.vanish = flight -> flight.message() instanceof Fetch;
        layout.replicasOf(Shards.ofStream(stream))
                .forEach(id -> stage.world.machineOf(id).wipe());
        stage.write(stage.client, stream);
        assertThat(stage.world.await(stage.client.status()).copies()).isZero();
        for (boolean backward : List.of(false, true)) {
            assertThat(stage.world
                            .await(stage.client.read(stream, 0, backward, 2))
                            .reads
                            .get(0)
                            .values())
                    .hasSize(4);
        }
        assertThat(stage.world.await(stage.client.bounds(stream)).tail()).isEqualTo(stage.client.seen);
        stage.audit();
    }

    @Test
    void stripeIsRebuiltFromThePartitions() {
        Stage stage = new Stage(7);
        stage.fill(100);
        stage.pass(SECOND);
        Layout layout = stage.layout();
        List<NodeId> doomed = IntStream.range(0, Shards.STRIPES)
                .mapToObj(stripe -> layout.replicasOf(1L << stripe))
                .filter(nodes -> IntStream.range(Shards.STRIPES, Shards.COUNT)
                        .noneMatch(shard -> layout.replicasOf(1L << shard).equals(nodes)))
                .findFirst()
                .orElseThrow();
        stage.world.wires.vanish = flight -> flight.message() instanceof Fetch;
        for (NodeId id : doomed) {
            stage.world.machineOf(id).wipe();
            stage.write(stage.client, "s");
        }
        assertThat(stage.world.await(stage.client.status()).copies()).isZero();
        for (long address = 1; address <= Shards.STRIPES; address++) {
            assertThat(stage.world.await(stage.client.entry(address)).address()).isEqualTo(address);
        }
        stage.audit();
    }

    /** All replicas of a stripe, and of a partition, miss a mark and their next entry. Nobody then vouches for it at the marked address, which is not its own. */
    @ParameterizedTest
    @ValueSource(ints = {0, 2, 3, 5, 6, 7})
    void gapIsFilledWhereItsStripeHasNoAddress(int placement) {
        Stage stage = new Stage(6, placement, world -> world.copies = 2);
        Layout layout = stage.layout();
        while (layout.replicasOf(Shards.ofAddress(stage.client.seen + 2)).contains(layout.sequencer())) {
            stage.write(stage.client, "s");
        }
        stage.pass(SECOND);
        long partition = IntStream.range(Shards.STRIPES, Shards.COUNT)
                .mapToLong(shard -> 1L << shard)
                .filter(shard -> !layout.replicasOf(shard).contains(layout.sequencer()))
                .filter(shard -> Collections.disjoint(
                        layout.replicasOf(shard), layout.replicasOf(Shards.ofAddress(stage.client.seen + 1))))
                .findFirst()
                .orElseThrow();
        List<Machine> behind = layout.replicasOf(partition | Shards.ofAddress(stage.client.seen + 2)).stream()
                .map(stage.world::machineOf)
                .toList();
        String elsewhere = IntStream.range(0, 100)
                .mapToObj(i -> "s" + i)
                .filter(name -> layout.replicasOf(Shards.ofStream(name)).stream()
                        .map(stage.world::machineOf)
                        .noneMatch(behind::contains))
                .findFirst()
                .orElseThrow();
        behind.forEach(machine -> stage.hold(Mark.class, machine));
        stage.write(stage.client, elsewhere);
        CompletableFuture<Operation> unfinished = stage.client.append(elsewhere);
        stage.pass(20 * MILLISECOND);
        behind.forEach(
                machine -> stage.world.wires.reset((near, far) -> near == machine.place || far == machine.place));
        stage.world.wires.hold = flight -> false;
        assertThat(stage.world.await(unfinished).fate).isEqualTo(Operation.Fate.DONE);
        stage.audit();
    }

    @Test
    void readersSpreadOverTheReplicas() {
        Stage stage = new Stage(3);
        List<Client> readers = Stream.generate(() -> stage.world.newClient(stage.nodes))
                .limit(12)
                .toList();
        readers.forEach(reader -> stage.world.await(reader.read("s")));
        stage.pass(SECOND);
        Set<Integer> asked = new TreeSet<>();
        List<Object> extraHops = new ArrayList<>();
        stage.world.wires.tap = flight -> {
            if (flight.message() instanceof ReadStream) {
                asked.add(flight.to());
            } else if (flight.message() instanceof AskMark || flight.message() instanceof PeerRead) {
                extraHops.add(flight.message());
            }
        };
        readers.forEach(reader -> stage.world.await(reader.read("s")));
        assertThat(asked).hasSize(3);
        assertThat(extraHops).isEmpty();
    }

    @Test
    void joinAndDrainNeverLowerTheCopies() {
        Stage stage = new Stage(3);
        stage.fill(200);
        Machine joiner = stage.world.newMachine();
        joiner.copyBytesPerSecond = 50_000;
        joiner.start();
        Machine leaver = stage.nodes.get(0);
        stage.pass(SECOND);
        stage.world.await(stage.client.remove(leaver));
        while (leaver.isUp()) {
            stage.write(stage.client, "s");
            stage.pass(300 * MILLISECOND);
            assertThat(stage.world.await(stage.client.status()).copies()).isGreaterThanOrEqualTo(3);
        }
        assertThat(stage.layout().member(leaver.id).standing()).isEqualTo(Member.Standing.REMOVED);
        leaver.removed = false;
        leaver.start();
        stage.world.require(() -> leaver.removed, SECOND, "a removed node to stop again");
        stage.audit();
    }

    @Test
    void deadNodeCanBeRemovedButNotTheLastButOne() {
        Stage stage = new Stage(3);
        Machine dead = stage.nodes.get(0);
        dead.kill();
        dead.removed = true;
        stage.world.await(stage.client.remove(dead));
        assertThat(stage.awaitHealth().nodes())
                .filteredOn(node -> node.member().standing() == Member.Standing.STAYING)
                .hasSize(2);
        assertThatThrownBy(() -> stage.world.await(stage.client.remove(stage.nodes.get(1))))
                .hasMessageContaining("Add a node first");
        stage.audit();
    }

    @Test
    void scrubRepairsWhatNobodyReads() {
        Stage stage = new Stage(
                3,
                world -> world.options = world.options.toBuilder()
                        .scrubInterval(Duration.ofSeconds(3))
                        .build());
        Machine rotten = stage.nodes.get(1);
        stage.fill(50);
        assertThat(rotten.disk.flipBitIn(bytesOf(stage.world.history.operations.get(5))))
                .isOne();
        List<Long> copied = watchCopiesTo(stage, rotten);
        stage.pass(10 * SECOND);
        assertThat(copied).containsExactly(stage.world.history.operations.get(5).address);
        assertThat(rotten.node.vitals().scrubPasses()).isGreaterThan(1);
        assertThat(rotten.node.vitals().damagedEntries()).isZero();
        stage.audit();
    }
}

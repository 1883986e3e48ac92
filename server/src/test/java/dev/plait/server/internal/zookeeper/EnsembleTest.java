package dev.plait.server.internal.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.server.internal.PortBlock;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.zookeeper.server.quorum.LearnerHandler;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Real ZooKeeper servers in this JVM. A stand-in layout is a line of text: a label, then the nodes. */
class EnsembleTest {
    private static final UUID CLUSTER = new UUID(1, 2);

    @TempDir
    Path directory;

    private final List<TestNode> nodes = new ArrayList<>();
    private final List<PortBlock> blocks = new ArrayList<>();
    private List<Endpoint> seeds;
    private byte[] layout;

    private final class TestNode {
        final Path data = directory.resolve("node-" + nodes.size());
        Endpoint address = newAddress();
        Ensemble ensemble;

        TestNode() {
            nodes.add(this);
        }

        void start() {
            ensemble = new Ensemble(data, address, address, seeds, EnsembleTest.this::decode, Transport.PLAIN);
            ensemble.start();
            if (layout == null) {
                ensemble.found();
            } else {
                ensemble.follow(decode(layout));
            }
        }

        void stop() {
            if (ensemble != null) {
                ensemble.close();
                ensemble = null;
            }
        }

        byte[] read() throws Exception {
            return ensemble.register().read(System.nanoTime() + TimeUnit.SECONDS.toNanos(30));
        }

        long id() throws IOException {
            return Seat.load(data).id();
        }
    }

    @AfterEach
    void stopAll() {
        nodes.forEach(TestNode::stop);
        blocks.forEach(PortBlock::close);
    }

    @Test
    void survivesTheLossOfItsLeaderAndARestartOfAll() throws Exception {
        found(3);
        TestNode leader =
                nodes.stream().filter(node -> node.ensemble.leads()).findAny().orElseThrow();
        leader.stop();
        publish("second", nodes);

        nodes.forEach(TestNode::stop);
        nodes.forEach(TestNode::start);
        assertThat(leader.read()).isEqualTo(layout);
        awaitVoters(nodes);
        assertThat(List.of(nodes.get(0).id(), nodes.get(1).id(), nodes.get(2).id()))
                .containsOnly(1L, 2L, 3L);
    }

    @Test
    void noThreadOfALeaderOutlivesIt() throws Exception {
        found(3);
        Set<Thread> threads = Thread.getAllStackTraces().keySet();
        List<Thread> senders = threads.stream()
                .filter(thread -> thread.getName().startsWith("Sender-"))
                .toList();
        assertThat(senders).isNotEmpty();
        for (Thread thread : threads) {
            if (thread instanceof LearnerHandler handler) {
                Thread.currentThread().interrupt();
                handler.shutdown();
                Thread.interrupted();
            }
        }
        nodes.forEach(TestNode::stop);

        for (Thread sender : senders) {
            sender.join(20_000);
            assertThat(sender.isAlive()).isFalse();
        }
    }

    @Test
    void exactlyOneOfSeveralCompetingWritesWins() throws Exception {
        found(3);
        ExecutorService threads = Executors.newCachedThreadPool();
        for (int round = 0; round < 20; round++) {
            byte[] before = layout;
            List<Callable<byte[]>> writers = new ArrayList<>();
            for (TestNode node : nodes) {
                byte[] next = encode(round + "-by-" + node.address.port(), nodes);
                writers.add(() -> compareAndSet(node, before, next) ? next : null);
            }
            List<byte[]> winners = new ArrayList<>();
            for (Future<byte[]> result : threads.invokeAll(writers)) {
                Optional.ofNullable(result.get()).ifPresent(winners::add);
            }
            layout = nodes.get(round % 3).read();
            assertThat(winners).hasSizeLessThan(2).allMatch(winner -> Arrays.equals(winner, layout));
            assertThat(layout).isNotEqualTo(before);
        }
        threads.shutdown();
    }

    @Test
    void aWipedServerAndAStaleOneCannotRollTheValueBack() throws Exception {
        found(3);
        TestNode stale = nodes.get(0);
        TestNode wiped = nodes.get(1);
        TestNode witness = nodes.get(2);
        stale.stop();
        publish("missed by one", nodes);
        witness.stop();
        wiped.stop();
        long formerId = wiped.id();
        Seat.erase(wiped.data);

        stale.start();
        wiped.start();
        for (TestNode node : List.of(stale, wiped)) {
            assertThatThrownBy(() -> node.ensemble.register().read(Sessions.deadline()))
                    .isInstanceOf(Unreachable.class)
                    .hasMessageContaining("no quorum")
                    .hasMessageContaining(Ports.client(witness.address) + " is down");
        }

        witness.start();
        assertThat(wiped.read()).isEqualTo(layout);
        awaitVoters(nodes);
        assertThat(wiped.id()).isNotEqualTo(formerId);
        witness.stop();
        publish("with the new vote", nodes);
    }

    @Test
    void aServerWithADamagedSeatRejoinsAsANewOne() throws Exception {
        found(3);
        TestNode damaged = nodes.get(0);
        damaged.stop();
        long formerId = damaged.id();
        Path seat = damaged.data.resolve("seat");
        Files.writeString(seat, Files.readString(seat).replaceFirst("server\\.1", "server.9"));
        damaged.start();
        awaitVoters(nodes);
        assertThat(damaged.id()).isNotEqualTo(formerId);
    }

    @Test
    void growsFromOneVoterToThreeAndNoFurther() throws Exception {
        found(1);
        for (int size = 2; size <= 4; size++) {
            TestNode joiner = new TestNode();
            publish("size " + size, nodes);
            joiner.start();
            awaitVoters(nodes.subList(0, Math.min(size, 3)));
        }
        assertThat(nodes.get(3).data).doesNotExist();
        nodes.get(0).stop();
        publish("without the founder", nodes);
        assertThat(nodes.get(3).read()).isEqualTo(layout);
    }

    @Test
    void votesPassFromDeadAndDrainedFoundersUntilNoneIsLeft() throws Exception {
        found(3);
        for (int gone = 0; gone < 3; gone++) {
            TestNode founder = nodes.get(gone);
            if (gone == 0) {
                founder.stop();
            }
            TestNode successor = new TestNode();
            List<TestNode> staying = List.copyOf(nodes.subList(gone + 1, gone + 4));
            publish("without founder " + gone, staying);
            successor.start();
            awaitVoters(staying);
            founder.stop();
        }
        nodes.forEach(TestNode::stop);
        nodes.subList(4, 6).forEach(TestNode::start);
        assertThat(nodes.get(5).read()).isEqualTo(layout);
    }

    @Test
    void shrinksWhenNobodyCanTakeAVote() throws Exception {
        found(3);
        publish("two", nodes.subList(1, 3));
        awaitVoters(nodes.subList(1, 3));
        assertThat(nodes.get(0).data).doesNotExist();
    }

    @Test
    void aVoteFollowsANodeToItsNewAddress() throws Exception {
        found(3);
        TestNode mover = nodes.get(2);
        mover.stop();
        mover.address = newAddress();
        publish("moved", nodes);
        mover.start();
        awaitVoters(nodes);
        nodes.get(0).stop();
        publish("with the moved vote", nodes);
    }

    @Test
    void startsNothingBeforeItIsToldOfACluster() throws Exception {
        TestNode node = new TestNode();
        node.ensemble = new Ensemble(
                node.data, node.address, node.address, List.of(node.address), this::decode, Transport.PLAIN);
        node.ensemble.start();
        Thread.sleep(1500);
        assertThatThrownBy(node::read).hasMessageContaining("waits for the other nodes");
        assertThat(node.data).doesNotExist();
    }

    @Test
    void keepsFewSnapshotsAndRefusesAValueThatZooKeeperCannotHold() throws Exception {
        found(1);
        TestNode node = nodes.get(0);
        for (int run = 0; run < 8; run++) {
            node.stop();
            node.start();
            publish("run " + run, nodes);
        }
        assertThat(node.data.resolve("version-2").toFile().list((parent, name) -> name.startsWith("snapshot")))
                .hasSizeBetween(3, 5);

        Register register = node.ensemble.register();
        assertThatThrownBy(() -> register.compareAndSet(layout, new byte[Register.MAX_BYTES + 1], Sessions.deadline()))
                .hasMessageContaining("at most");
        byte[] largest = encode("x".repeat(Register.MAX_BYTES - encode("", nodes).length), nodes);
        assertThat(compareAndSet(node, layout, largest)).isTrue();
        assertThat(node.read()).isEqualTo(largest);
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "needs a second loopback address")
    void listensOnItsOwnHostAlone() throws Exception {
        found(1);
        for (int offset = 1; offset <= Ports.COUNT; offset++) {
            int port = nodes.get(0).address.port() + offset;
            new ServerSocket(port, 1, InetAddress.getByAddress(new byte[] {127, 0, 0, 2})).close();
            assertThatThrownBy(() -> new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close())
                    .isInstanceOf(BindException.class);
        }
    }

    private void found(int count) throws Exception {
        seeds = Stream.generate(TestNode::new)
                .limit(count)
                .map(node -> node.address)
                .toList();
        nodes.forEach(TestNode::start);
        for (TestNode node : nodes) {
            assertThat(node.read()).isNull();
        }
        await(() -> nodes.stream().allMatch(node -> Files.exists(node.data.resolve("seat"))));
        publish("first", nodes);
        awaitVoters(nodes);
    }

    private void publish(String label, List<TestNode> members) throws Exception {
        byte[] next = encode(label, members);
        List<TestNode> running =
                nodes.stream().filter(node -> node.ensemble != null).toList();
        assertThat(compareAndSet(running.get(0), layout, next)).isTrue();
        layout = next;
        running.forEach(node -> node.ensemble.follow(decode(next)));
    }

    /** False if it lost, or cannot tell. */
    private static boolean compareAndSet(TestNode node, byte[] expected, byte[] next) throws InterruptedException {
        try {
            return node.ensemble.register().compareAndSet(expected, next, System.nanoTime() + 30_000_000_000L);
        } catch (Unreachable e) {
            assertThat(e).hasMessageContaining("outstanding");
            return false;
        }
    }

    private void awaitVoters(List<TestNode> expected) throws InterruptedException {
        await(() -> nodes.stream().allMatch(node -> node.ensemble == null || node.ensemble.isSettled()));
        assertThat(expected.get(0).ensemble.voters())
                .containsExactlyInAnyOrderElementsOf(
                        expected.stream().map(node -> node.address).toList());
    }

    private static void await(BooleanSupplier condition) throws InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
        while (!condition.getAsBoolean()) {
            assertThat(deadline - System.nanoTime()).as("time left").isPositive();
            Thread.sleep(20);
        }
    }

    private Endpoint newAddress() {
        PortBlock block = PortBlock.take();
        blocks.add(block);
        return block.endpoint();
    }

    private static byte[] encode(String label, List<TestNode> members) {
        return members.stream()
                .map(node -> node.address.toString())
                .collect(Collectors.joining(",", label + ",", ""))
                .getBytes(UTF_8);
    }

    private Seating decode(byte[] bytes) {
        List<Endpoint> members = Arrays.stream(new String(bytes, UTF_8).split(",", -1))
                .skip(1)
                .map(Endpoint::parse)
                .toList();
        return new Seating(CLUSTER, seeds.size(), members, members, members);
    }
}

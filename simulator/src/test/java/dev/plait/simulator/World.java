package dev.plait.simulator;

import dev.plait.logunit.internal.store.StoreOptions;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.message.NodeStatus;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.runtime.Statistics;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Machines, clients, a network and a layout store, on one thread. All chance in it comes from one seed. */
final class World {
    static final int FIRST_CLIENT_PLACE = 64;

    final Timeline time = new Timeline();
    final SplittableRandom random;
    final Wires wires = new Wires(this);
    final Register register = new Register(this);
    final History history = new History();
    final List<Machine> machines = new ArrayList<>();
    final Map<Fault, Integer> faults = new EnumMap<>(Fault.class);

    StoreOptions options = StoreOptions.builder().segmentBytes(16 << 10).build();
    int conflictKeys = 1000;
    int copies = 3;

    /** Null where computing takes no time. */
    Core.Costs costs;
    /** Null where the nodes are a log and no more. */
    ObjectSettings objects;

    final List<Follower> followers = new ArrayList<>();
    final List<Actor> actors = new ArrayList<>();
    final List<Statistics> statistics = new ArrayList<>();
    final Map<Feat, Integer> feats = new EnumMap<>(Feat.class);

    /** The highest trim that upkeep has asked for, by stream. */
    final Map<String, Long> objectTrims = new TreeMap<>();

    boolean tracing = Boolean.getBoolean("plait.trace");

    final List<Integer> clientPlaces = new ArrayList<>();
    private long digest;

    World(long seed) {
        random = new SplittableRandom(seed);
    }

    /** Makes the founding nodes, without starting them. */
    void found(int nodes) {
        List<Machine> founders = Stream.generate(this::newMachine).limit(nodes).toList();
        List<Endpoint> seeds = founders.stream().map(machine -> machine.address).toList();
        founders.forEach(machine -> machine.seeds = nodes == 1 ? null : seeds);
    }

    /** A machine that joins through the founders once it is started. */
    Machine newMachine() {
        Machine machine = new Machine(this, machines.size());
        machine.seeds = machines.isEmpty() ? null : machines.get(0).seeds;
        machines.add(machine);
        return machine;
    }

    Client newClient(List<Machine> url) {
        return new Client(
                this,
                newClientPlace(),
                url.stream().map(machine -> machine.address).toList());
    }

    int newClientPlace() {
        int place = FIRST_CLIENT_PLACE + clientPlaces.size();
        clientPlaces.add(place);
        return place;
    }

    Machine machineOf(NodeId id) {
        return machines.stream()
                .filter(machine -> id.equals(machine.id))
                .findFirst()
                .orElse(null);
    }

    <T> T await(CompletableFuture<T> call) {
        require(call::isDone, 120 * Timeline.SECOND, "a call to end by its deadline");
        try {
            return call.join();
        } catch (CompletionException e) {
            throw new Violation("A call failed: " + e.getCause().getMessage() + " " + problems(), e.getCause());
        }
    }

    void require(BooleanSupplier condition, long limit, String what) {
        if (!time.runUntil(condition, limit)) {
            throw new Violation("Waited in vain for " + what + ". " + problems());
        }
    }

    String problems() {
        return machines.stream()
                .map(machine -> machine + ": "
                        + (machine.isUp()
                                ? machine.node.problem()
                                : machine.removed ? "removed" : "down, " + machine.failure))
                .collect(Collectors.joining("; "));
    }

    /** Waits until every machine that is up serves, with all that it should have and nothing on the move. */
    NodeStatus awaitHealth(Client asker, long limit) {
        long end = time.now() + limit;
        while (true) {
            CompletableFuture<NodeStatus> call = asker.status();
            time.runUntil(call::isDone, Math.max(Timeline.SECOND, end - time.now()));
            NodeStatus status = call.isDone() && !call.isCompletedExceptionally() ? call.join() : null;
            if (status != null && isHealthy(status)) {
                return status;
            }
            if (time.now() >= end) {
                throw new Violation("The cluster did not heal. " + problems() + ". Status: " + status);
            }
            time.advance(200 * Timeline.MILLISECOND);
        }
    }

    private boolean isHealthy(NodeStatus status) {
        if (status.nodes().isEmpty()) {
            return status.fullReason() == null;
        }
        List<Machine> up = machines.stream().filter(Machine::isUp).toList();
        List<NodeStatus.MemberStatus> serving = status.nodes().stream()
                .filter(node -> node.state() == NodeStatus.State.SERVING)
                .toList();
        long wanted =
                Math.min(copies, up.stream().filter(machine -> machine.logUnit).count());
        return status.epoch() == register.current().epoch()
                && serving.size() == up.size()
                && status.nodes().stream().noneMatch(node -> node.member().standing() == Member.Standing.LEAVING)
                && serving.stream()
                                .mapToLong(node -> Long.bitCount(node.shards()))
                                .sum()
                        == wanted * Shards.COUNT;
    }

    void count(Fault fault) {
        faults.merge(fault, 1, Integer::sum);
    }

    void count(Feat feat) {
        feats.merge(feat, 1, Integer::sum);
    }

    /** From now on nothing works on objects. */
    void endActors() {
        objects = null;
        List.copyOf(actors).forEach(Actor::end);
    }

    /** Adds to the fingerprint of the run, which covers every message and its time. */
    void digest(long event) {
        digest = KeyHash.mix(digest + event) + time.now();
    }

    long digest() {
        return digest;
    }

    /** Makes the log's lines say when and where they were written. */
    void enter(int place) {
        if (tracing) {
            Thread.currentThread().setName(stamp() + " " + nameOf(place));
        }
    }

    void note(String event) {
        if (tracing) {
            System.out.println("[" + stamp() + "] " + event);
        }
    }

    void trace(Wires.Flight flight) {
        if (tracing) {
            note(nameOf(flight.from()) + " > " + nameOf(flight.to()) + " " + flight.message());
        }
    }

    private String stamp() {
        return String.format(Locale.ROOT, "%.6f", time.now() / 1e9);
    }

    private static String nameOf(int place) {
        return place < FIRST_CLIENT_PLACE ? "node" + place : "client" + (place - FIRST_CLIENT_PLACE);
    }
}

package dev.plait.simulator;

import static dev.plait.simulator.Timeline.SECOND;

import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.message.NodeStatus;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A healthy cluster with one write in it, for a scenario to act on. {@code -Dplait.variation=N} changes its timing. */
final class Stage {
    final World world;
    final Client client;
    /** The sequencer of the epoch in which the scenario begins, and then the others. */
    final List<Machine> nodes;

    Stage(int size) {
        this(size, world -> {});
    }

    Stage(int size, Consumer<World> configure) {
        this(size, Long.getLong("plait.variation", 0), configure);
    }

    Stage(int size, long variation, Consumer<World> configure) {
        world = new World(size + 100 * variation);
        world.found(size);
        configure.accept(world);
        world.machines.forEach(Machine::start);
        client = world.newClient(world.machines);
        world.awaitHealth(client, 30 * SECOND);
        write(client, "s");
        pass(SECOND);
        nodes = world.machines.stream()
                .sorted(Comparator.comparing(machine -> size > 1 && !machine.id.equals(layout().sequencer())))
                .toList();
    }

    Layout layout() {
        return world.register.current();
    }

    void pass(long nanos) {
        world.time.advance(nanos);
    }

    Operation write(Client writer, String stream) {
        Operation write = world.await(writer.append(stream));
        if (write.fate != Operation.Fate.DONE) {
            throw new Violation("A caller saw an error: " + write, write.failure);
        }
        return write;
    }

    /** Writes so many entries of a kilobyte, over as many streams. */
    void fill(int entries) {
        client.paddingBytes = 1000;
        IntStream.range(0, entries).forEach(i -> write(client, "s" + i % 100));
        client.paddingBytes = 0;
    }

    /** A connected client that can reach only this machine. */
    Client clientAt(Machine machine) {
        Client pinned = world.newClient(List.of(machine));
        world.machines.stream()
                .filter(other -> other != machine)
                .forEach(other -> world.wires.cut(pinned.host.place, other.place));
        world.await(pinned.read("s"));
        pass(3 * SECOND);
        return pinned;
    }

    /** Cuts a machine off from the other machines, but not from clients. */
    void isolate(Machine machine) {
        for (Machine other : world.machines) {
            world.wires.cut(machine.place, other.place);
            world.wires.cut(other.place, machine.place);
        }
    }

    void hold(Class<?> kind, Machine to) {
        world.wires.hold = world.wires.hold.or(flight -> kind.isInstance(flight.message()) && flight.to() == to.place);
    }

    void awaitSeats(Machine... machines) {
        world.require(
                () -> layout().seats().size() == machines.length
                        && Stream.of(machines).allMatch(m -> layout().hasSeat(m.id)),
                60 * SECOND,
                "an epoch of " + List.of(machines));
    }

    NodeStatus awaitHealth() {
        return world.awaitHealth(client, 90 * SECOND);
    }

    NodeStatus.MemberStatus statusOf(Machine machine) {
        return world.await(client.status()).nodes().stream()
                .filter(node -> node.member().id().equals(machine.id))
                .findFirst()
                .orElseThrow();
    }

    /** Heals everything, and checks all that a run is checked for. */
    void audit() {
        world.wires.healAll();
        world.register.healAll();
        for (Machine machine : world.machines) {
            machine.mendDisk();
            machine.start();
        }
        pass(2 * SECOND);
        Audit.run(world);
    }
}

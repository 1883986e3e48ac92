package dev.plait.simulator;

import static dev.plait.simulator.Timeline.MILLISECOND;
import static dev.plait.simulator.Timeline.SECOND;

import dev.plait.logunit.internal.store.StoreOptions;
import dev.plait.protocol.internal.message.NodeMessage;
import dev.plait.runtime.internal.client.Outcome;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * A model of clusters that no test machine holds. The nodes are the real classes, and each has a {@link Core} for its loop. Clients,
 * disk threads and bandwidth cost nothing.
 */
final class ScaleOut {

    private static final int CLIENTS = 96;
    private static final int IN_FLIGHT_EACH = 32;
    private static final int STREAMS = 10_000;
    private static final byte[] PAYLOAD = new byte[100];

    private final World world;
    private final List<Client> clients;
    private final List<Long> latencies = new ArrayList<>();
    private int inFlight;
    private boolean flooding;
    private long marks;

    /**
     * The shares are of the time at the peak.
     *
     * @param marksPerCommit messages that spread the mark
     */
    record Result(
            double peak,
            double sequencerBusy,
            double otherBusy,
            double marksPerCommit,
            double medianMillis,
            double p99Millis) {}

    /** A sequencer of its own comes on top of the log units. */
    ScaleOut(int logUnits, boolean ownSequencer, Core.Costs costs) {
        world = new World(logUnits);
        world.options = StoreOptions.builder().segmentBytes(4 << 20).build();
        world.conflictKeys = 1 << 16;
        world.found(logUnits + (ownSequencer ? 1 : 0));
        for (Machine machine : world.machines) {
            machine.logUnit = !ownSequencer || machine.place > 0;
            machine.sequencer = !ownSequencer || !machine.logUnit;
            machine.diskLatency = costs.syncNanos();
            machine.start();
        }
        world.awaitHealth(world.newClient(world.machines), 30 * SECOND);
        clients = Stream.generate(() -> world.newClient(world.machines))
                .limit(CLIENTS)
                .toList();
        world.time.advance(SECOND);
        world.costs = costs;
        world.machines.forEach(machine -> machine.host.core = new Core(world.time));
        world.wires.tap = flight -> marks += flight.message() instanceof NodeMessage.Mark ? 1 : 0;
    }

    static void print(int commits) throws IOException {
        Core.Costs costs = Core.Costs.measure();
        System.out.printf(
                Locale.ROOT,
                "A model. A send takes %.1f us, a receive %.1f us and a sync %.0f us, as here; a hop takes 100 us.%n",
                costs.sendNanos() / 1e3,
                costs.receiveNanos() / 1e3,
                costs.syncNanos() / 1e3);
        for (int warmUp = 0; warmUp < 3; warmUp++) {
            new ScaleOut(6, warmUp == 1, costs).run(commits);
        }
        System.out.println(
                "log units  sequencer  appends/s  its core  next core  marks/append  at half load, ms: p50    p99");
        for (boolean own : new boolean[] {false, true}) {
            for (int nodes = 3; nodes <= 48; nodes *= 2) {
                Result result = new ScaleOut(nodes, own, costs).run(commits);
                System.out.printf(
                        Locale.ROOT,
                        "%9d  %9s  %9.0f  %7.0f%%  %8.0f%%  %12.2f  %21.2f  %5.2f%n",
                        nodes,
                        own ? "its own" : "shared",
                        result.peak,
                        100 * result.sequencerBusy,
                        100 * result.otherBusy,
                        result.marksPerCommit,
                        result.medianMillis,
                        result.p99Millis);
            }
        }
    }

    Result run(int commits) {
        long epoch = world.register.current().epoch();
        flooding = true;
        clients.forEach(
                client -> Stream.generate(() -> client).limit(IN_FLIGHT_EACH).forEach(this::append));
        awaitCommits(commits / 4);
        world.machines.forEach(machine -> machine.host.core.busyNanos = 0);
        marks = 0;
        double nanos = awaitCommits(commits);
        double marksPerCommit = (double) marks / commits;
        Machine sequencer = world.machineOf(world.register.current().sequencer());
        long sequencerBusy = sequencer.host.core.busyNanos;
        long otherBusy = world.machines.stream()
                .filter(machine -> machine != sequencer)
                .map(machine -> machine.host.core.busyNanos)
                .max(Comparator.naturalOrder())
                .orElseThrow();
        flooding = false;
        world.require(() -> inFlight == 0, 10 * SECOND, "the flood to end");

        arrive(commits / 4, 2 * nanos / commits);
        awaitCommits(commits / 4);
        if (world.register.current().epoch() != epoch) {
            throw new Violation("The load ended the epoch. " + world.problems());
        }
        latencies.sort(null);
        return new Result(
                commits * 1e9 / nanos,
                sequencerBusy / nanos,
                otherBusy / nanos,
                marksPerCommit,
                (double) latencies.get(latencies.size() / 2) / MILLISECOND,
                (double) latencies.get(latencies.size() * 99 / 100) / MILLISECOND);
    }

    /** Returns how long they took. */
    private long awaitCommits(int count) {
        long start = world.time.now();
        latencies.clear();
        world.require(() -> latencies.size() >= count, 60 * SECOND, "appends");
        return world.time.now() - start;
    }

    /** Appends at random times, whatever has become of the earlier ones. */
    private void arrive(int count, double meanGapNanos) {
        if (count > 0) {
            append(clients.get(world.random.nextInt(CLIENTS)));
            world.time.after(
                    1 + (long) (world.random.nextExponential() * meanGapNanos), () -> arrive(count - 1, meanGapNanos));
        }
    }

    private void append(Client client) {
        long start = world.time.now();
        inFlight++;
        var unused = client.appendUnseen("s" + world.random.nextInt(STREAMS), PAYLOAD)
                .thenAccept(outcome -> {
                    inFlight--;
                    if (outcome instanceof Outcome.Committed) {
                        latencies.add(world.time.now() - start);
                    }
                    if (flooding) {
                        append(client);
                    }
                });
    }
}

package dev.plait.simulator;

import dev.plait.logunit.internal.store.StoreOptions;
import dev.plait.protocol.internal.seam.Endpoint;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** One run: a cluster of the seed's choosing, some seconds of work and faults, and then the audit. */
final class Simulation {
    /** What a run that passed went through. The digest covers every message and its time. */
    record Result(
            int nodes,
            long commits,
            long epochChanges,
            Map<Fault, Integer> faults,
            Map<Feat, Integer> feats,
            long digest) {}

    private static final int[] SIZES = {1, 2, 2, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 4, 4, 4, 5, 5, 6, 7};

    /** A seed that is a multiple of this works on objects too, which takes several times as long. */
    static final int OBJECTS_EVERY = 4;

    private Simulation() {}

    /** Throws {@link Violation}, or whatever a node threw. */
    static Result run(long seed) {
        World world = new World(seed);
        if (seed % OBJECTS_EVERY == 0) {
            world.objects = ObjectSettings.from(world.random);
        }
        try {
            return run(world);
        } finally {
            world.endActors();
        }
    }

    private static Result run(World world) {
        SplittableRandom random = world.random;
        configure(world);
        Workload workload = new Workload(world);
        workload.start();
        ObjectWorkload objects = new ObjectWorkload(world);
        if (world.objects != null) {
            objects.start();
        }
        int beginning = random.nextInt(10);
        if (world.machines.size() > 1 && beginning == 0) {
            standAloneFirst(world);
        } else if (world.machines.size() > 1 && beginning == 1) {
            // As with the user's own ZooKeeper, through which the nodes find each other.
            world.machines.forEach(machine -> machine.seeds = List.of());
        }
        Nemesis nemesis = new Nemesis(world, workload);
        world.machines.forEach(
                machine -> world.time.after(random.nextLong(200 * Timeline.MILLISECOND), machine::start));
        world.time.advance(random.nextInt(10) == 0 ? 200 * Timeline.MILLISECOND : Timeline.SECOND);
        nemesis.start();
        world.time.advance(random.nextLong(2 * Timeline.SECOND, 5 * Timeline.SECOND));
        nemesis.heal();
        world.time.advance(500 * Timeline.MILLISECOND);
        workload.stop();
        if (world.objects != null) {
            objects.finish();
            world.endActors();
        }
        Audit.run(world);
        workload.checkErrors();
        long epochs = Math.max(0, world.register.history.size() - 2);
        return new Result(
                world.machines.size(), world.history.commits(), epochs, world.faults, world.feats, world.digest());
    }

    private static void configure(World world) {
        SplittableRandom random = world.random;
        int nodes = SIZES[random.nextInt(SIZES.length)];
        world.options = StoreOptions.builder()
                .segmentBytes(2048L << random.nextInt(5))
                .cacheBytes(random.nextInt(3) * 8000L)
                .scrubInterval(random.nextInt(4) == 0 ? Duration.ofMillis(700) : Duration.ofDays(1))
                .build();
        world.conflictKeys = random.nextBoolean() ? 1000 : random.nextInt(2, 20);
        world.copies = random.nextInt(5) == 0 ? 2 : 3;
        world.wires.latency = random.nextLong(20, 1000) * Timeline.MICROSECOND;
        world.wires.stragglers = random.nextBoolean() ? 0 : random.nextInt(20, 500);
        world.found(nodes);
        boolean drift = random.nextBoolean();
        for (Machine machine : world.machines) {
            machine.clockRate = drift ? random.nextDouble(0.955, 1.05) : 1;
            machine.copyBytesPerSecond = random.nextInt(4) == 0 ? 30_000 : 1 << 20;
        }
        if (drift) {
            world.count(Fault.CLOCK_DRIFT);
        }
        if (nodes >= 4 && random.nextInt(4) == 0) {
            world.machines.get(1).logUnit = false;
            world.machines.get(2).sequencer = false;
        }
    }

    /** The first machine serves alone, and is then restarted as a founder. */
    private static void standAloneFirst(World world) {
        Machine first = world.machines.get(0);
        List<Endpoint> seeds = first.seeds;
        first.seeds = null;
        first.start();
        world.time.advance(500 * Timeline.MILLISECOND);
        first.cutPower();
        first.seeds = seeds;
        world.count(Fault.GROWTH);
    }
}

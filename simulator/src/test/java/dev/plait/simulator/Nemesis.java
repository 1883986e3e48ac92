package dev.plait.simulator;

import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.NodeMessage.Fetched;
import dev.plait.protocol.internal.message.NodeMessage.Fill;
import dev.plait.protocol.internal.message.NodeMessage.Install;
import dev.plait.protocol.internal.message.NodeMessage.Mark;
import dev.plait.protocol.internal.message.NodeMessage.Seal;
import dev.plait.protocol.internal.message.NodeMessage.Sealed;
import dev.plait.protocol.internal.message.NodeMessage.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;

/**
 * Inflicts faults, at moments when writes are in flight or an epoch is changing, and undoes them.
 *
 * <p>It stays within what the cluster promises to survive. Only one machine of a run loses synced data, and that one is
 * not wiped while another that may have cut a torn tail could be left as the only witness.
 */
final class Nemesis {
    private static final List<Class<?>> MOMENTS =
            List.of(Seal.class, Sealed.class, Install.class, Fill.class, Fetched.class, Store.class, Mark.class);
    private static final List<Fault> INFLICTED = List.copyOf(EnumSet.complementOf(
            EnumSet.of(Fault.REORDERING, Fault.CLOCK_DRIFT, Fault.GROWTH, Fault.COMPETING_RECOVERIES)));
    private static final int MAX_MACHINES = 7;

    private final World world;
    private final Workload workload;
    private final SplittableRandom random;
    private final List<Fault> menu = new ArrayList<>();
    private final Machine unlucky;
    private final Map<Long, Integer> coordinators = new HashMap<>();
    private Class<?> moment;
    private NodeId wiped;
    private boolean removing;
    private CompletableFuture<?> removal = CompletableFuture.completedFuture(null);
    private boolean healed;

    Nemesis(World world, Workload workload) {
        this.world = world;
        this.workload = workload;
        this.random = world.random.split();
        this.unlucky = anyOf(world.machines);
        // A few kinds to a run, so that each gets to meet each other often.
        random.ints(random.nextInt(2, 8), 0, INFLICTED.size()).forEach(kind -> menu.add(INFLICTED.get(kind)));
        menu.add(anyOf(List.of(Fault.KILL, Fault.TORN_WRITE, Fault.POWER_CUT)));
        world.machines.forEach(this::restartOnFailure);
        world.wires.tap = this::onFlight;
    }

    private void restartOnFailure(Machine machine) {
        machine.onFailure = () -> {
            String why = machine.failure.getMessage();
            boolean explained = machine.disk.stopped()
                    || why.contains("sync")
                    || why.contains("is full")
                    || (machine.rotted && why.contains("damaged"));
            if (!explained) {
                throw new Violation(machine + " stopped without cause", machine.failure);
            }
            if (random.nextBoolean() || machine.disk.stopped()) {
                machine.cutPower();
            } else {
                machine.kill();
            }
            world.time.after(spell() / 2 + 1, machine::start);
        };
    }

    void start() {
        world.time.after(random.nextLong(1500 * Timeline.MILLISECOND), () -> {
            if (healed) {
                return;
            }
            workload.burst();
            world.time.after(random.nextLong(2 * Timeline.MILLISECOND), () -> strike(anyOf(world.machines)));
            moment = random.nextInt(3) == 0 ? anyOf(MOMENTS) : null;
            start();
        });
    }

    private void onFlight(Wires.Flight flight) {
        if (flight.message() instanceof Seal seal
                && coordinators.computeIfAbsent(seal.layout().epoch(), epoch -> flight.from()) != flight.from()) {
            world.count(Fault.COMPETING_RECOVERIES);
        }
        if (flight.message().getClass() == moment) {
            moment = null;
            Machine target = world.machines.get(random.nextBoolean() ? flight.from() : flight.to());
            world.time.after(random.nextLong(Timeline.MILLISECOND), () -> strike(target));
        }
    }

    private void strike(Machine target) {
        Fault fault = anyOf(menu);
        if (!healed && !target.removed && inflict(fault, target)) {
            world.note("fault " + fault + " at " + target);
            world.count(fault);
        }
    }

    private boolean inflict(Fault fault, Machine target) {
        boolean clustered =
                world.register.current() != null && world.register.current().isFormed();
        // Until the log has left a wiped machine's epoch, a torn tail could leave it without a witness.
        boolean mayTear = wiped == null || !world.register.current().hasSeat(wiped);
        Host host = target.host;
        return switch (fault) {
            case DELAY ->
                during(
                        () -> world.wires.lag[target.place] = random.nextLong(700 * Timeline.MILLISECOND),
                        () -> world.wires.lag[target.place] = 0);
            case LOSS -> world.wires.reset((near, far) -> near == target.place || far == target.place);
            case PARTITION -> partition(target, true);
            case ONE_WAY_PARTITION -> partition(target, false);
            case PAUSE -> host != null && during(host::pause, host::resume);
            case CLOCK_JUMP ->
                host != null && during(() -> host.wallOffsetMillis += random.nextLong(-3_600_000, 3_600_000), () -> {});
            case KILL -> host != null && mayTear && during(target::kill, target::start);
            case POWER_CUT -> host != null && mayTear && during(target::cutPower, target::start);
            case TORN_WRITE -> host != null && mayTear && tear(target);
            case CLUSTER_POWER_LOSS -> mayTear && losePower();
            case BIT_ROT -> clustered && hasCopiesElsewhere() && rot();
            case FAILED_SYNC -> host != null && mayTear && failSync(target);
            case SLOW_DISK -> slowDisk(target);
            case FULL_DISK -> host != null && during(() -> target.disk.setFull(true), () -> target.disk.setFull(false));
            case WIPED_DISK -> clustered && hasCopiesElsewhere() && wipe();
            case LAYOUT_STORE_OUTAGE -> clustered && outage(target);
            case PLANNED_STOP ->
                host != null && during(() -> target.stop(() -> world.time.after(spell(), target::start)), () -> {});
            case JOIN -> clustered && world.machines.size() < MAX_MACHINES && join();
            case REMOVAL -> clustered && remove(target);
            default -> throw new IllegalArgumentException(fault.name());
        };
    }

    private boolean during(Runnable begin, Runnable end) {
        begin.run();
        world.time.after(spell(), end);
        return true;
    }

    /** How long a fault lasts: often less than it takes to notice, and often more than it takes to get over it. */
    private long spell() {
        return random.nextLong((random.nextInt(3) == 0 ? 200 : 3000) * Timeline.MILLISECOND);
    }

    /** Cuts a machine, with some others and some clients, off from all or some of the rest. */
    private boolean partition(Machine target, boolean bothWays) {
        List<Integer> places = new ArrayList<>();
        world.machines.forEach(machine -> places.add(machine.place));
        places.addAll(world.clientPlaces);
        List<Integer> side = places.stream()
                .filter(place -> place == target.place || random.nextInt(4) == 0)
                .toList();
        boolean partial = random.nextInt(3) == 0;
        boolean outward = random.nextBoolean();
        long spell = spell();
        for (int inside : side) {
            for (int outside : places) {
                if (!side.contains(outside) && !(partial && random.nextBoolean())) {
                    cut(inside, outside, bothWays || outward, spell);
                    cut(outside, inside, bothWays || !outward, spell);
                }
            }
        }
        // Where one side's connections are reset, it moves on at once while the other knows nothing.
        if (random.nextBoolean()) {
            world.wires.reset(
                    (near, far) -> far == target.place && !side.contains(near) && near < World.FIRST_CLIENT_PLACE);
        }
        return true;
    }

    private void cut(int from, int to, boolean really, long spell) {
        if (really) {
            world.wires.cut(from, to);
            world.time.after(spell, () -> world.wires.heal(from, to));
        }
    }

    /** The power goes between a write and its sync. */
    private boolean tear(Machine target) {
        target.disk.stopAfter(random.nextInt(6));
        return true;
    }

    private boolean failSync(Machine target) {
        target.disk.failNextSync();
        return true;
    }

    private boolean losePower() {
        List<Machine> up = world.machines.stream().filter(Machine::isUp).toList();
        up.forEach(this::tear);
        world.time.after(
                random.nextLong(Timeline.MILLISECOND),
                () -> up.forEach(machine -> during(machine::cutPower, machine::start)));
        return true;
    }

    /** A node that stood alone has the only copy until the others have caught up. */
    private boolean hasCopiesElsewhere() {
        return unlucky.place != 0 || !world.faults.containsKey(Fault.GROWTH);
    }

    private boolean rot() {
        List<String> files = unlucky.disk.list().stream()
                .filter(name -> name.startsWith("segment-") || name.startsWith("index-"))
                .toList();
        if (files.isEmpty()) {
            return false;
        }
        String file = anyOf(files);
        byte[] bytes = unlucky.disk.contents(file);
        int used = bytes.length;
        while (used > 0 && bytes[used - 1] == 0) {
            used--;
        }
        if (used > 0) {
            unlucky.disk.flipBit(file, random.nextInt(used), random.nextInt(8));
            unlucky.rotted = true;
        }
        return used > 0;
    }

    private boolean slowDisk(Machine target) {
        long usual = Machine.DISK_LATENCY;
        return random.nextBoolean()
                ? during(() -> target.diskStalled = true, () -> target.diskStalled = false)
                : during(
                        () -> target.diskLatency = random.nextLong(usual, 500 * Timeline.MILLISECOND),
                        () -> target.diskLatency = usual);
    }

    private boolean wipe() {
        if (wiped != null
                || unlucky.removed
                || world.machines.stream()
                        .anyMatch(other ->
                                other != unlucky && !other.removed && (other.mayBeTorn || other.disk.isArmed()))) {
            return false;
        }
        wiped = unlucky.id;
        return during(unlucky::wipe, unlucky::start);
    }

    private boolean outage(Machine target) {
        Register register = world.register;
        return switch (random.nextInt(3)) {
            case 0 -> during(() -> Arrays.fill(register.unreachable, true), register::healAll);
            case 1 -> during(() -> register.unreachable[target.place] = true, register::healAll);
            default ->
                during(() -> Arrays.setAll(register.lag, place -> random.nextLong(Timeline.SECOND)), register::healAll);
        };
    }

    private boolean join() {
        Machine machine = world.newMachine();
        restartOnFailure(machine);
        machine.start();
        return true;
    }

    private boolean remove(Machine target) {
        // With fewer, a removal and one lost disk would be more than the copies.
        long others = world.machines.stream()
                .filter(other -> other != target && other.logUnit && other.sequencer)
                .count();
        if (removing || others < 2) {
            return false;
        }
        removing = true;
        removal = workload.clients.get(0).remove(target);
        return true;
    }

    void heal() {
        healed = true;
        world.note("healing");
        world.wires.healAll();
        world.register.healAll();
        for (Machine machine : world.machines) {
            machine.mendDisk();
            if (machine.isUp()) {
                machine.host.resume();
            }
        }

        world.require(
                () -> removal.isDone()
                        && world.machines.stream()
                                .allMatch(machine -> (machine.isUp() && !machine.stopping && !machine.disk.stopped())
                                        || machine.removed),
                70 * Timeline.SECOND,
                "the machines to start");
    }

    private <T> T anyOf(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }
}

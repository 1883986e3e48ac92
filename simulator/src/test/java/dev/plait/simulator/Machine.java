package dev.plait.simulator;

import dev.plait.logunit.internal.disk.SimulatedDisk;
import dev.plait.logunit.internal.store.DataDirectory;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.logunit.internal.store.StoreThreads;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.server.internal.node.ClusterConfig;
import dev.plait.server.internal.node.Node;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.Executor;

/** A disk and an address, on which the real node starts, stops and starts again. */
final class Machine {
    static final long DISK_LATENCY = 200 * Timeline.MICROSECOND;

    final int place;
    private final World world;
    Endpoint address;
    /** Null for a node that stands alone. */
    List<Endpoint> seeds;

    boolean sequencer = true;
    boolean logUnit = true;
    long copyBytesPerSecond = 1 << 20;
    double clockRate = 1;

    SimulatedDisk disk;
    long diskLatency = DISK_LATENCY;
    boolean diskStalled;

    Host host;
    Node node;
    NodeId id;
    boolean powered = true;
    boolean removed;
    /** Whether it may have cut a tail in its last epoch, so that it is no witness by itself. */
    boolean mayBeTorn;

    boolean rotted;
    boolean stopping;
    StoreException failure;
    Runnable onFailure = () -> {};

    Machine(World world, int place) {
        this.world = world;
        this.place = place;
        this.address = new Endpoint("node" + place, 7400);
        this.disk = new SimulatedDisk(world.random.nextLong());
        world.wires.resolve(address, this);
    }

    boolean isUp() {
        return host != null;
    }

    void start() {
        if (isUp() || removed) {
            return;
        }
        world.note("start " + this);
        world.enter(place);
        powered = true;
        failure = null;
        Host process = new Host(world, place, clockRate);
        Node.Cluster cluster = seeds == null
                ? null
                : new Node.Cluster(
                        new ClusterConfig(address, seeds, sequencer, logUnit, world.copies, copyBytesPerSecond),
                        world.wires.from(process),
                        world.register.seenFrom(process),
                        world.random.split());
        try {
            DataDirectory directory = DataDirectory.open(disk, world.random);
            id = new NodeId(directory.incarnation());
            StoreThreads threads =
                    new StoreThreads(new DiskThread(process), new DiskThread(process), new DiskThread(process));
            node = new Node(
                    directory, world.options, world.conflictKeys, process, threads, cluster, new Events(process));
        } catch (StoreException e) {
            fail(e);
            return;
        }
        if (world.objects != null) {
            node.attach(new ActorHost(world, process, node));
        }
        host = process;
        process.execute(node::start);
    }

    private void fail(StoreException cause) {
        world.note(this + " failed: " + cause.getMessage());
        for (Throwable inner = cause; inner != null; inner = inner.getCause()) {
            if (!(inner instanceof StoreException || inner instanceof IOException)) {
                throw new Violation(this + " failed on an internal error", cause);
            }
        }
        failure = cause;
        onFailure.run();
    }

    /** As kill -9: what it had not synced stays in the page cache. */
    void kill() {
        exit(true);
        disk.kill();
    }

    /** Loses some of what was not synced, and tells nobody. */
    void cutPower() {
        exit(false);
        disk.crash();
        powered = false;
    }

    /** As SIGTERM. */
    void stop(Runnable onStopped) {
        if (stopping) {
            return;
        }
        stopping = true;
        Host process = host;
        Node running = node;
        process.execute(() -> running.handOver(() -> running.close(() -> {
            kill();
            onStopped.run();
        })));
    }

    void mendDisk() {
        disk.disarm();
        diskStalled = false;
        diskLatency = DISK_LATENCY;
    }

    void wipe() {
        kill();
        disk = new SimulatedDisk(world.random.nextLong());
    }

    /** Moves to an address that nobody knows yet. */
    void moveTo(Endpoint other) {
        world.wires.resolve(address, null);
        address = other;
        world.wires.resolve(address, this);
    }

    private void exit(boolean told) {
        mayBeTorn = true;
        stopping = false;
        if (isUp()) {
            world.note((told ? "kill " : "power off ") + this);
            host.kill();
            world.wires.onExit(host, told);
            host = null;
            node = null;
        }
    }

    @Override
    public String toString() {
        return "node" + place;
    }

    private final class Events implements Node.Listener {
        private final Host process;

        Events(Host process) {
            this.process = process;
        }

        @Override
        public void onReady() {
            mayBeTorn = false;
        }

        @Override
        public void onFailure(StoreException cause) {
            process.execute(() -> {
                exit(true);
                fail(cause);
            });
        }

        @Override
        public void onRemoved() {
            removed = true;
            process.execute(Machine.this::kill);
        }
    }

    /** Runs its tasks in order, each after a while. */
    private final class DiskThread implements Executor {
        private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
        private final Host process;

        DiskThread(Host process) {
            this.process = process;
        }

        @Override
        public void execute(Runnable task) {
            tasks.add(task);
            if (tasks.size() == 1) {
                awaitNext();
            }
        }

        private void awaitNext() {
            process.aside(diskLatency / 2 + world.random.nextLong(diskLatency), this::runNext);
        }

        private void runNext() {
            if (diskStalled) {
                process.after(50 * Timeline.MILLISECOND, this::runNext);
                return;
            }
            tasks.element().run();
            tasks.remove();
            if (!tasks.isEmpty()) {
                awaitNext();
            }
        }
    }
}

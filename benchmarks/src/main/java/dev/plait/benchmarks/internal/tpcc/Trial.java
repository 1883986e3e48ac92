package dev.plait.benchmarks.internal.tpcc;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.plait.benchmarks.internal.ServerProcess;
import dev.plait.txn.Database;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.HdrHistogram.Histogram;

/** One measurement, in a JVM of its own. It prints a line of system, metric, unit and value for each figure. */
public final class Trial {
    /** The same for every system: the throughput collector, which promotes new rows at once, on huge pages that are touched beforehand, as in the paper. */
    public static List<String> jvmOptions(boolean quick) {
        return quick
                ? List.of("-Xmx2g")
                : List.of(
                        "-Xms8g",
                        "-Xmx8g",
                        "-Xmn1g",
                        "-XX:+AlwaysPreTouch",
                        "-XX:+UseParallelGC",
                        "-XX:MaxTenuringThreshold=0",
                        "-XX:+UseTransparentHugePages");
    }

    private final Path directory;
    private final boolean quick;
    private final Scale scale;
    private final long warmupMillis;
    private final long measureMillis;

    private Trial(String[] args) {
        directory = Path.of(args[2]);
        quick = Boolean.parseBoolean(args[3]);
        scale = Scale.of(Integer.parseInt(args[4]), quick);
        warmupMillis = 1000L * Integer.parseInt(args[5]);
        measureMillis = 1000L * Integer.parseInt(args[6]);
    }

    /** Takes what to measure, on what, a directory, whether it is quick, workers, and seconds to warm up and measure. */
    public static void main(String[] args) throws Exception {
        Trial trial = new Trial(args);
        switch (args[0]) {
            case "mix" -> trial.mix(args[1]);
            case "recovery" -> trial.recovery();
            case "takeover" -> trial.takeover();
            case "lone" -> trial.lone();
            default -> trial.oneKey(Integer.parseInt(args[1]));
        }
    }

    private void mix(String system) throws Exception {
        try (Store store = Store.create(system, directory)) {
            Population.load(store, scale);
            Workers workers = new Workers(store, scale);
            try {
                Thread.sleep(warmupMillis);
                workers.latencyMicros().reset();
                long before = workers.released();
                long start = System.nanoTime();
                Thread.sleep(measureMillis);
                double rate = (workers.released() - before) * 1e9 / (System.nanoTime() - start);
                String name = system.replace("-memory", "");
                print(name, "throughput", "txn/s", rate);
                if (name.equals(system)) {
                    print(name, "p50", "ms", workers.latencyMicros().getValueAtPercentile(50) / 1e3);
                    print(name, "p99", "ms", workers.latencyMicros().getValueAtPercentile(99) / 1e3);
                }
            } finally {
                workers.stop();
            }
            Consistency.Growth found = Consistency.checkAny(store, scale);
            if (!Arrays.equals(found.orders(), workers.growth().orders())
                    || !Arrays.equals(found.payments(), workers.growth().payments())) {
                throw new IllegalStateException(
                        "The tables do not hold exactly the orders and payments that were released.");
            }
        }
    }

    /** Opens what a durable mix has left. */
    private void recovery() throws Exception {
        long launched = System.nanoTime();
        long[] replayNanos = {0};
        try (PlaitStore store = PlaitStore.open("file:" + directory, builder -> {
            long start = System.nanoTime();
            Database db = builder.open();
            replayNanos[0] = System.nanoTime() - start;
            return db;
        })) {
            long bytes = store.database().counts().replayedBytes();
            print("plait", "total", "s", (System.nanoTime() - launched) / 1e9);
            print("plait", "replayed", "MB", bytes / 1e6);
            print("plait", "replay", "MB/s", bytes * 1e3 / replayNanos[0]);
            Consistency.check(store, scale);
        }
    }

    /** From the kill of a busy owner to the standby's first durable transaction. */
    private void takeover() throws Exception {
        try (ServerProcess server = ServerProcess.start(directory, List.of("-Xmx1g"));
                OwnerProcess owner = new OwnerProcess(server.url(), scale, 256 << 20, jvmOptions(quick))) {
            owner.awaitOrders(1);
            try (PlaitStore standby =
                    PlaitStore.open(server.url(), builder -> builder.openStandby(Duration.ofSeconds(1)))) {
                Thread.sleep(warmupMillis);
                owner.awaitOrders(1);
                long start = System.nanoTime();
                owner.close();
                Database db = standby.database().whenOwner().get();
                db.transact(tx -> tx.put(Tables.ITEM, requireNonNull(tx.get(Tables.ITEM, 1))));
                print("plait", "takeover", "s", (System.nanoTime() - start) / 1e9);
                owner.checkSurvivedIn(standby);
            }
        }
    }

    /** One caller that blocks for each small transaction. */
    private void lone() {
        try (PlaitStore store = PlaitStore.owning("file:" + directory)) {
            Histogram micros = new Histogram(3);
            long begin = System.nanoTime();
            for (long start = begin;
                    start - begin < MILLISECONDS.toNanos(warmupMillis + measureMillis);
                    start = System.nanoTime()) {
                store.database().transact(tx -> tx.put(Tables.STOCK, new Tables.Stock(1, 1, 1, 1, 1, 1)));
                if (start - begin > MILLISECONDS.toNanos(warmupMillis)) {
                    micros.recordValue((System.nanoTime() - start) / 1000);
                }
            }
            print("plait", "p50", "ms", micros.getValueAtPercentile(50) / 1e3);
            print("plait", "p99", "ms", micros.getValueAtPercentile(99) / 1e3);
        }
    }

    private void oneKey(int keys) throws Exception {
        try (OneKey both = new OneKey(keys)) {
            // Short turns, so that the machine's noise falls on both alike.
            int turns = 10;
            double[] rates = new double[2];
            for (int turn = -turns; turn < turns; turn++) {
                long nanos = MILLISECONDS.toNanos(turn < 0 ? warmupMillis : measureMillis) / (2L * turns);
                for (int side = 0; side < 2; side++) {
                    double rate = both.measure(side == 0, scale.warehouses(), nanos);
                    rates[side] += turn < 0 ? 0 : rate / turns;
                }
            }
            print("plait", "throughput", "op/s", rates[0]);
            print("bare-tree", "throughput", "op/s", rates[1]);
            print("plait", "cost", "x", rates[1] / rates[0]);
        }
    }

    private static void print(String system, String metric, String unit, double value) {
        System.out.println("figure " + system + " " + metric + " " + unit + " " + value);
    }
}

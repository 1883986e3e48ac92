package dev.plait.benchmarks.internal.objects;

import dev.plait.benchmarks.internal.Load;
import dev.plait.benchmarks.internal.Report;
import dev.plait.benchmarks.internal.Scores;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.Append;
import dev.plait.runtime.Log;
import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiFunction;
import java.util.function.DoubleSupplier;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Each case gives one new server ten times as much of something as another. They take turns, since a machine's speed drifts. */
@Command(name = "scaling", description = "Measure what ten times the data, streams, connections or load costs.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ScalingCommand implements Callable<Integer> {
    private static final int THREADS = 32;
    private static final int TURNS = 5;
    private static final String SYSTEM = "plait";
    private static final byte[] SMALL = new byte[100];

    /** The most for one turn, so that a fast machine writes no more than about 20 GB in all. */
    private static final int FLOOD_ENTRIES = 1_000_000;

    @Mixin
    private Report report;

    @Override
    public Integer call() throws IOException {
        compare("connections", report.size(1000, 20), this::connections);
        compare("streams", report.size(100_000, 200), ScalingCommand::streams);
        compare("records", report.size(1_000_000, 2000), ScalingCommand::records);
        try (Bench bench = new Bench(report.heap("4g"))) {
            overload(bench);
        }
        return 0;
    }

    private static IntPredicate readsAndWrites(IntFunction<SharedMap<Long, byte[]>> maps, int keys) {
        return thread -> {
            long key = Bench.anyKey(keys);
            if (ThreadLocalRandom.current().nextBoolean()) {
                maps.apply(thread).set(key, Bench.value(key));
            } else {
                Bench.requireTag(maps.apply(thread).get(key), key);
            }
            return true;
        };
    }

    /** The calls of the same threads are spread over the connections. */
    private IntPredicate connections(Bench bench, int count) {
        int keys = report.size(10_000, 100);
        List<SharedMap<Long, byte[]>> maps = new ArrayList<>(List.of(bench.filled(keys)));
        while (maps.size() < count) {
            maps.add(Bench.map(bench.connect()));
        }
        return readsAndWrites(thread -> maps.get((int) Bench.anyKey(count)), keys);
    }

    private static IntPredicate records(Bench bench, int keys) {
        SharedMap<Long, byte[]> map = bench.filled(keys);
        return readsAndWrites(thread -> map, keys);
    }

    private static IntPredicate streams(Bench bench, int count) {
        Log log = bench.connect().log();
        AtomicLongArray tails = new AtomicLongArray(count);
        Bench.load(count, i -> log.appendAsync(Append.to("s" + i, SMALL)).thenAccept(at -> tails.set(i, at)));
        return thread -> {
            int stream = (int) Bench.anyKey(count);
            if (ThreadLocalRandom.current().nextBoolean()) {
                tails.set(stream, log.append("s" + stream, SMALL));
                return true;
            }
            return log.read("s" + stream, tails.get(stream) - 1, 1).size() == 1;
        };
    }

    /** Both cores are busy, so the time for a call is its cost. */
    private void compare(String what, int most, BiFunction<Bench, Integer, IntPredicate> prepare) throws IOException {
        String few = what + "/" + most / 10;
        String many = what + "/" + most;
        try (Bench small = new Bench(report.heap("4g"));
                Bench large = new Bench(report.heap("4g"))) {
            Map<String, DoubleSupplier> turns = new LinkedHashMap<>();
            turns.put(few, warmedUp(few, prepare.apply(small, most / 10)));
            turns.put(many, warmedUp(many, prepare.apply(large, most)));
            Scores rates = alternate(turns);
            report.figure(what, "cost-growth", "x", medianOf(rates, few) / medianOf(rates, many));
        }
    }

    private DoubleSupplier warmedUp(String name, IntPredicate call) {
        var unused = Load.closed(THREADS, report.size(30_000, 100), call);
        return () -> {
            // So that little of the other server's background work falls into this turn.
            var unusedLeadIn = Load.closed(THREADS, report.size(1000, 10), call);
            Load.Result result = Load.closed(THREADS, report.size(2000, 50), call);
            if (result.failures() > 0) {
                throw new PlaitException(name + " read something other than what was written.");
            }
            return result.opsPerSecond();
        };
    }

    /**
     * One client that never waits for an answer about saturates the server. Ten are held back by their own limits. Forty together
     * may send more than the server lets in, so that it has to stop reading. Each rate is given as a share of the highest.
     */
    private void overload(Bench bench) {
        long nanos = TimeUnit.MILLISECONDS.toNanos(report.size(2500, 20));
        List<Log> logs = Stream.generate(() -> bench.connect().log()).limit(40).toList();
        Append entry = Append.to("flood", Bench.value(0));
        IntToDoubleFunction flood = clients -> {
            long start = System.nanoTime();
            LongAdder entries = new LongAdder();
            Load.inParallel(
                    clients,
                    client -> Bench.load(i -> i < FLOOD_ENTRIES / clients && System.nanoTime() - start < nanos, i -> {
                        entries.increment();
                        return logs.get(client).appendAsync(entry);
                    }));
            return entries.sum() / Bench.secondsSince(start);
        };
        for (int warmUp = 0; warmUp < 3; warmUp++) {
            var unused = flood.applyAsDouble(1);
        }
        Map<String, DoubleSupplier> turns = new LinkedHashMap<>();
        for (int clients : new int[] {1, 10, logs.size()}) {
            turns.put("overload/" + clients + "-clients", () -> flood.applyAsDouble(clients));
        }
        Scores rates = alternate(turns);
        double highest = rates.cases().stream()
                .mapToDouble(name -> medianOf(rates, name))
                .reduce(0, Math::max);
        rates.cases().forEach(name -> report.figure(name, "rate-kept", "x", medianOf(rates, name) / highest));
    }

    /** Measures and reports each case's rate. */
    private Scores alternate(Map<String, DoubleSupplier> turns) {
        Scores rates = new Scores();
        for (int i = 0; i < TURNS; i++) {
            turns.forEach((name, turn) -> rates.add(name, SYSTEM, turn.getAsDouble()));
        }
        rates.report(report, "throughput", "op/s");
        return rates;
    }

    private static double medianOf(Scores rates, String name) {
        return rates.best(name, Set.of(SYSTEM));
    }
}

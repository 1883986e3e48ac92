package dev.plait.benchmarks.internal.objects;

import dev.plait.benchmarks.internal.Load;
import dev.plait.benchmarks.internal.Report;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.Append;
import dev.plait.runtime.Log;
import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.DoubleSupplier;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Each case grows one thing tenfold on one server, and compares before with after. */
@Command(name = "scaling", description = "Measure what ten times the data, streams, connections or load costs.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ScalingCommand implements Callable<Integer> {
    private static final int THREADS = 32;
    private static final int TURNS = 3;
    private static final byte[] SMALL = new byte[100];

    @Mixin
    private Report report;

    @Override
    public Integer call() throws IOException {
        try (Bench bench = new Bench(report.heap("4g"))) {
            connections(bench);
            streams(bench);
            data(bench);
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
    private void connections(Bench bench) {
        int keys = report.size(10_000, 100);
        int most = report.size(1000, 20);
        List<SharedMap<Long, byte[]>> maps = new ArrayList<>(List.of(bench.filled(keys)));
        IntPredicate call = readsAndWrites(thread -> maps.get((int) Bench.anyKey(maps.size())), keys);
        compare("connections", most, report.size(30_000, 100), count -> {
            while (maps.size() < count) {
                maps.add(Bench.map(bench.connect()));
            }
            return call;
        });
        bench.disconnect();
    }

    private void data(Bench bench) {
        compare("records", report.size(1_000_000, 2000), report.size(8000, 100), keys -> {
            SharedMap<Long, byte[]> map = bench.filled(keys);
            return readsAndWrites(thread -> map, keys);
        });
    }

    private void streams(Bench bench) {
        Log log = bench.connect().log();
        compare("streams", report.size(100_000, 200), report.size(10_000, 100), count -> {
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
        });
    }

    /** Both cores are busy, so the time for a call is its cost. */
    private void compare(String what, int most, int warmUpMillis, IntFunction<IntPredicate> prepare) {
        double few = rate(what + "/" + most / 10, warmUpMillis, prepare.apply(most / 10));
        double many = rate(what + "/" + most, Math.min(warmUpMillis, 10_000), prepare.apply(most));
        report.figure(what, "cost-growth", "x", few / many);
    }

    private double rate(String name, int warmUpMillis, IntPredicate call) {
        var unused = Load.closed(THREADS, warmUpMillis, call);
        return median(name, () -> {
            Load.Result result = Load.closed(THREADS, report.size(2000, 100), call);
            if (result.failures() > 0) {
                throw new PlaitException(name + " read something other than what was written.");
            }
            return result.opsPerSecond();
        });
    }

    /** One client that never waits for an answer about saturates the server. Ten are held back by their own limits. Forty together may
     * send more than the server lets in, so that it has to stop reading. Each rate is given as a share of the highest.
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
                    client -> Bench.load(i -> System.nanoTime() - start < nanos, i -> {
                        entries.increment();
                        return logs.get(client).appendAsync(entry);
                    }));
            return entries.sum() / Bench.secondsSince(start);
        };
        var unused = flood.applyAsDouble(1);
        Map<String, Double> rates = new LinkedHashMap<>();
        for (int clients : new int[] {1, 10, logs.size()}) {
            String name = "overload/" + clients + "-clients";
            rates.put(name, median(name, () -> flood.applyAsDouble(clients)));
        }
        rates.forEach((name, rate) -> report.figure(name, "rate-kept", "x", rate / Collections.max(rates.values())));
    }

    private double median(String name, DoubleSupplier turn) {
        List<Double> rates = DoubleStream.generate(turn).limit(TURNS).boxed().toList();
        report.figure(name, "plait", "throughput", "op/s", rates);
        return Report.median(rates);
    }
}

package dev.plait.benchmarks.internal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/** Threads that repeat a call for a time, as fast as they can or at a fixed rate. It takes its thread's number. */
public final class Load {
    /** The rate and the latencies are of the calls that succeeded. */
    public record Result(double opsPerSecond, double medianMicros, double p99Micros, double failures) {}

    private Load() {}

    /** Each thread waits for its last call. */
    public static Result closed(int threads, long millis, IntPredicate call) {
        return run(threads, millis, 0, call);
    }

    /** Given a rate in all, a latency counts from when the call was due, so a stall counts against all that it delays. */
    public static Result run(int threads, long millis, double rate, IntPredicate call) {
        return run(threads, 0, millis, rate, call);
    }

    /** The same after a warm-up on the same threads, since starting many is a stall of its own. */
    public static Result run(int threads, long warmUpMillis, long millis, double rate, IntPredicate call) {
        Recorder latencies = new Recorder(3);
        LongAdder failures = new LongAdder();
        long period = rate == 0 ? 0 : (long) (threads * 1e9 / rate);
        long start = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(warmUpMillis);
        long end = start + TimeUnit.MILLISECONDS.toNanos(millis);
        inParallel(threads, thread -> {
            long due = System.nanoTime() + ThreadLocalRandom.current().nextLong(period + 1);
            do {
                while (due - System.nanoTime() > 0) {
                    LockSupport.parkNanos(due - System.nanoTime());
                }
                boolean succeeded = call.test(thread);
                long now = System.nanoTime();
                if (!succeeded) {
                    failures.increment();
                } else if (due - start >= 0) {
                    latencies.recordValue(now - due);
                }
                due = period == 0 ? now : due + period;
                // A store that cannot keep the rate gets as long again, and its latencies show it.
            } while (due - end < 0 && System.nanoTime() - end < end - start);
        });
        Histogram all = latencies.getIntervalHistogram();
        return new Result(
                all.getTotalCount() * 1e9 / Math.max(end - start, System.nanoTime() - start),
                all.getValueAtPercentile(50) / 1e3,
                all.getValueAtPercentile(99) / 1e3,
                failures.doubleValue());
    }

    /** Runs each task on a thread of its own, and throws if any does. */
    public static void inParallel(int threads, IntConsumer task) {
        CompletableFuture.allOf(IntStream.range(0, threads)
                        .mapToObj(i -> CompletableFuture.runAsync(() -> task.accept(i), run -> new Thread(run).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }
}

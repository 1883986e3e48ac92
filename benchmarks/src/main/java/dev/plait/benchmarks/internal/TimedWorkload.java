package dev.plait.benchmarks.internal;

import dev.plait.runtime.PlaitException;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import site.ycsb.DB;
import site.ycsb.RandomByteIterator;
import site.ycsb.Status;
import site.ycsb.WorkloadException;
import site.ycsb.measurements.Measurements;
import site.ycsb.workloads.CoreWorkload;

/**
 * YCSB's core workload with two changes. It measures only after a warm-up, and its read-modify-write is atomic, where
 * the original is a read and then an unrelated update.
 */
public final class TimedWorkload extends CoreWorkload {
    static final String WARMUP_SECONDS = "timed.warmup";
    static final String SECONDS = "timed.seconds";

    private static final String RESULT = "[MEASURED] ";

    /** Latencies are those of a closed loop: each thread waits for its last operation. */
    public record Result(double opsPerSecond, double medianMicros, double p99Micros) {
        static Result parse(String output) {
            double[] figures = output.lines()
                    .filter(line -> line.startsWith(RESULT))
                    .flatMap(line -> Pattern.compile(" ").splitAsStream(line.substring(RESULT.length())))
                    .mapToDouble(Double::parseDouble)
                    .toArray();
            if (figures.length != 3) {
                throw new PlaitException("YCSB measured nothing:\n" + output);
            }
            return new Result(figures[0], figures[1], figures[2]);
        }
    }

    private final Recorder latencies = new Recorder(3);
    private final AtomicLong startNanos = new AtomicLong();
    private long warmupNanos;
    private long measuredNanos;

    @Override
    public void init(Properties properties) throws WorkloadException {
        super.init(properties);
        warmupNanos = TimeUnit.SECONDS.toNanos(Long.parseLong(properties.getProperty(WARMUP_SECONDS, "15")));
        measuredNanos = TimeUnit.SECONDS.toNanos(Long.parseLong(properties.getProperty(SECONDS, "10")));
    }

    @Override
    public boolean doTransaction(DB db, Object threadState) {
        long before = System.nanoTime();
        super.doTransaction(db, threadState);
        long after = System.nanoTime();
        if (startNanos.get() == 0) {
            startNanos.compareAndSet(0, after + warmupNanos);
        }
        long elapsed = after - startNanos.get();
        if (elapsed >= 0 && elapsed < measuredNanos) {
            latencies.recordValue(after - before);
        }
        return elapsed < measuredNanos;
    }

    @Override
    public void doTransactionReadModifyWrite(DB db) {
        long key;
        do {
            key = keychooser.nextValue().longValue();
        } while (key > transactioninsertkeysequence.lastValue());
        String field = "field" + fieldchooser.nextValue();
        RandomByteIterator value =
                new RandomByteIterator(fieldlengthgenerator.nextValue().longValue());
        long before = System.nanoTime();
        Status status = YcsbBinding.modify(table, buildKeyName(key), Map.of(field, value));
        Measurements.getMeasurements().measure("READ-MODIFY-WRITE", (int) ((System.nanoTime() - before) / 1000));
        Measurements.getMeasurements().reportStatus("READ-MODIFY-WRITE", status);
    }

    @Override
    public void cleanup() {
        Histogram measured = latencies.getIntervalHistogram();
        // A run that its count of operations has ended early would look slow.
        if (measured.getTotalCount() > 0 && System.nanoTime() - startNanos.get() >= measuredNanos) {
            System.out.println(RESULT + measured.getTotalCount() * 1e9 / measuredNanos + " "
                    + measured.getValueAtPercentile(50) / 1e3 + " " + measured.getValueAtPercentile(99) / 1e3);
        }
    }
}

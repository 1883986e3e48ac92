package dev.plait.benchmarks.internal;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Reports the median of each microbenchmark's iterations, and what it allocates. */
@Command(name = "jmh", description = "Run the microbenchmarks.")
@SuppressWarnings("NullAway.Init") // picocli fills the field.
public final class JmhCommand implements Callable<Integer> {
    @Mixin
    private Report report;

    @Option(names = "--only", paramLabel = "REGEX", description = "Run those whose class or name matches.")
    private String only = "";

    @Override
    public Integer call() throws RunnerException {
        report.progress("Running JMH");
        Runner runner = new Runner(new OptionsBuilder()
                .include(only)
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .addProfiler(GCProfiler.class)
                .forks(report.quick ? 1 : 2)
                .warmupIterations(report.quick ? 1 : 5)
                .warmupTime(TimeValue.seconds(1))
                .measurementIterations(report.quick ? 1 : 5)
                .measurementTime(TimeValue.seconds(1))
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT)
                .build());
        for (RunResult run : runner.run()) {
            String name = run.getPrimaryResult().getLabel();
            List<Double> nanos = run.getAggregatedResult().getIterationResults().stream()
                    .map(iteration -> iteration.getPrimaryResult().getScore())
                    .toList();
            report.figure(name, "plait", "time", "ns/op", nanos);
            report.figure(name, "plait", "throughput", "op/s", List.of(1e9 / Report.median(nanos)));
            report.figure(
                    name,
                    "allocation",
                    "B/op",
                    requireNonNull(run.getSecondaryResults().get("gc.alloc.rate.norm"))
                            .getScore());
        }
        return 0;
    }
}

package dev.plait.benchmarks.internal;

import java.util.List;
import java.util.concurrent.Callable;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Reports the median of each microbenchmark's iterations. */
@Command(name = "jmh", description = "Run the microbenchmarks.")
@SuppressWarnings("NullAway.Init") // picocli fills the field.
public final class JmhCommand implements Callable<Integer> {
    @Mixin
    private Report report;

    @Override
    public Integer call() throws RunnerException {
        report.progress("Running JMH");
        Runner runner = new Runner(new OptionsBuilder()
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
        }
        return 0;
    }
}

package dev.plait.benchmarks.internal.objects;

import static java.util.Objects.requireNonNull;

import dev.plait.benchmarks.internal.Report;
import dev.plait.runtime.View;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "paper",
        description = {
            "Repeat the experiments of the vCorfu paper (NSDI 2017), with its figure where its text gives one.",
            "It had sixteen machines of 12 cores and wrote nothing to disk. Here all share one, and sync every write."
        })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class PaperCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Mixin
    private Report report;

    @Option(
            names = "--figures",
            split = ",",
            paramLabel = "N",
            defaultValue = "7,8,10,11,13,14,15,16,17",
            description = "Of ${DEFAULT-VALUE} (default: all). Figure 12 is YCSB, which compare runs.")
    private List<Integer> figures;

    private interface Experiment {
        void run(Report report) throws IOException, InterruptedException;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Map<Integer, Experiment> all = Map.of(
                7, LogExperiments::append,
                8, LogExperiments::streams,
                10, LogExperiments::failure,
                11, PaperCommand::views,
                13, PaperCommand::snapshots,
                14, PaperCommand::readers,
                15, SnapshotExperiments::analytics,
                16, PaperCommand::composed,
                17, SnapshotExperiments::clear);
        if (!all.keySet().containsAll(figures)) {
            throw new ParameterException(spec.commandLine(), "--figures takes " + new TreeSet<>(all.keySet()) + ".");
        }
        for (int figure : figures) {
            report.progress("Figure " + figure);
            requireNonNull(all.get(figure)).run(report);
        }
        return 0;
    }

    private static void views(Report report) throws IOException {
        int few = report.size(32, 4);
        int many = report.size(1000, 20);
        ManyClients.run(report, "fig11/" + few + "-local", few, View.local());
        quote(report, "fig11/32-local", "latency", "us", 1e6);
        ManyClients.run(report, "fig11/" + many + "-remote", many, View.remote());
        quote(report, "fig11/1000-remote", "latency", "us", 1000);
    }

    private static void snapshots(Report report) throws IOException {
        SnapshotExperiments.snapshots(report);
        quote(report, "fig13/remote", "throughput", "op/s", 10_000);
    }

    private static void readers(Report report) throws IOException {
        SnapshotExperiments.readers(report);
        quote(report, "fig14/200-readers", "writer-aborts", "count", 0);
    }

    private static void composed(Report report) throws IOException, InterruptedException {
        FirstGet.run(report);
        quote(report, "first-get/new-client", "open-and-get", "ms", 70);
        Aborts.run(report);
        quote(report, "aborts/uniform", "all-aborts", "%", 2);
    }

    private static void quote(Report report, String name, String metric, String unit, double value) {
        report.figure(name, "the-paper", metric, unit, List.of(value));
    }
}

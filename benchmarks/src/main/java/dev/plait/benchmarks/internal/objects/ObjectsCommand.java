package dev.plait.benchmarks.internal.objects;

import dev.plait.benchmarks.internal.Report;
import dev.plait.runtime.View;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "objects", description = "Measure large maps, remote views, aborts and the use of disk and heap.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ObjectsCommand implements Callable<Integer> {
    enum Case {
        FIRST,
        LARGE,
        CLIENTS,
        ABORTS,
        OVERWRITE
    }

    @Mixin
    private Report report;

    @Option(
            names = "--cases",
            split = ",",
            paramLabel = "C",
            defaultValue = "first,large,clients,aborts,overwrite",
            description =
                    "Of first, large, clients, aborts and overwrite (default: all). In full, large needs 12 GB of disk.")
    private List<Case> cases;

    @Option(
            names = "--records",
            paramLabel = "N",
            description = "Records of 1 KB in the larger map of large (default: 10000000).")
    private @Nullable Integer records;

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description = "How often overwrite replaces every value (default: 100).")
    private @Nullable Integer rounds;

    @Override
    public Integer call() throws IOException, InterruptedException {
        int large = report.count("--records", records, 10_000_000, 50_000);
        int overwrites = report.count("--rounds", rounds, 100, 4);
        for (Case one : cases) {
            switch (one) {
                case FIRST -> FirstGet.run(report);
                case LARGE -> LargeMap.run(report, large);
                case CLIENTS ->
                    ManyClients.run(report, "clients/" + report.size(1000, 20), report.size(1000, 20), View.remote());
                case ABORTS -> Aborts.run(report);
                case OVERWRITE -> Overwrites.run(report, overwrites);
            }
        }
        return 0;
    }
}

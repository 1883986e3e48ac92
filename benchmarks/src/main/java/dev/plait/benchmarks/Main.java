package dev.plait.benchmarks;

import dev.plait.benchmarks.internal.BackupCommand;
import dev.plait.benchmarks.internal.BlobCommand;
import dev.plait.benchmarks.internal.FailoverCommand;
import dev.plait.benchmarks.internal.JmhCommand;
import dev.plait.benchmarks.internal.JpegCommand;
import dev.plait.benchmarks.internal.LocksCommand;
import dev.plait.benchmarks.internal.OverheadsCommand;
import dev.plait.benchmarks.internal.ProxyCommand;
import dev.plait.benchmarks.internal.SoakCommand;
import dev.plait.benchmarks.internal.StartupCommand;
import dev.plait.benchmarks.internal.StreamsCommand;
import dev.plait.benchmarks.internal.TpccCommand;
import dev.plait.benchmarks.internal.WatchesCommand;
import dev.plait.benchmarks.internal.YcsbCommand;
import dev.plait.benchmarks.internal.block.BlockCommand;
import dev.plait.benchmarks.internal.compare.CompareCommand;
import dev.plait.benchmarks.internal.objects.ObjectsCommand;
import dev.plait.benchmarks.internal.objects.PaperCommand;
import dev.plait.benchmarks.internal.objects.ScalingCommand;
import dev.plait.cli.internal.Commands;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** Each benchmark starts its own servers, on loopback, with their data in a temporary directory. */
@Command(
        name = "plait-bench",
        description = "Measure Plait on this machine.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Commands.Version.class,
        subcommands = {
            YcsbCommand.class,
            CompareCommand.class,
            PaperCommand.class,
            ScalingCommand.class,
            ObjectsCommand.class,
            JmhCommand.class,
            TpccCommand.class,
            JpegCommand.class,
            BlobCommand.class,
            BlockCommand.class,
            BackupCommand.class,
            ProxyCommand.class,
            StartupCommand.class,
            StreamsCommand.class,
            LocksCommand.class,
            WatchesCommand.class,
            FailoverCommand.class,
            OverheadsCommand.class,
            SoakCommand.class,
            CommandLine.HelpCommand.class
        })
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        System.exit(Commands.of(new Main()).execute(args));
    }
}

package dev.plait.cli;

import dev.plait.cli.internal.BackupCommand;
import dev.plait.cli.internal.BlobCommand;
import dev.plait.cli.internal.CertsCommand;
import dev.plait.cli.internal.ClasspathCommand;
import dev.plait.cli.internal.Commands;
import dev.plait.cli.internal.CompletionCommand;
import dev.plait.cli.internal.DemoCommand;
import dev.plait.cli.internal.DeployCommand;
import dev.plait.cli.internal.FsckCommand;
import dev.plait.cli.internal.HistoryCommand;
import dev.plait.cli.internal.JpegCommand;
import dev.plait.cli.internal.ListCommand;
import dev.plait.cli.internal.LocalClusterCommand;
import dev.plait.cli.internal.LogTailCommand;
import dev.plait.cli.internal.MapCommand;
import dev.plait.cli.internal.MirrorCommand;
import dev.plait.cli.internal.NbdCommand;
import dev.plait.cli.internal.ProxyCommand;
import dev.plait.cli.internal.RecoverCommand;
import dev.plait.cli.internal.RemoveCommand;
import dev.plait.cli.internal.RemoveNodeCommand;
import dev.plait.cli.internal.RestoreCommand;
import dev.plait.cli.internal.ServerCommand;
import dev.plait.cli.internal.SnapshotCommand;
import dev.plait.cli.internal.StatusCommand;
import dev.plait.cli.internal.VolumeCommand;
import java.security.Security;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** Exits with 0 on success, 1 on failure and 2 on wrong usage. */
@Command(
        name = "plait",
        description = "Durable, transactional, shared Java objects.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Commands.Version.class,
        subcommands = {
            DemoCommand.class,
            ServerCommand.class,
            StatusCommand.class,
            ListCommand.class,
            RemoveCommand.class,
            MapCommand.class,
            HistoryCommand.class,
            LogTailCommand.Group.class,
            SnapshotCommand.class,
            SnapshotCommand.RollBack.class,
            DeployCommand.class,
            DeployCommand.Group.class,
            JpegCommand.class,
            BlobCommand.class,
            VolumeCommand.class,
            NbdCommand.class,
            ProxyCommand.class,
            LocalClusterCommand.Group.class,
            RemoveNodeCommand.Group.class,
            RecoverCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            MirrorCommand.class,
            FsckCommand.class,
            CertsCommand.class,
            ClasspathCommand.class,
            CompletionCommand.class,
            CommandLine.HelpCommand.class
        })
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        // The JDK would remember an address for 30 s, and that a name has none for 10 s, though a node has moved.
        Security.setProperty("networkaddress.cache.ttl", "2");
        Security.setProperty("networkaddress.cache.negative.ttl", "1");
        System.exit(Commands.of(new Main()).execute(args));
    }
}

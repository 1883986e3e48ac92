package dev.plait.cli.internal;

import dev.plait.runtime.PlaitException;
import dev.plait.server.PlaitServer;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Serves until SIGTERM, or until the disk fails. */
@Command(name = "server", description = "Run a node.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ServerCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Option(names = "--data", required = true, paramLabel = "DIR", description = "The data directory; made if missing.")
    private Path data;

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            defaultValue = "127.0.0.1:7400",
            description = "Where to listen (default: ${DEFAULT-VALUE}). Port 0 takes any free one.")
    private String listen;

    @Option(names = "--no-sync", description = "Acknowledge writes before they are synced. A power cut can lose them.")
    private boolean noSync;

    private volatile int exitStatus;

    @Override
    public Integer call() throws InterruptedException {
        PlaitServer.Builder builder = PlaitServer.builder().data(data).sync(!noSync);
        try {
            builder.listen(listen);
        } catch (PlaitException e) {
            throw new ParameterException(spec.commandLine(), "--listen: " + Commands.printable("" + e.getMessage()));
        }
        PlaitServer server = builder.start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(server), "plait-stop"));
        spec.commandLine().getOut().println("ready " + server.url());
        try {
            server.awaitStop();
            return 0;
        } catch (PlaitException e) {
            exitStatus = 1;
            throw e;
        }
    }

    /** Halts, because the JVM would otherwise report a clean stop on SIGTERM as status 143. */
    private void stop(PlaitServer server) {
        server.close();
        Runtime.getRuntime().halt(exitStatus);
    }
}

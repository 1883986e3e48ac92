package dev.plait.cli.internal;

import dev.plait.runtime.PlaitException;
import dev.plait.server.PlaitServer;
import dev.plait.server.Role;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Serves until SIGTERM, until it is removed from its cluster, or until the disk fails. */
@Command(
        name = "server",
        description = {
            "Run a node, alone or in a cluster.",
            "An option that is not given here is taken from a variable, as PLAIT_HISTORY_WINDOW, or else from the --config file."
        },
        sortOptions = false,
        preprocessor = Configuration.class)
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ServerCommand implements Callable<Integer> {
    /** Ties a node to the process that started it, which may be killed without a chance to stop its children. */
    public static final String UNTIL_END_OF_INPUT = "--until-end-of-input";

    @Spec
    private CommandSpec spec;

    @Option(
            names = Configuration.OPTION,
            paramLabel = "FILE",
            description = "Lines like 'history-window = 1h', for any of these options.")
    @SuppressWarnings("UnusedVariable") // Configuration has read it by now.
    private @Nullable Path config;

    @Option(names = "--data", required = true, paramLabel = "DIR", description = "The data directory; made if missing.")
    private Path data;

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            defaultValue = "127.0.0.1:7400",
            description = "Where to listen (default: ${DEFAULT-VALUE}). A node also uses up to four ports"
                    + " above. Port 0 takes any free one.")
    private String listen;

    @Option(
            names = "--seeds",
            arity = "1..*",
            paramLabel = "HOST:PORT,...",
            description =
                    "The nodes that found the cluster: the same list on each of them, and on any that joins later.")
    private String @Nullable [] seeds;

    @Option(
            names = "--zookeeper",
            paramLabel = "CONNECT",
            description = "Your own ZooKeeper instead of the embedded one, like zk1:2181,zk2:2181/chroot.")
    private @Nullable String zookeeper;

    @Option(
            names = "--advertise",
            paramLabel = "HOST:PORT",
            description = "How other nodes and clients reach this one, if not by --listen.")
    private @Nullable String advertise;

    @Option(
            names = "--roles",
            arity = "1..*",
            paramLabel = "ROLE,...",
            description = "sequencer, log-unit, or both (the default).")
    private String @Nullable [] roles;

    @Option(
            names = "--copies",
            paramLabel = "N",
            description = "How many copies a new cluster keeps of each entry (default: 3; at least 2).")
    private @Nullable Integer copies;

    @Option(
            names = "--catch-up-rate",
            paramLabel = "SIZE",
            converter = Sizes.class,
            description = "How much this node may copy from others each second (default: 64M).")
    private @Nullable Long catchUpRate;

    @Mixin
    private PortOptions ports = new PortOptions();

    @Mixin
    private DiskOptions disk = new DiskOptions();

    @Mixin
    private ObjectOptions objects = new ObjectOptions();

    @Option(
            names = "--allow-deploy",
            negatable = true,
            description =
                    "Run deployed classes (default: with --tls, where only administrators deploy, and on loopback).")
    private @Nullable Boolean allowDeploy;

    @Option(names = "--no-sync", description = "Acknowledge writes before they are synced. A power cut can lose them.")
    private boolean noSync;

    @Option(names = UNTIL_END_OF_INPUT, hidden = true)
    private boolean untilEndOfInput;

    private volatile int exitStatus;

    @Override
    public Integer call() throws InterruptedException {
        PlaitServer server = configure().launch();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(server), "plait-stop"));
        if (untilEndOfInput) {
            new Thread(() -> stopAtEndOfInput(server), "plait-input").start();
        }
        try {
            // It ends with the process.
            var unused = ports.openAdminPort(server, listen);
            if (server.awaitReady()) {
                spec.commandLine().getOut().println("ready " + server.url());
                BlobUpkeep.start(ports.ownUrl(server));
            }
            server.awaitStop();
            return 0;
        } catch (RuntimeException | Error e) {
            exitStatus = 1;
            throw e;
        }
    }

    private PlaitServer.Builder configure() {
        PlaitServer.Builder builder = PlaitServer.builder().data(data).sync(!noSync);
        set("--listen", listen, builder::listen);
        set("--seeds", seeds, builder::seeds);
        set("--zookeeper", zookeeper, builder::zookeeper);
        set("--advertise", advertise, builder::advertise);
        set("--roles", roles, names -> builder.roles(parseRoles(names)));
        set("--copies", copies, builder::copies);
        set("--catch-up-rate", catchUpRate, builder::catchUpRate);
        set("--allow-deploy", allowDeploy, builder::allowDeploy);
        ports.applyTo(builder);
        disk.applyTo(builder);
        objects.applyTo(builder);
        return builder;
    }

    private <T> void set(String option, @Nullable T value, Consumer<T> setter) {
        Commands.set(spec, option, value, setter);
    }

    private static Role[] parseRoles(String[] lists) {
        return Arrays.stream(String.join(",", lists)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("log[-_ ,]?unit", "log-unit")
                        .split("[,\\s]+"))
                .filter(name -> !name.isEmpty())
                .map(name -> switch (name) {
                    case "sequencer" -> Role.SEQUENCER;
                    case "log-unit" -> Role.LOG_UNIT;
                    default ->
                        throw new PlaitException("'" + name + "' is no role. Name sequencer, log-unit or both. "
                                + Spelling.didYouMean(name, List.of("sequencer", "log-unit")));
                })
                .toArray(Role[]::new);
    }

    private void stopAtEndOfInput(PlaitServer server) {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException ignored) {
            // The other end has gone, which is what this waits for.
        }
        stop(server);
    }

    /** Halts, because the JVM would otherwise report a clean stop on SIGTERM as status 143. */
    private void stop(PlaitServer server) {
        server.close();
        Runtime.getRuntime().halt(exitStatus);
    }
}

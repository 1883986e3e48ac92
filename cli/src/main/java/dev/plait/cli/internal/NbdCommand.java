package dev.plait.cli.internal;

import dev.plait.block.Gateway;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import io.netty.util.ResourceLeakDetector;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Serves until SIGTERM. */
@Command(
        name = "nbd",
        description =
                "Serve the store's block volumes, over NBD and the native protocol. A volume's name is its export name.",
        sortOptions = false,
        abbreviateSynopsis = true,
        footer = "%nExample: plait nbd --url plait://127.0.0.1:7400 --data volumes")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class NbdCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Option(
            names = "--url",
            required = true,
            paramLabel = "URL",
            description = "The store that has the catalogue, such as plait://127.0.0.1:7400.")
    private String url;

    @Option(names = "--data", paramLabel = "DIR", description = "Keep local volumes in a sparse file there.")
    private @Nullable Path data;

    @Option(
            names = "--capacity",
            paramLabel = "SIZE",
            converter = Sizes.class,
            description = "That file's size when it is made (default: 90%% of the free space, up to 1T).")
    private @Nullable Long capacity;

    @Option(
            names = "--device",
            paramLabel = "PATH",
            description = "Keep them on this file, block device or NVMe namespace (/dev/ng0n1) instead.")
    private @Nullable Path device;

    @Option(names = "--force", description = "Erase the device if it holds anything but this store's volumes.")
    private boolean force;

    @Option(
            names = "--io",
            paramLabel = "MODE",
            description = "buffered or direct (both io_uring), java, or auto (the default: buffered, or else java).")
    private Gateway.@Nullable Io io;

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            description = "For NBD (default: 127.0.0.1:10809). Port 0 takes any free one.")
    private @Nullable String listen;

    @Option(
            names = "--native-port",
            paramLabel = "PORT",
            description = "For Java clients and other gateways (default: any free one).")
    private @Nullable Integer nativePort;

    @Option(names = "--advertise", paramLabel = "HOST", description = "How others reach this machine.")
    private @Nullable String advertise;

    @Option(names = "--cert", paramLabel = "PEM", description = "Require TLS, and show this certificate.")
    private @Nullable Path certificate;

    @Option(names = "--key", paramLabel = "PEM", description = "Its private key.")
    private @Nullable Path key;

    @Option(names = "--client-ca", paramLabel = "PEM", description = "NBD clients must show a certificate from it.")
    private @Nullable Path clientAuthority;

    @Option(names = "--threads", paramLabel = "N", description = "Loops (default: one for every two processors).")
    private @Nullable Integer threads;

    @Option(
            names = "--ceiling",
            paramLabel = "OPS",
            description = "The operations a second that volumes share (default: measured).")
    private @Nullable Integer ceiling;

    @Option(names = "--no-isolation", description = "Serve requests in the order of their arrival.")
    private boolean noIsolation;

    @Option(
            names = "--lease",
            paramLabel = "TIME",
            converter = Durations.class,
            description = "How long replicated volumes wait if this gateway dies (default: 5s).")
    private @Nullable Duration lease;

    @Override
    public Integer call() throws InterruptedException {
        if (data == null && device == null) {
            throw new ParameterException(spec.commandLine(), "Give --data or --device, for the local volumes.");
        }
        if ((certificate == null) != (key == null) || (clientAuthority != null && key == null)) {
            throw new ParameterException(spec.commandLine(), "TLS takes both --cert and --key.");
        }
        if (System.getProperty("io.netty.leakDetection.level") == null) {
            ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
        }
        try (Plait plait = Plait.connect(url)) {
            Gateway gateway = configure(Gateway.builder(plait)).start();
            // It halts, because the JVM would otherwise report a clean stop on SIGTERM as status 143.
            Runnable stop = () -> {
                int status = 0;
                try {
                    gateway.close();
                } catch (PlaitException e) {
                    spec.commandLine().getErr().println(e.getMessage());
                    status = 1;
                }
                plait.close();
                Runtime.getRuntime().halt(status);
            };
            Runtime.getRuntime().addShutdownHook(new Thread(stop, "plait-stop"));
            spec.commandLine()
                    .getErr()
                    .println("The native protocol is at " + gateway.nativeAddress() + ". The ceiling is "
                            + gateway.ceiling() + " operations a second.");
            spec.commandLine().getOut().println("ready " + (key == null ? "nbd://" : "nbds://") + gateway.nbdAddress());
            new CountDownLatch(1).await();
        }
        return 0;
    }

    private Gateway.Builder configure(Gateway.Builder builder) {
        Commands.set(spec, "--data", data, builder::data);
        Commands.set(spec, "--capacity", capacity, builder::capacity);
        Commands.set(spec, "--device", device, builder::device);
        Commands.set(spec, "--io", io, builder::io);
        Commands.set(spec, "--listen", listen, builder::listen);
        Commands.set(spec, "--native-port", nativePort, builder::nativePort);
        Commands.set(spec, "--advertise", advertise, builder::advertise);
        Commands.set(spec, "--threads", threads, builder::threads);
        Commands.set(spec, "--ceiling", ceiling, builder::ceiling);
        Commands.set(spec, "--lease", lease, builder::leaseTime);
        if (certificate != null && key != null) {
            builder.tls(certificate, key, clientAuthority);
        }
        return builder.force(force).isolation(!noIsolation);
    }
}

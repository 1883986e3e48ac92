package dev.plait.cli.internal;

import dev.plait.codec.BatchedRsa;
import dev.plait.codec.RsaException;
import dev.plait.proxy.Fleet;
import dev.plait.proxy.FleetSecret;
import dev.plait.proxy.RouteSource;
import dev.plait.proxy.TlsProxy;
import dev.plait.runtime.PlaitException;
import io.netty.util.ResourceLeakDetector;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Serves until SIGTERM, and then drains. */
@Command(
        name = "proxy",
        description =
                "End TLS in front of any TCP service. Changed key and certificate files take effect within a second.",
        sortOptions = false,
        subcommands = {FleetCommand.Routes.class, FleetCommand.Certificates.class},
        modelTransformer = ProxyCommand.FilesMayBeNamedCert.class,
        abbreviateSynopsis = true,
        footer = {
            "%nExample: plait proxy --listen 0.0.0.0:443 --cert fullchain.pem --key key.pem --backend 127.0.0.1:8080"
        })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ProxyCommand implements Callable<Integer> {
    enum Gpu {
        AUTO,
        ON,
        OFF,
        EMULATED
    }

    static final class FilesMayBeNamedCert implements IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec spec) {
            spec.parser().allowSubcommandsAsOptionParameters(true);
            return spec;
        }
    }

    @Spec
    private CommandSpec spec;

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            description = "Where to listen (default: 127.0.0.1:8443). Port 0 takes any free one.")
    private @Nullable String listen;

    @Mixin
    @SuppressWarnings("UnusedVariable") // RouteArguments reads this and the next.
    private RouteOptions routes;

    @Option(
            names = "--host",
            paramLabel = "NAME,...",
            description =
                    "Start a route for these names (*.example.com too). It takes the options above that follow it, and otherwise those before the first --host.")
    @SuppressWarnings("UnusedVariable")
    private String[] hosts;

    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "Serve a fleet's routes from this store instead, like plait://127.0.0.1:7400.")
    private @Nullable String url;

    @Option(
            names = "--fleet",
            paramLabel = "NAME",
            description = "Which of the store's fleets (default: " + Fleet.DEFAULT_NAME + ").")
    private String fleet = Fleet.DEFAULT_NAME;

    @Mixin
    private SecretOption secretOption;

    @Option(names = "--threads", paramLabel = "N", description = "Event loops (default: one for each processor).")
    private @Nullable Integer threads;

    @Option(
            names = "--max-connections",
            paramLabel = "N",
            description = "Clients at a time (default: 100000, or what ulimit -n allows).")
    private @Nullable Integer maxConnections;

    @Option(
            names = "--handshake-timeout",
            paramLabel = "TIME",
            converter = Durations.class,
            description = "Like 500ms, 10s, 5m or 1h (default: 10s).")
    private @Nullable Duration handshakeTimeout;

    @Option(
            names = "--connect-timeout",
            paramLabel = "TIME",
            converter = Durations.class,
            description = "For each attempt to reach a backend (default: 5s).")
    private @Nullable Duration connectTimeout;

    @Option(
            names = "--idle-timeout",
            paramLabel = "TIME",
            converter = Durations.class,
            description = "How long no byte may move either way (default: 1h).")
    private @Nullable Duration idleTimeout;

    @Option(
            names = "--drain-timeout",
            paramLabel = "TIME",
            converter = Durations.class,
            defaultValue = "25s",
            description = "How long connections may go on after SIGTERM (default: ${DEFAULT-VALUE}).")
    private Duration drainTimeout;

    @Option(
            names = "--health-interval",
            paramLabel = "TIME",
            converter = Durations.class,
            description = "How often each backend is tried (default: 2s).")
    private @Nullable Duration healthInterval;

    @Option(names = "--metrics", paramLabel = "HOST:PORT", description = "Serve /metrics for Prometheus there.")
    private @Nullable String metrics;

    @Option(
            names = "--access-log",
            paramLabel = "FILE",
            description = "Append a line of JSON for each connection; - is standard output.")
    private @Nullable Path accessLog;

    @Option(
            names = "--gpu",
            paramLabel = "MODE",
            defaultValue = "auto",
            description =
                    "Sign on a GPU under load: auto (if there is one; the default), on, off, or emulated (on the CPU, for checking).")
    private Gpu gpu;

    @Option(
            names = "--gpu-threshold",
            paramLabel = "N",
            description = "How many handshakes must wait before the GPU signs (default: calibrated).")
    private @Nullable Integer gpuThreshold;

    @Option(
            names = "--no-vector-rsa",
            description = "Without a GPU, leave RSA to BoringSSL even where the processor has AVX-512 IFMA.")
    private boolean noVectorRsa;

    @Override
    public Integer call() throws InterruptedException {
        if (System.getProperty("io.netty.leakDetection.level") == null) {
            ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
        }
        TlsProxy.Builder builder = configure();
        Supplier<TlsProxy> start = url == null ? alone(builder) : inFleet(builder, url);
        BatchedRsa rsa = openEngine();
        if (rsa != null) {
            builder.offload(rsa);
        }
        TlsProxy proxy = start.get();
        // It halts, because the JVM would otherwise report a clean stop on SIGTERM as status 143.
        Runtime.getRuntime()
                .addShutdownHook(new Thread(
                        () -> {
                            proxy.drain(drainTimeout);
                            if (rsa != null) {
                                rsa.close();
                            }
                            Runtime.getRuntime().halt(0);
                        },
                        "plait-stop"));
        spec.commandLine()
                .getOut()
                .println("ready " + proxy.address()
                        + proxy.metricsAddress()
                                .map(at -> " http://" + at + "/metrics")
                                .orElse(""));
        new CountDownLatch(1).await();
        return 0;
    }

    private Supplier<TlsProxy> alone(TlsProxy.Builder builder) {
        refuse(List.of("--fleet", "--secret-file"), " needs --url.");
        List<RouteSource> sources = RouteArguments.sources(spec);
        return () -> builder.startWatching(sources);
    }

    private Supplier<TlsProxy> inFleet(TlsProxy.Builder builder, String store) {
        refuse(RouteArguments.OPTIONS, " does not go with --url. Give it to plait proxy route put.");
        FleetSecret secret = secretOption.read(spec);
        return () -> builder.startInFleet(store, fleet, secret);
    }

    private void refuse(List<String> options, String why) {
        for (String option : options) {
            if (spec.commandLine().getParseResult().hasMatchedOption(option)) {
                throw new ParameterException(spec.commandLine(), option + why);
            }
        }
    }

    private TlsProxy.Builder configure() {
        TlsProxy.Builder builder = TlsProxy.builder();
        Commands.set(spec, "--listen", listen, builder::listen);
        Commands.set(spec, "--threads", threads, builder::threads);
        Commands.set(spec, "--max-connections", maxConnections, builder::maxConnections);
        Commands.set(spec, "--handshake-timeout", handshakeTimeout, builder::handshakeTimeout);
        Commands.set(spec, "--connect-timeout", connectTimeout, builder::connectTimeout);
        Commands.set(spec, "--idle-timeout", idleTimeout, builder::idleTimeout);
        Commands.set(spec, "--health-interval", healthInterval, builder::healthInterval);
        Commands.set(spec, "--metrics", metrics, builder::metrics);
        Commands.set(spec, "--access-log", accessLog, builder::accessLog);
        Commands.set(spec, "--gpu-threshold", gpuThreshold, builder::offloadThreshold);
        return builder;
    }

    private @Nullable BatchedRsa openEngine() {
        BatchedRsa onGpu = openGpu();
        return onGpu != null || noVectorRsa || gpuThreshold != null
                ? onGpu
                : BatchedRsa.onVectorUnit().orElse(null);
    }

    private @Nullable BatchedRsa openGpu() {
        try {
            return switch (gpu) {
                case AUTO -> Files.exists(Path.of("/dev/nvidiactl")) ? BatchedRsa.onGpu() : null;
                case ON -> BatchedRsa.onGpu();
                case OFF -> null;
                case EMULATED -> BatchedRsa.emulated();
            };
        } catch (RsaException e) {
            if (gpu != Gpu.AUTO) {
                throw new PlaitException(e.getMessage() + " To do without, give --gpu off.", e);
            }
            LoggerFactory.getLogger(ProxyCommand.class).warn("The CPU signs everything. {}", e.getMessage());
            return null;
        }
    }
}

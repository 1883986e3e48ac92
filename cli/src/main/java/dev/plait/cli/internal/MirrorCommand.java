package dev.plait.cli.internal;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.protocol.internal.thread.Waits;
import dev.plait.runtime.UnavailableException;
import dev.plait.server.PlaitServer;
import dev.plait.server.internal.Backstage;
import dev.plait.server.internal.backup.Mirror;
import dev.plait.server.internal.backup.Progress;
import dev.plait.server.internal.backup.Throttle;
import dev.plait.server.internal.recover.OwnThreads;
import dev.plait.server.internal.recover.StoreRunner;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Copies, and with {@code --listen} serves the copy, until SIGTERM. */
@Command(
        name = "mirror",
        description = "Keep a read-only copy of a running store, ready to be promoted.",
        subcommands = MirrorCommand.Promote.class,
        modelTransformer = CopyOptions.OptionalUrl.class)
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class MirrorCommand implements Runnable {
    private static final long STOP_NANOS = TimeUnit.SECONDS.toNanos(30);

    @Spec
    private CommandSpec spec;

    @Mixin
    private StoreOption store = new StoreOption(30);

    @Mixin
    private CopyOptions copying = new CopyOptions();

    @Mixin
    private Output out = new Output();

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "An empty or new directory, or the mirror to go on with.")
    private @Nullable Path data;

    @Option(names = "--once", description = "Catch up, and exit.")
    private boolean once;

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            description = "Let clients read the copy there. Port 0 takes any free one.")
    private @Nullable String listen;

    @Mixin
    private PortOptions ports = new PortOptions();

    private @Nullable PlaitServer server;
    private @Nullable AdminPort admin;

    @Override
    public void run() {
        copying.requireUrl();
        Throttle throttle = copying.throttle();
        Path directory = data;
        if (directory == null) {
            throw new ParameterException(spec.commandLine(), "Missing required option: '--data=DIR'");
        }
        Function<Disk, StoreRunner> runners = runners(directory);
        CompletableFuture<Boolean> clean = new CompletableFuture<>();
        Thread copier = Thread.currentThread();
        Thread stop = new Thread(() -> stop(copier, clean), "plait-stop");
        try {
            if (!once) {
                Runtime.getRuntime().addShutdownHook(stop);
            }
            new Mirror(store::connect, throttle, new Reports()).run(directory, runners);
            clean.complete(true);
        } finally {
            clean.complete(false);
            if (admin != null) {
                admin.close();
            }
            if (server != null) {
                server.close();
            }
        }
    }

    private Function<Disk, StoreRunner> runners(Path directory) {
        String address = listen;
        if (address == null) {
            if (ports.isAnyGiven()) {
                throw new ParameterException(
                        spec.commandLine(),
                        "--tls, --insecure, --max-request-rate and --admin are for the mirror's own port, so add"
                                + " --listen. Credentials for the store go into its URL, as ?tls=DIR.");
            }
            return OwnThreads::open;
        } else if (once) {
            throw new ParameterException(
                    spec.commandLine(), "With --once nobody could read the copy. Leave out that, or --listen.");
        }
        PlaitServer.Builder builder = PlaitServer.builder().data(directory);
        Commands.set(spec, "--listen", address, builder::listen);
        ports.applyTo(builder);
        return disk -> {
            PlaitServer launched = Backstage.launchMirror(builder, disk);
            server = launched;
            admin = ports.openAdminPort(launched, address);
            return Backstage.of(launched).node().mirror();
        };
    }

    /** Halts, because the JVM would otherwise report a clean stop on SIGTERM as status 143. */
    private static void stop(Thread copier, CompletableFuture<Boolean> clean) {
        if (!clean.isDone()) {
            copier.interrupt();
            Runtime.getRuntime().halt(Waits.await(clean, STOP_NANOS) && clean.join() ? 0 : 1);
        }
    }

    private final class Reports implements Mirror.Listener {
        private final ProgressLines lines = new ProgressLines(out);
        private long bytes;
        private boolean ready;
        private boolean cutOff;

        @Override
        public void onResumed(long address) {
            if (server != null) {
                announce(address);
                cutOff = true;
            }
        }

        private void announce(long address) {
            Map<String, @Nullable Object> facts = Output.facts("ready", true, "address", address);
            if (server != null) {
                facts.put("url", server.url());
            }
            out.value(
                    out.isJson()
                            ? facts
                            : "ready " + (server == null ? "" : server.url() + " ") + "at address " + address);
            out.flush();
            ready = true;
        }

        @Override
        public void onProgress(Progress progress) {
            bytes = progress.bytes();
            lines.accept(progress);
        }

        @Override
        public boolean onCaughtUp(long address) {
            lines.restart(bytes);
            if (!ready) {
                announce(address);
            } else if (cutOff) {
                out.note("Caught up again, at address " + address + ".");
            }
            cutOff = false;
            return !once;
        }

        @Override
        public boolean onUnavailable(UnavailableException failure) {
            if (!once) {
                out.note("Falling behind, and trying again. " + failure.getMessage());
            }
            cutOff = true;
            return !once;
        }
    }

    @Command(name = "promote", description = "Make a stopped mirror a store of its own, for good.")
    static final class Promote implements Runnable {
        @Mixin
        private Output out = new Output();

        @Option(names = "--data", required = true, paramLabel = "DIR", description = "The mirror's directory.")
        private Path data;

        @Override
        public void run() {
            try (Output results = out) {
                RestoreCommand.show(out, "promoted", data, Mirror.promote(data));
            }
        }
    }
}

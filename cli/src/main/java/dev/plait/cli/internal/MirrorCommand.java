package dev.plait.cli.internal;

import dev.plait.protocol.internal.thread.Waits;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import dev.plait.server.internal.backup.Mirror;
import dev.plait.server.internal.backup.Progress;
import dev.plait.server.internal.backup.Throttle;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Copies until SIGTERM. */
@Command(
        name = "mirror",
        description = "Keep a copy of a running store in a directory, ready to be promoted.",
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

    @Override
    public void run() {
        copying.requireUrl();
        Throttle throttle = copying.throttle();
        Path directory = data;
        if (directory == null) {
            throw new ParameterException(spec.commandLine(), "Missing required option: '--data=DIR'");
        }
        CompletableFuture<Boolean> clean = new CompletableFuture<>();
        Thread copier = Thread.currentThread();
        Thread stop = new Thread(() -> stop(copier, clean), "plait-stop");
        try (ThreadedLogClient log = store.connect()) {
            if (!once) {
                Runtime.getRuntime().addShutdownHook(stop);
            }
            new Mirror(log, throttle, new Reports()).run(directory);
            clean.complete(true);
        } finally {
            clean.complete(false);
        }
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
        public void onProgress(Progress progress) {
            bytes = progress.bytes();
            lines.accept(progress);
        }

        @Override
        public boolean onCaughtUp(long address) {
            lines.restart(bytes);
            if (!ready) {
                out.value(
                        out.isJson() ? Output.facts("ready", true, "address", address) : "ready at address " + address);
                out.flush();
            } else if (cutOff) {
                out.note("Caught up again, at address " + address + ".");
            }
            ready = true;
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

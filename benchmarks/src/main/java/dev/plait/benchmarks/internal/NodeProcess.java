package dev.plait.benchmarks.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plait.cli.internal.ServerCommand;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.thread.Waits;
import dev.plait.runtime.PlaitException;
import dev.plait.server.internal.zookeeper.Ports;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One node of a cluster, as a {@code plait server} process that can be stopped in several ways and started again. */
public final class NodeProcess implements AutoCloseable {
    private final List<String> jvmOptions;
    private final Path log;
    private final Endpoint listen;
    private final List<String> arguments;
    private @Nullable Process process;
    private CompletableFuture<Boolean> ready = new CompletableFuture<>();

    /** Standard error is appended to {@code log}. */
    public NodeProcess(List<String> jvmOptions, Path log, Endpoint listen, List<String> options) {
        this.jvmOptions = jvmOptions;
        this.log = log;
        this.listen = listen;
        this.arguments =
                new ArrayList<>(List.of("server", "--listen", listen.toString(), ServerCommand.UNTIL_END_OF_INPUT));
        arguments.addAll(options);
    }

    public Endpoint listen() {
        return listen;
    }

    public void start() throws IOException {
        Process started = Jvms.start(Jvms.java(jvmOptions, "dev.plait.cli.Main", arguments.toArray(String[]::new))
                .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile())));
        process = started;
        ready = CompletableFuture.supplyAsync(
                () -> started.inputReader(UTF_8).lines().anyMatch(line -> line.startsWith("ready ")),
                task -> new Thread(task).start());
    }

    public void awaitReady() throws IOException {
        if (!Waits.await(ready, TimeUnit.SECONDS.toNanos(120)) || !ready.join()) {
            throw new PlaitException("The node at " + listen + " did not become ready. It said:\n" + log());
        }
    }

    public String log() throws IOException {
        return Files.readString(log);
    }

    /** Sends a signal by its name, such as {@code STOP}. */
    public void signal(String name) throws IOException, InterruptedException {
        Jvms.output(new ProcessBuilder(
                "sh", "-c", "kill -s " + name + " " + requireNonNull(process).pid()));
    }

    /** Sends SIGTERM and returns the exit status. */
    public int terminate() throws IOException {
        requireNonNull(process).toHandle().destroy();
        return awaitExit();
    }

    public int awaitExit() throws IOException {
        Process running = requireNonNull(process);
        if (!Waits.await(running.onExit(), TimeUnit.SECONDS.toNanos(90))) {
            throw new PlaitException("The node at " + listen + " did not stop. It said:\n" + log());
        }
        return running.exitValue();
    }

    long pid() {
        return requireNonNull(process).pid();
    }

    public boolean isRunning() {
        return process != null && process.isAlive();
    }

    /** Asks the node's embedded ZooKeeper server, which answers leader or follower. Empty if it does not serve. */
    public String zooKeeperMode() {
        try (Socket socket = new Socket(listen.host(), Ports.client(listen).port())) {
            socket.setSoTimeout(10_000);
            socket.getOutputStream().write("srvr".getBytes(US_ASCII));
            return new String(socket.getInputStream().readAllBytes(), US_ASCII)
                    .lines()
                    .filter(line -> line.startsWith("Mode: "))
                    .map(line -> line.substring("Mode: ".length()))
                    .findFirst()
                    .orElse("");
        } catch (IOException e) {
            return "";
        }
    }

    /** Kills it as kill -9 does. */
    @Override
    public void close() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }
}

package dev.plait.benchmarks.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** A server in a process of its own, on a free loopback port. It announces itself with {@code ready URL}. */
public final class ServerProcess implements AutoCloseable {

    private final Function<String, ProcessBuilder> listeningOn;
    private Process process;
    private String url;

    /** Takes the command line for a given {@code HOST:PORT}. */
    ServerProcess(Function<String, ProcessBuilder> listeningOn) throws IOException {
        this.listeningOn = listeningOn;
        this.process = Jvms.start(listeningOn.apply("127.0.0.1:0"));
        this.url = awaitReady(process);
    }

    /** Starts {@code plait server}. */
    public static ServerProcess start(Path data, List<String> jvmOptions, String... options) throws IOException {
        return new ServerProcess(listen -> {
            ProcessBuilder server = Jvms.java(
                    jvmOptions, "dev.plait.cli.Main", "server", "--data", data.toString(), "--listen", listen);
            server.command().addAll(List.of(options));
            return server;
        });
    }

    public String url() {
        return url;
    }

    /** Kills it as kill -9 does, and starts it again on the same port. */
    public void killAndRestart() throws IOException {
        close();
        process = Jvms.start(listeningOn.apply(url.substring(url.lastIndexOf('/') + 1)));
        url = awaitReady(process);
    }

    /** Sends SIGTERM and returns the exit status. */
    public int terminate() throws InterruptedException {
        process.toHandle().destroy();
        return process.waitFor();
    }

    long pid() {
        return process.pid();
    }

    public double liveHeapMiB() throws IOException, InterruptedException {
        return Jvms.liveHeapMiB(process.pid());
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    private static String awaitReady(Process process) throws IOException {
        String line = process.inputReader(UTF_8).readLine();
        if (line == null || !line.startsWith("ready ")) {
            process.destroyForcibly();
            throw new PlaitException("The server did not start; its own message is above.");
        }
        return line.substring("ready ".length());
    }
}

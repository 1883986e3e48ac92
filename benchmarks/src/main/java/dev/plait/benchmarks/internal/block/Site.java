package dev.plait.benchmarks.internal.block;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.benchmarks.internal.Installed;
import dev.plait.benchmarks.internal.Jvms;
import dev.plait.benchmarks.internal.ServerProcess;
import dev.plait.block.Gateway;
import dev.plait.block.Volumes;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A store of its own for one experiment, and the servers and clients that run beside it. */
final class Site implements AutoCloseable {
    final Path directory;
    final Volumes volumes;
    final long sizeBytes;
    private final int seconds;
    private final Installed tools;
    private final ServerProcess store;
    private final Plait plait;
    private final List<Process> processes = new ArrayList<>();

    Site(Path directory, Installed tools, long sizeBytes, int seconds) throws IOException {
        this.directory = Files.createDirectories(directory);
        this.tools = tools;
        this.sizeBytes = sizeBytes;
        this.seconds = seconds;
        store = ServerProcess.start(directory.resolve("store"), List.of());
        plait = Plait.connect(store.url());
        volumes = Volumes.open(plait);
    }

    /** Starts {@code plait nbd}, and returns the start of its exports' addresses. */
    String gateway(String... options) throws IOException {
        List<String> jvm = new ArrayList<>(Gateway.jvmOptions());
        jvm.add("--enable-native-access=ALL-UNNAMED");
        ProcessBuilder gateway = Jvms.java(
                jvm,
                "dev.plait.cli.Main",
                "nbd",
                "--url",
                store.url(),
                "--data",
                directory.toString(),
                "--listen",
                "127.0.0.1:0");
        gateway.command().addAll(List.of(options));
        String ready = start(gateway).inputReader(UTF_8).readLine();
        if (ready == null) {
            throw new PlaitException("The gateway did not start; its own message is above.");
        }
        return ready.substring("ready ".length()) + "/";
    }

    String qemu(boolean direct) throws IOException, InterruptedException {
        Path image = directory.resolve("peer.qcow2");
        run("qemu-img", "create", "-q", "-f", "qcow2", image, sizeBytes);
        int port = freePort();
        return listening(
                port,
                command(
                        "qemu-nbd",
                        "-t",
                        "-e",
                        0,
                        "-b",
                        "127.0.0.1",
                        "-p",
                        port,
                        "-f",
                        "qcow2",
                        direct ? "--cache=none" : "--cache=writeback",
                        direct ? "--aio=native" : "--aio=threads",
                        image));
    }

    String nbdkit() throws IOException, InterruptedException {
        Path image = directory.resolve("peer.raw");
        run("truncate", "-s", sizeBytes, image);
        int port = freePort();
        return listening(port, command("nbdkit", "-f", "-i", "127.0.0.1", "-p", port, "file", image));
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    private String listening(int port, ProcessBuilder server) throws IOException, InterruptedException {
        Process process = start(server);
        String uri = "nbd://127.0.0.1:" + port;
        for (int attempt = 0; attempt < 200 && process.isAlive(); attempt++) {
            ProcessBuilder.Redirect none = ProcessBuilder.Redirect.DISCARD;
            if (command("qemu-img", "info", uri)
                            .redirectOutput(none)
                            .redirectError(none)
                            .start()
                            .waitFor()
                    == 0) {
                return uri;
            }
            Thread.sleep(50);
        }
        throw new PlaitException(server.command().get(0) + " did not start; its own message is above.");
    }

    /** Writes all of an export once, in blocks of the size that is measured, and syncs it. */
    void fill(String uri) throws IOException, InterruptedException {
        Jvms.output(fio(uri, "--rw=write", "--iodepth=32", "--end_fsync=1"));
    }

    /** Operations a second, after a second's warming up. What it has written is synced afterwards, off the clock. */
    double rate(String uri, boolean writes, int depth) throws IOException, InterruptedException {
        String said = Jvms.output(random(uri, writes, depth, seconds));
        run("qemu-io", "-f", "raw", "-c", "flush", uri);
        String[] fields = said.lines()
                .filter(line -> line.startsWith("3;"))
                .findFirst()
                .orElseThrow()
                .split(";", -1);
        return Double.parseDouble(fields[writes ? 48 : 7]);
    }

    /** Reads from two connections, each as deep as a gateway allows, until it is destroyed. */
    Process flood(String uri) throws IOException {
        ProcessBuilder flood = random(uri, false, 256, 3600).redirectOutput(ProcessBuilder.Redirect.DISCARD);
        flood.command().add("--numjobs=2");
        return start(flood);
    }

    private ProcessBuilder random(String uri, boolean writes, int depth, int runSeconds) {
        return fio(
                uri,
                writes ? "--rw=randwrite" : "--rw=randread",
                "--iodepth=" + depth,
                "--time_based",
                "--ramp_time=1",
                "--runtime=" + runSeconds,
                "--norandommap",
                "--randrepeat=0");
    }

    private ProcessBuilder fio(String uri, String... options) {
        ProcessBuilder fio = command(
                "fio",
                "--name=job",
                "--thread",
                "--minimal",
                "--ioengine=nbd",
                "--uri=" + uri,
                "--bs=4k",
                "--size=" + sizeBytes);
        fio.command().addAll(List.of(options));
        return fio;
    }

    String run(Object... words) throws IOException, InterruptedException {
        return Jvms.output(command(words));
    }

    private ProcessBuilder command(Object... words) {
        List<String> command =
                new ArrayList<>(Arrays.stream(words).map(Object::toString).toList());
        command.set(0, tools.locate(command.get(0)));
        return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    }

    private Process start(ProcessBuilder program) throws IOException {
        Process process = Jvms.start(program);
        processes.add(process);
        return process;
    }

    void stopAll() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
    }

    @Override
    public void close() {
        stopAll();
        plait.close();
        store.close();
    }
}

package dev.plait.benchmarks.internal.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.benchmarks.internal.Jvms;
import dev.plait.cli.internal.ScratchDirectory;
import dev.plait.server.internal.PortBlock;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The directory, loopback ports and processes of one store's nodes. Closing it ends and removes them all. */
public final class Site implements AutoCloseable {
    private final ScratchDirectory scratch = ScratchDirectory.create("plait-compare");
    private final List<PortBlock> ports;
    private final List<String> heap;
    private final List<Process> processes = new ArrayList<>();

    public Site(int nodes, List<String> heap) throws IOException {
        this.ports = Stream.generate(PortBlock::take).limit(nodes).toList();
        this.heap = heap;
    }

    public int nodes() {
        return ports.size();
    }

    /** One of a node's nine ports. */
    public int port(int node, int offset) {
        return ports.get(node).first() + offset;
    }

    public String address(int node, int offset) {
        return "127.0.0.1:" + port(node, offset);
    }

    /** Something for each node, with commas between. */
    public String each(IntFunction<String> text) {
        return IntStream.range(0, nodes()).mapToObj(text).collect(Collectors.joining(","));
    }

    public Path directory(int node) throws IOException {
        return Files.createDirectories(scratch.path().resolve("node" + node));
    }

    /** A JVM with the heap that every store gets. */
    public ProcessBuilder java(String classPath, List<String> options, String mainClass, String... arguments) {
        return Jvms.java(
                classPath, Stream.concat(heap.stream(), options.stream()).toList(), mainClass, arguments);
    }

    public void startNode(ProcessBuilder node) throws IOException {
        var unused = start(node.redirectOutput(Redirect.appendTo(log().toFile())));
    }

    Process start(ProcessBuilder program) throws IOException {
        Process process =
                Jvms.start(program.directory(scratch.path().toFile()).redirectError(Redirect.appendTo(log().toFile())));
        processes.add(process);
        return process;
    }

    public void kill(int node) {
        processes.get(node).destroyForcibly();
    }

    private Path log() {
        return scratch.path().resolve("all.log");
    }

    String lastWords() throws IOException {
        List<String> lines =
                new String(Files.readAllBytes(log()), UTF_8).lines().toList();
        return String.join("\n", lines.subList(Math.max(0, lines.size() - 40), lines.size()));
    }

    boolean isAlive() {
        return processes.stream().allMatch(Process::isAlive);
    }

    /** The processor time that the JIT compilers of its processes have taken. It is 0 where there is no /proc. */
    long compilerNanos() {
        return processes.stream()
                .map(process -> new File("/proc/" + process.pid() + "/task").listFiles())
                .filter(Objects::nonNull)
                .flatMap(Arrays::stream)
                .mapToLong(thread -> compilerNanos(thread.toPath()))
                .sum();
    }

    private static long compilerNanos(Path thread) {
        try {
            if (!Files.readString(thread.resolve("comm")).contains(" CompilerThre")) {
                return 0;
            }
            String times = Files.readString(thread.resolve("schedstat"));
            return Long.parseLong(times.substring(0, times.indexOf(' ')));
        } catch (IOException ended) {
            return 0;
        }
    }

    @Override
    public void close() throws IOException {
        processes.forEach(Process::destroyForcibly);
        processes.forEach(process -> process.onExit().join());
        ports.forEach(PortBlock::close);
        scratch.close();
    }
}
